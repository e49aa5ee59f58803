"""Choosing one answer among a label's mentions."""

import random
from itertools import pairwise

import pytest
from tests.examples import NAMES, marked

import tagengine
from tagengine import Task
from tagengine.features.decision_list import ALL
from tagengine.methods.chain.choice import SURE

FILLER = "Tea is served in the hall before the talks begin , and there is time for questions after them ."
TASK = Task(name="talks", labels=("host",), single=("host",), features=("bias", "token@-1..1", "shape@-1..1"))


def notices(count, seed, hosts=lambda often, once: often):
    """Two people in the same words. Only the whole text shows which is named more often."""
    chance = random.Random(seed)
    for number in range(count):
        often, once = chance.sample(NAMES, 2)
        named = [
            f"[host|{name}]" if name == hosts(often, once) else name
            for name in chance.sample([often] * 3 + [once], 4)
        ]
        yield marked(" ".join(f"{FILLER} Ask {name} today ." for name in named), id=f"{seed}-{number}")


def answers(model, examples):
    best = (
        max(spans, key=lambda span: span.confidence, default=None)
        for spans in model.tag([e.text for e in examples])
    )
    return [span.text if span and span.confidence >= SURE else None for span in best]


def share_right(model, examples):
    return sum(a == e.spans[0].text for a, e in zip(answers(model, examples), examples, strict=True)) / len(
        examples
    )


@pytest.fixture(scope="module")
def model():
    return tagengine.train(notices(150, 0), TASK, features=ALL)


def test_the_answer_comes_from_the_whole_text(model):
    unseen = list(notices(60, 1))
    alone = tagengine.train(notices(150, 0), Task(name="talks", features=TASK.features), features=ALL)
    assert share_right(model, unseen) > 0.95 > share_right(alone, unseen)


def test_corrections_teach_the_choice(model):
    corrections, unseen = (
        list(notices(count, seed, lambda often, once: once)) for count, seed in ((200, 2), (60, 3))
    )
    assert share_right(model, unseen) < 0.1 < 0.8 < share_right(model.update(corrections), unseen)


def test_there_may_be_no_answer(model):
    assert answers(model, [marked(FILLER), marked("")]) == [None, None]


def test_spans_stay_flat_and_the_choice_is_stored(model):
    texts = [example.text for example in notices(20, 4)]
    tagged = tagengine.from_bytes(model.to_bytes()).tag(texts)
    assert tagged == model.tag(texts)
    assert all(a.end <= b.start for spans in tagged for a, b in pairwise(spans))


def test_one_example_is_enough_to_train():
    [example] = notices(1, 0)
    assert tagengine.train([example], TASK).tag([example.text])[0]


@pytest.mark.parametrize("text", ["", " \n"])
def test_a_batch_may_have_no_candidate(model, text):
    assert model.tag([text]) == [[]]
    assert model.update([marked(text)]).tag([text]) == [[]]
