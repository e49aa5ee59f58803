"""Updates that add a label, and updates that are large."""

import tracemalloc

import numpy as np
import pytest
from msgspec.structs import replace

import tagengine
from tagengine.core.documents import Example
from tagengine.features import tokens
from tagengine.formats import read_examples
from tagengine.methods import METHODS, chain


def corpus(reference, name):
    """The training examples, shuffled, and the dev examples."""
    train, dev = (
        list(read_examples([str(reference / "corpora" / name / f"{split}.jsonl")]))
        for split in ("train", "dev")
    )
    return [train[index] for index in np.random.default_rng(0).permutation(len(train))], dev


def trained(examples, method="chain"):
    return tagengine.train(examples, method=method, features=METHODS[method].fallback_list)


def without(examples, label, instead=None, covered=None):
    def spans(example):
        renamed = (replace(span, label=instead) if span.label == label else span for span in example.spans)
        return [span for span in renamed if span.label]

    return [Example(example.text, spans(example), labels=covered) for example in examples]


def gaining(model, *labels):
    return replace(model.task, labels=(*model.task.labels, *labels))


def f1(model, examples, labels):
    wanted, given = (
        {
            (number, span.start, span.end, span.label)
            for number, spans in enumerate(side)
            for span in spans
            if span.label in labels
        }
        for side in ([each.spans for each in examples], model.tag([each.text for each in examples]))
    )
    return 200 * len(wanted & given) / (len(wanted) + len(given))


@pytest.mark.parametrize(
    ("name", "label", "instead", "known", "count", "partial"),
    [
        ("seminars", "location", None, 120, 20, 0),
        ("citations", "issue", None, 1500, 100, 0),
        ("affiliations", "postcode", None, 900, 20, 200),
        ("affiliations", "region", "city", 900, 100, 200),
    ],
)
def test_an_added_label_is_learned_as_well_as_alone(reference, name, label, instead, known, count, partial):
    train, dev = corpus(reference, name)
    base, corrections = trained(without(train[:known], label, instead)), train[known : known + count]
    earlier = without(train[known + count :][:partial], label, instead, frozenset(base.task.labels))
    updated = base.update(earlier + corrections, task=gaining(base, label))
    assert f1(updated, dev, {label}) >= f1(trained(corrections), dev, {label}) - 2
    assert f1(updated, dev, base.task.labels) >= f1(base, dev, base.task.labels) - 0.5


def test_an_added_label_waits_for_its_first_examples(reference):
    train, dev = corpus(reference, "affiliations")
    base, corrections = trained(without(train[:900], "postcode")), train[900:1000]
    waiting = base.update([], task=gaining(base, "unused", "postcode"))
    assert f1(waiting, dev, waiting.task.labels) == f1(base, dev, waiting.task.labels)
    updated = waiting.update(corrections)
    assert f1(updated, dev, {"postcode"}) >= f1(trained(corrections), dev, {"postcode"}) - 2
    assert "unused" not in {span.label for spans in updated.tag([e.text for e in dev]) for span in spans}


@pytest.mark.parametrize(("method", "floor"), [("naive-bayes", 44), ("bayes-net", 44)])
def test_the_counting_methods_learn_an_added_label(reference, method, floor):
    train, dev = corpus(reference, "affiliations")
    base = trained(without(train[:900], "postcode"), method)
    updated = base.update(train[900:1000], task=gaining(base, "postcode"))
    assert f1(updated, dev, {"postcode"}) >= floor
    assert f1(updated, dev, base.task.labels) >= f1(base, dev, base.task.labels) - 1


def test_batches_do_not_change_what_is_learned(reference, monkeypatch):
    train = corpus(reference, "affiliations")[0][:300]
    whole = trained(train)
    monkeypatch.setattr(tokens, "BATCH", 500)
    assert trained(train).version == whole.version


def test_a_large_update_takes_less_memory_and_is_as_accurate(reference, monkeypatch):
    train, dev = corpus(reference, "citations")
    base = trained(train[:1000])

    def measured():
        tracemalloc.start()
        updated = base.update(train[1000:4000], task=tagengine.load("citations").task)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return f1(updated, dev, base.task.labels), peak

    score, peak = measured()
    monkeypatch.setattr(chain, "_HELD_TOKENS", 0)
    lean_score, lean_peak = measured()
    assert lean_score >= score - 0.5
    assert lean_peak < peak
