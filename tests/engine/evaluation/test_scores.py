import random
import runpy

import pytest

from tagengine.core.documents import Example, Span
from tagengine.evaluation.scores import Score, score
from tagengine.formats import read_examples

WHO, WHEN = Span(0, 2, "who"), Span(3, 7, "when")


def test_only_exact_matches_count():
    examples = [Example("Ng 2020", [WHO, WHEN])] * 2
    scores = score(examples, [[WHO, WHEN], [Span(0, 1, "who")]])
    assert scores.by_label == {"when": Score(1, 2, 1), "who": Score(1, 2, 2)}
    assert scores.by_document.tolist() == [[2, 2, 2], [0, 2, 1]]
    overall = scores.overall
    assert (overall.precision, overall.recall, overall.f1) == pytest.approx((200 / 3, 50, 400 / 7))
    assert scores.perfect == 50


def test_labels_that_an_example_does_not_cover_are_not_judged():
    example = Example("Ng 2020", [WHO], labels=frozenset({"who"}))
    assert score([example], [[WHO, WHEN]]).by_label == {"who": Score(1, 1, 1)}


def test_nothing_scores_zero():
    assert (score([], []).overall.f1, score([], []).perfect) == (0, 0)


@pytest.mark.parametrize("corpus", ["citations", "skills"])
def test_figures_equal_the_reference_scorer(reference, corpus):
    examples = list(read_examples([reference / "corpora" / corpus / "dev.jsonl"]))
    chance = random.Random(0).random
    predictions = [
        [Span(s.start, s.end + (chance() < 0.1), s.label) for s in example.spans if chance() < 0.9]
        for example in examples
    ]

    def by_number(span_lists):
        return {n: {(s.start, s.end, s.label) for s in spans} for n, spans in enumerate(span_lists)}

    reference_score = runpy.run_path(reference / "yardstick/score.py")["score"]
    expected = reference_score(by_number(example.spans for example in examples), by_number(predictions))
    scores = score(examples, predictions)
    assert scores.perfect == expected["all"].pop("perfect")
    assert expected == {
        label: {"precision": result.precision, "recall": result.recall, "f1": result.f1}
        for label, result in (scores.by_label | {"all": scores.overall}).items()
    }
