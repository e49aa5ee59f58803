from contextlib import closing

import pytest
from tests.examples import notices

import tagengine
from tagengine import Task
from tagengine.features.decision_list import ALL
from tagstream.embedded.store import SqliteStore
from tagstream.learning.state import LearningState


@pytest.fixture(scope="session")
def base():
    task = Task(
        name="notices", labels=("speaker", "time", "room"), features=("token@-2..2", "shape@-1..1", "bias")
    )
    return tagengine.train(notices(100), task, features=ALL)


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path)) as store:
        yield store


@pytest.fixture
def learning(store, base):
    return LearningState(store, {"notices": base})
