"""A method that has no tokens, and wrong arguments."""

import re

import pytest

import tagengine
from tagengine import Document, Example, Model, Span, Task
from tagengine.core.task import Record
from tagengine.methods import METHODS


class Numbers(Model[Record]):
    method = "numbers"
    options_type = Record

    def spans(self, texts, layouts):
        return [[Span(*found.span(), "n", found[0]) for found in re.finditer(r"\d+", text)] for text in texts]


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setitem(METHODS.own, "numbers", Numbers)
    return tagengine.train([], Task(name="numbers", labels=("n",), method="numbers"))


def test_a_method_need_only_give_spans(model):
    corrected = model.update([Example("3", [])]).remembering([Example("7 up", [])])
    loaded = tagengine.from_bytes(corrected.to_bytes())
    assert loaded.version == corrected.version != model.version
    assert loaded.tag(["a 12", Document("7 up")]) == [[Span(2, 4, "n", "12")], []]
    assert loaded.predict([Document("7 up")]) == [[Span(0, 1, "n", "7")]]
    assert [each.span.text for each in loaded.explain(Document("a 12"))] == ["12"]


@pytest.mark.parametrize("texts", ["a", Document("a"), None, b"a", [b"a"], ["a", None], [Document(b"a")]])
def test_tag_says_what_to_pass(model, texts):
    with pytest.raises(TypeError, match=r"pass a list of texts|must be a str"):
        model.tag(texts)


@pytest.mark.parametrize("text", [["a"], b"a", None])
def test_explain_says_what_to_pass(model, text):
    with pytest.raises(TypeError, match="explain takes one text"):
        model.explain(text)


@pytest.mark.parametrize(
    ("examples", "advice"),
    [
        ("a", "a list of Example"),
        (Example("a", []), "a list of Example"),
        ([{"text": "a"}], "got dict .* a list of Example"),
        ([Example(b"a", [])], "must be a str"),
        ([Example("a", None)], "a list of Span"),
        ([Example("a", [(0, 1, "n")])], "got tuple .* a list of Span"),
    ],
)
def test_learning_says_what_to_pass(model, examples, advice):
    for learn in (tagengine.train, tagengine.select, model.update, model.remembering):
        with pytest.raises(TypeError, match=advice):
            learn(examples)
