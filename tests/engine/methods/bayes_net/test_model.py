import numpy as np
import pytest
from tests.examples import marked, notices

import tagengine
from tagengine import DecisionList, Example, InputError, Task
from tagengine.features.decision_list import ALL
from tagengine.features.tokens import Tokens
from tagengine.methods.bayes_net import BayesNet, export, structure

TASK = Task(name="notices", features=("shape@-1..1", "capitalization", "token"))
TEXTS = [example.text for example in notices(20, seed=9)] + ["Nobody we know, at noon; in Room 7"]


def train(examples, features=ALL, **options):
    return tagengine.train(examples, TASK, "bayes-net", features=features, options=options)


def train_as(model, examples, monkeypatch):
    """A new model with the same structure."""
    monkeypatch.setattr(structure, "learn", lambda *_: model.network.parents)
    return train(examples, model.decision_list, **model.task.options)


def assert_same(one, other):
    tokens = Tokens(TEXTS, one.task.tokenizer)
    np.testing.assert_allclose(*(m.classifier.posteriors(m.codes(tokens)) for m in (one, other)), atol=1e-5)
    np.testing.assert_array_equal(one.arrays["steps"], other.arrays["steps"])
    np.testing.assert_allclose(one.runs(tokens), other.runs(tokens), atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"dynamic": False, "search": "b", "start": "markov", "backoff": 0}])
@pytest.mark.parametrize(
    "more",
    [
        [*notices(30, seed=1), marked("[speaker|Zoë Ng] is in [room|B-12]!")],
        [Example(e.text, e.spans[:1], labels=frozenset({e.spans[0].label})) for e in notices(30, seed=1)],
    ],
    ids=["complete", "partial"],
)
def test_an_update_equals_training_on_everything(options, more, monkeypatch):
    base = train(notices(12), **options)
    updated = base.update(more)
    assert updated.network.parents == base.network.parents
    assert_same(updated, train_as(base, notices(12) + more, monkeypatch))


def test_a_stricter_list_gives_the_model_that_never_saw_those_nodes(monkeypatch):
    full = train(notices(60))
    assert any("shape@0" in node.parents for node in export.nodes(full))
    narrowed = full.under(DecisionList.parse("attribute = shape -> drop\notherwise -> keep"))
    assert [node.name for node in export.nodes(narrowed)][:-2] == ["capitalization@0", "token@0"]
    assert_same(tagengine.from_bytes(narrowed.to_bytes()), train_as(narrowed, notices(60), monkeypatch))


def test_values_that_the_list_drops_become_one():
    def words(rules):
        return export.nodes(train(notices(60), DecisionList.parse(rules)))[-3].values

    every, fewer = words(str(ALL)), words('content = "at" -> drop\ncontent = "to" -> drop\notherwise -> 0.5')
    assert len(fewer) == len(every) - 1
    assert "(other)" in set(fewer) - set(every)


def with_arrows(*arrows):
    def damage(arrays):
        for node, above in arrows:
            arrays[f"parents{node}"] = np.array(above, np.int64)
            arrays[f"table{node}"] = np.zeros((len(above) + 2, 1), np.int32)

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (with_arrows((0, [0])), "impossible arrow"),
        (with_arrows((0, [6])), "impossible arrow"),
        (with_arrows((0, [-1])), "impossible arrow"),
        (with_arrows((0, [5, 5])), "impossible arrow"),
        (with_arrows((0, [1]), (1, [2]), (2, [0])), "cycle"),
        (with_arrows((0, []), (5, [0])), "class has other parents"),
        (lambda a: a.update(table0=a["table0"][1:]), "do not fit"),
        (lambda a: a.update(table0=-a["table0"]), "do not fit"),
        (lambda a: a.update(values0=a["values0"][:1]), "do not fit"),
        (lambda a: a.update(table0=a["table0"].astype(float)), "table0"),
        (lambda a: a.update(steps=-1 - a["steps"]), "negative"),
        (lambda a: a.update(steps=a["steps"][1:]), "steps"),
        (lambda a: a.pop("parents3"), "parents3"),
    ],
)
def test_a_malformed_network_is_refused(damage, message):
    model = train(notices(7))
    damage(arrays := dict(model.arrays))
    with pytest.raises(InputError, match=message):
        tagengine.from_bytes(BayesNet(model.task, ALL, arrays).to_bytes())
