import operator
from contextlib import ExitStack, closing

import pytest
from tests.examples import notices
from tests.stream.web.harness import TOKENS, Client

import tagengine
from tagstream.embedded.store import SqliteStore
from tagstream.web import service
from tagstream.web.access import read_tokens
from tagstream.web.server import Settings, serving


class InThisProcess:
    """Spares each test the start of a training process. test_process.py uses the real one."""

    __call__ = staticmethod(operator.call)

    def close(self):
        pass


@pytest.fixture(scope="session")
def model():
    return tagengine.train(notices(30), tagengine.Task(name="notices", labels=("speaker", "time", "room")))


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path)) as store:
        yield store


@pytest.fixture
def serve(store, model, monkeypatch):
    monkeypatch.setattr(service, "TrainingProcess", InThisProcess)
    monkeypatch.setattr("tagstream.learning.trainer.POLL_SECONDS", 0.02)
    with ExitStack() as stack:
        yield lambda **settings: Client(
            stack.enter_context(serving(store, {"notices": model}, Settings(port=0, **settings)))
        )


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture
def guarded(serve):
    """Without a token. Every document is sampled for review."""
    return serve(tokens=read_tokens(TOKENS), audit_share=1, review_rate=1000)
