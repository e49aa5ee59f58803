import pytest

from tagengine import InputError, ModelError, OutageError
from tagstream.runtime.settings import SetupError
from tagstream.web.service import Service


@pytest.mark.parametrize(
    ("failure", "refusal", "detail"),
    [
        (OutageError, (503, "store_unavailable"), "The store failed: why"),
        (SetupError, (503, "store_unavailable"), "The store failed: why"),
        (ModelError, (500, "model_failed"), "why"),
        (InputError, (409, "conflict"), "why"),
        (KeyError, (500, "internal_error"), "The service's log has the details."),
    ],
)
def test_the_status_says_whose_fault_it_is(client, monkeypatch, failure, refusal, detail):
    def fail(*_):
        raise failure("why")

    monkeypatch.setattr(Service, "note", fail)
    reply = client.send("/v1/tag", {"text": "At noon"})
    assert (reply.refusal, reply.json["detail"]) == (refusal, detail)
