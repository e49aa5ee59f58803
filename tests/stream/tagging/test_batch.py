import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagengine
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
    return {name: tagengine.load(name) for name in ("citations", "affiliations")}


def test_a_mixed_batch_keeps_its_order(models):
    values = [b"Rao, A. 2001.", b'{"task": "affiliations", "text": "Oslo"}', b"{", b"Li, B. 1999."]
    first, second, broken, last = tag_messages(values, models, "citations", MessageFields())
    assert [first.task, second.task, last.task] == ["citations", "affiliations", "citations"]
    assert broken.reason == Reason.INVALID_JSON
    assert [last.result.spans] == models["citations"].tag(["Li, B. 1999."])


def test_a_document_that_breaks_the_model_is_rejected_alone(models):
    class Fragile:
        task, version = models["citations"].task, "v"

        def results(self, documents):
            return models["citations"].results([each for each in documents if 1 / int(each.text)])

    before, failed, after = tag_messages(
        [b"1", b"0", b"2"], {"citations": Fragile()}, "citations", MessageFields()
    )
    assert [json.loads(outcome.message)["text"] for outcome in (before, after)] == ["1", "2"]
    assert failed.reason == Reason.TAGGING_FAILED


@given(
    st.lists(st.none() | st.binary() | MESSAGES.map(lambda message: json.dumps(message).encode()), max_size=5)
)
def test_any_value_has_an_outcome(models, values):
    outcomes = tag_messages(values, models, "citations", MessageFields())
    assert len(outcomes) == len(values)
    for outcome in outcomes:
        if isinstance(outcome, Tagged):
            assert json.loads(outcome.message)["id"] == outcome.id
        else:
            assert outcome.reason != Reason.TAGGING_FAILED
