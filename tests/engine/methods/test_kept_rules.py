"""A learned model still finds what its task's rules found, unless corrections say otherwise."""

import pytest
from tests.examples import marked

import tagengine
from tagengine import Task
from tagengine.core.task import Lexicon, Pattern

PRODUCTS = [f"{a}{b} {c}" for a in "BDFKLMNPRT" for b in ("ax", "ex", "ix", "ox") for c in "VWXYZ"]
TASK = Task(
    name="orders",
    labels=("product", "code", "size", "firm"),
    lexicons={"products": Lexicon(entries=(*PRODUCTS, "apple", "Acme"), label="product")},
    patterns={"code": Pattern(regex=r"#\d+", label="code"), "size": Pattern(regex=r"\b\d\b", label="size")},
)
ORDERS = [f"Please {verb} [product|{each}] today" for each in PRODUCTS[:5] for verb in ("send", "ship")]


def trained(*more):
    examples = [marked(each) for each in (*ORDERS, *more)]
    return tagengine.from_bytes(tagengine.train(examples, TASK).keeping_rules(examples).to_bytes())


def found(model, text):
    [spans] = model.predict([text])
    assert spans == [each.span for each in model.explain(text)]
    return [(span.label, span.text) for span in spans]


@pytest.fixture(scope="module")
def model():
    return trained(*["Please eat an apple today"] * 12, "We work at [firm|Acme] now")


def test_unseen_entries_and_unused_patterns_are_found_in_new_contexts(model):
    for product in PRODUCTS:
        assert {("product", product), ("code", "#42")} <= set(found(model, f"Broken: {product} (see #42)"))
    assert model.explain("#42")[0].reasons[0].rule == "pattern:code -> code"


def test_corrections_of_an_entry_win(model):
    assert ("product", "apple") not in found(model, "Please send apple today")
    assert found(model, "Please send Acme today") == [("firm", "Acme")]


def test_a_contradicted_pattern_is_dropped_and_an_update_keeps_the_rest(model):
    assert ("size", "7") in found(model, "Please call in 7 days")
    updated = model.update(marked(f"Please call in {days} days") for days in "234")
    assert found(updated, "Please call in 7 days #42") == [("code", "#42")]


def test_spans_that_are_drawn_differently_win():
    model = trained(*(f"Please pack [size|{weight} kg] today" for weight in "23456"))
    assert found(model, "Please pack 9 kg today") == [("size", "9 kg")]


def test_a_task_without_rules_keeps_its_version():
    examples = [marked(each) for each in ORDERS]
    model = tagengine.train(examples, Task(name="orders"))
    assert model.keeping_rules(examples).version == model.version
