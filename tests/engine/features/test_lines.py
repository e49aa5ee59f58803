"""Tokens that are lines, and layout."""

import random

import pytest

import tagengine
from tagengine import DecisionList, Document, Example, Span, Task
from tagengine.core.layout import Stretch, joined
from tagengine.features.decision_list import ALL
from tagengine.features.extraction import Extractor
from tagengine.features.tokens import Tokens

TEXT = "Nature 12\n\n  Methods\n[1] Li, A. 2001\n[2] Wu\nNature 13"
LAYOUT = [
    Stretch(0, 9, page=1, box=(0.1, 0.05, 0.3, 0.07), size=7, italic=True),
    Stretch(13, 20, page=1, box=(0.12, 0.85, 0.3, 0.87), size=14, bold=True, role="H2"),
    Stretch(21, 24, page=1, box=(0.1, 0.875, 0.12, 0.88), size=6, raised=True),
    Stretch(25, 43, page=1, box=(0.13, 0.875, 0.5, 0.895), size=10),
    Stretch(44, 53, page=9, box=(0.6, 0.05, 0.8, 0.07), size=10),
]


def shown(feature, layout):
    extractor = Extractor(Task(name="t", labels=("a",), features=(feature,)), ALL)
    tokens = Tokens(["Nature 1", TEXT], "lines", [(), layout])
    return "|".join(extractor.show(tokens, extractor.table(tokens), line, 0) for line in range(4, 9))


@pytest.mark.parametrize(
    ("feature", "contents"),
    [
        ("token", "nature 12|methods|[1] li, a. 2001|[2] wu|nature 13"),
        ("second_word", "12||1|2|13"),
        ("last_word@-1", "|12|methods|2001|wu"),
        ("last_shape", "99|Xxx|9999|Xx|99"),
        ("word@-1", "12||2001|wu|13"),
        ("section", "|methods|methods|methods|methods"),
        ("indent", "0|2|0|0|0"),
        ("digits", "5|0|6|5|5"),
        ("recurrence", "1|0|0|0|1"),
        ("number_before", "0|0|0|1|0"),
        ("number_after", "0|0|1|0|0"),
        ("like_first", "1|4|0|0|1"),  # a short first line is taken for a heading
        ("like_most", "3|0|3|3|3"),
        ("years", "0|8|4|2|1"),
        ("bold", "no|yes|no|no|no"),
        ("raised", "no|no|yes|no|no"),
        ("role", "|h2|||"),
        ("font_size", "much smaller|much larger|usual|usual|usual"),
        ("size_change", "unknown|more|less|same|same"),
        ("page", "1|1|1|1|5"),
        ("new_page", "no|no|no|no|yes"),
        ("page_tenth", "1|9|9|9|1"),
        ("left_shift", "unknown|right|left|right|far right"),
        ("vertical_gap", "unknown|far|close|same line|above"),
    ],
)
def test_contents(feature, contents):
    assert shown(feature, LAYOUT) == contents


def with_bold_line(seed, lines=8):
    chosen = random.Random(seed).randrange(lines)
    text, layout = joined(("ab cd\n", Stretch(0, 0, bold=line == chosen)) for line in range(lines))
    return Example(text, [Span(6 * chosen, 6 * chosen + 5, "head")], layout=layout)


@pytest.mark.parametrize("method", ["chain", "naive-bayes", "bayes-net"])
def test_a_model_learns_what_only_layout_shows(method):
    features = () if method == "chain" else ("token", "bold@-1..0")
    task = Task(name="t", tokenizer="lines", features=features)
    model = tagengine.train(map(with_bold_line, range(60)), task, method, features=ALL)
    examples = [with_bold_line(seed) for seed in range(100, 110)]
    examples += [with_bold_line(0, 9000)] if method != "bayes-net" else []  # it expects a span every 8 lines
    tagged = model.tag([Document(each.text, layout=each.layout) for each in examples])
    for example, spans in zip(examples, tagged, strict=True):
        assert [span.start for span in spans] == [example.spans[0].start]
    assert (
        model.explain(Document(examples[0].text, layout=examples[0].layout))[0].reasons[0].feature == "bold@0"
    )


def test_a_decision_list_can_drop_layout():
    task = Task(name="t", labels=("a",), features=("token", "bold", "role"))
    assert Extractor(task, DecisionList.parse("class = layout -> drop\notherwise -> keep")).accepted == [0]


def test_spans_of_hundreds_of_lines_in_a_long_text_that_stays_whole():
    def paper(lines):
        body, end = (
            "the same words as ever, on and on and on and on and on and on\n" * lines,
            "Li, A.\n" * 200,
        )
        return Example(
            body + end, [Span(0, len(body) - 1, "body"), Span(len(body), len(body + end) - 1, "end")]
        )

    model = tagengine.train(map(paper, range(300, 900, 50)), Task(name="t", tokenizer="lines"), features=ALL)
    example = paper(1000)
    plain, laid_out = model.tag(
        [example.text, Document(example.text, layout=[Stretch(0, 70_000, 1, size=9)])]
    )
    assert [(span.start, span.end, span.label) for span in plain] == [
        (s.start, s.end, s.label) for s in example.spans
    ]
    assert min(span.confidence for span in plain) > 0.5
    assert laid_out == plain
