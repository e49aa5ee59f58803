from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import tagengine
from tagengine import Document, Example, Span, values
from tagengine.core import bundled
from tagengine.core.results import Result
from tagengine.domains.scholarly.values import names
from tagengine.formats import jsonl
from tagengine.pipeline.loading import companions

REFERENCE = "Weiss AB, Tan K. Salt and blood pressure. Hypertension. 1995;25(1):14-21."
TASK = bundled.find("names")
WORDS = st.sampled_from(["A", "Li", "van", "von", "Jr", "Tom", "王", "김민수", "1"])
GAPS = st.sampled_from(["", " ", ". ", ", ", "; ", " and "])


@given(st.lists(st.tuples(WORDS, st.sampled_from(TASK.labels), GAPS)))
def test_whatever_the_labels_persons_lie_in_order_and_do_not_overlap(pieces):
    text, spans = "", []
    for word, label, gap in pieces:
        spans.append(Span(len(text), len(text) + len(word), label, word))
        text += word + gap
    edges = []
    for person in names.persons(Result(Document(text), TASK, "", spans)):
        parts = filter(None, (person.family, person.given, person.suffix, person.particle))
        edges += [edge for part in sorted((part.start, part.end) for part in parts) for edge in part]
    assert edges == sorted(edges)


def test_a_citation_keeps_its_own_spans_and_lists_its_names_as_a_stage():
    model = tagengine.load("citations")
    message = jsonl.message(*model.results([REFERENCE]))
    assert (message.model, message.spans) == (model.version, model.tag([REFERENCE])[0])
    assert "<author>Weiss AB, Tan K</author>" in message.xml
    [stage] = message.stages
    assert (stage.task, [span.text for span in stage.spans]) == ("names", ["Weiss", "AB", "Tan", "K"])


def test_a_given_stage_decides_the_values():
    text = "Weiss AB, Tan K"
    corrected = tagengine.load("names").remembering([Example(text, [Span(0, len(text), "organisation")])])
    [result] = tagengine.load("citations", stages=[corrected]).results([REFERENCE])
    assert values.of(result)["authors"] == [{"literal": text}]


def test_names_are_served_with_any_task_of_citations():
    assert list(companions({"mine": replace(bundled.find("citations"), name="mine")})) == ["names"]


def test_a_manuscripts_names_are_in_its_values_and_not_among_its_stages():
    message = jsonl.message(*tagengine.load("manuscript").results(bundled.samples("manuscript")))
    assert all(item.values.authors for item in message.items if item.task == "citations")
    assert [stage.task for stage in message.stages] == ["manuscript", "header", "names", "reference-list"]
