import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagengine
from tagengine import ModelError
from tagengine.core.bundled import samples
from tagstream.runtime.messages import Reason
from tagstream.runtime.settings import MessageFields
from tagstream.tagging.batch import Tagged, tag_messages

JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)
MESSAGES = st.fixed_dictionaries(
    {"text": st.text() | JSON}, optional={"id": JSON, "task": JSON, "meta": JSON}
)


@pytest.fixture(scope="module")
def models():
    return {name: tagengine.load(name) for name in ("citations", "affiliations", "names")}


def test_a_mixed_batch_keeps_its_order(models):
    values = [b"Rao, A. 2001.", b'{"task": "affiliations", "text": "Oslo"}', b"{", b"Li, B. 1999."]
    first, second, broken, last = tag_messages(values, models, "citations", MessageFields())
    assert [each.result.task.name for each in (first, second, last)] == [
        "citations",
        "affiliations",
        "citations",
    ]
    assert broken.reason == Reason.INVALID_JSON
    assert [last.result.spans] == models["citations"].tag(["Li, B. 1999."])


def broken(model, fails):
    class Fragile(type(model)):
        def spans(self, texts, layouts):
            if any(map(fails, texts)):
                raise ZeroDivisionError
            return super().spans(texts, layouts)

    return Fragile(model.task, model.decision_list, model.arrays)


def test_a_document_that_breaks_the_model_is_rejected_alone(models):
    fragile = {"citations": broken(models["citations"], lambda text: text == "0")}
    before, failed, after = tag_messages([b"1", b"0", b"2"], models | fragile, "citations", MessageFields())
    assert [json.loads(outcome.message)["text"] for outcome in (before, after)] == ["1", "2"]
    assert failed.reason == Reason.TAGGING_FAILED


@pytest.mark.parametrize("task", ["citations", "manuscript"])
def test_a_model_that_fails_on_everything_is_no_documents_fault(models, task):
    models = tagengine.load("manuscript").models | {"citations": broken(models["citations"], bool)}
    with pytest.raises(ModelError, match="of citations raises ZeroDivisionError"):
        tag_messages([samples("manuscript")[0].encode()], models, task, MessageFields())


@given(
    st.lists(st.none() | st.binary() | MESSAGES.map(lambda message: json.dumps(message).encode()), max_size=5)
)
def test_any_value_has_an_outcome(models, values):
    outcomes = tag_messages(values, models, "citations", MessageFields())
    assert len(outcomes) == len(values)
    for outcome in outcomes:
        if isinstance(outcome, Tagged):
            assert json.loads(outcome.message)["id"] == outcome.result.id
        else:
            assert outcome.reason != Reason.TAGGING_FAILED
