import math

import numpy as np
import pytest
from tests.examples import marked, notices, triples

import tagengine
from tagengine import Task
from tagengine.features.decision_list import ALL
from tagengine.features.tokens import Tokens
from tagengine.methods.naive_bayes.matching import Matching, Picks

PUBLISHED = {"published": True}


def test_the_confidence_ratio_is_the_thesis_formula():
    examples = [marked("in [city|Rome] now"), marked("in [city|Oslo]"), marked("in time")]
    model = tagengine.train(
        examples, Task(name="t", features=("token@-1",)), "naive-bayes", options=PUBLISHED
    )
    points, tags = 10, 2
    after_in = (2 + 0.00002) / (tags + 1) / ((1 + 0.00008) / (points - tags + 1))
    ratios = model.log_ratios(Tokens(["in Paris"], "fine"))
    assert ratios[1, 0] == pytest.approx(math.log(tags / (points - tags) * after_in), abs=1e-5)
    assert ratios[2, 0] == pytest.approx(math.log(tags / (points - tags)))
    assert model.matching == (0, 3, 5)


def test_matching():
    model = tagengine.train([marked("[a|x y] [b|z] [c|z]")] * 2, method="naive-bayes", options=PUBLISHED)
    tokens = Tokens(["x y z w"], "fine")

    def matched(ratios, settings=model.matching):
        table = np.full((5, 6), -9, np.float32)
        for place, ratio in ratios.items():
            table[place] = ratio
        found = Picks(tokens, table, model.counts).match(settings)
        return list(zip(found.first - 1, found.last - 1, strict=True))

    assert matched({(0, 0): 1, (2, 1): 1, (3, 1): 5}) == [(0, 1)]  # the filler seen in training wins
    assert matched({(0, 0): -1, (2, 1): 1}) == []  # below the threshold
    assert matched({(0, 0): 1, (4, 1): 1}) == []  # outside the window
    assert matched({(0, 0): 1, (4, 1): 1}, Matching(0, 4, 5)) == [(0, 3)]
    assert matched({(0, 0): 1, (2, 1): 1, (2, 2): 2, (2, 3): 2, (2, 4): 2}) == []  # not in the top three


def test_updating_equals_training_on_everything():
    first, second = notices(20), notices(20, seed=1)
    updated = tagengine.train(first, method="naive-bayes", features=ALL, options=PUBLISHED).update(second)
    whole = tagengine.train(first + second, method="naive-bayes", features=ALL, options=PUBLISHED)
    tokens = Tokens([example.text for example in notices(9, seed=2)], "fine")
    assert (updated.log_ratios(tokens) == whole.log_ratios(tokens)).all()


def test_fitting_finds_fields_too_long_for_the_published_window():
    examples = [marked(f"Title: [title|a study of {n} kinds of tidal flats] by us") for n in range(20)]
    text = examples[0].text
    assert tagengine.train(examples, method="naive-bayes", options=PUBLISHED).tag([text]) == [[]]
    assert triples(tagengine.train(examples, method="naive-bayes").tag([text])[0]) == triples(
        examples[0].spans
    )


def test_thesis_tokens_leave_punctuation_outside_a_filler():
    examples = [marked("Skills: ([skill|PHP])/([skill|ASP.NET]), and more")] * 3
    model = tagengine.train(examples, Task(name="t", tokenizer="thesis"), "naive-bayes", options=PUBLISHED)
    assert [span.text for span in model.tag([examples[0].text])[0]] == ["PHP", "ASP.NET"]
