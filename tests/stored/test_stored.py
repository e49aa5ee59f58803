"""Files that a release once wrote must open, and mean the same, in every later one."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from tests.examples import share_right
from tests.stored.make import behaviour, contents

import tagengine
from tagengine.methods import METHODS
from tagstream.embedded.store import FILE_NAME, SqliteStore
from tagstream.learning.state import LearningState
from tagstream.learning.trainer import Trainer

HERE = Path(__file__).parent
MODELS = sorted(HERE.glob("*/*.model"))


def recorded(path, name):
    expected = json.loads(path.with_name("expected.json").read_text())
    assert any(expected[name]["spans"])
    confidences = pytest.approx(expected[name]["confidences"], abs=1e-3)  # processors round differently
    return expected["texts"], expected[name] | {"confidences": confidences}


def name(path):
    return f"{path.parent.name}/{path.name}"


def test_every_method_has_a_file():
    assert {path.stem for path in MODELS} == set(METHODS.own)


@pytest.mark.parametrize("path", MODELS, ids=name)
def test_a_model_keeps_its_version_and_spans(path):
    texts, expected = recorded(path, path.stem)
    assert behaviour(tagengine.load(path), texts) == expected


@pytest.mark.parametrize("path", sorted(HERE.glob(f"*/{FILE_NAME}")), ids=name)
def test_a_store_keeps_its_corrections_history_queue_and_live_model(path, tmp_path):
    texts, expected = recorded(path, "store")
    shutil.copy(path, tmp_path)
    with closing(SqliteStore(tmp_path)) as store:
        assert contents(store, texts) == expected


def test_a_store_of_format_1_goes_on_learning_and_then_remembers(tmp_path):
    shutil.copy(HERE / "format-1" / FILE_NAME, tmp_path)
    with closing(SqliteStore(tmp_path)) as store:
        learning = LearningState(store, {})
        assert Trainer(learning).round() == []
        learning.decisions.request("notices", "admin")
        [release] = Trainer(learning).round()
        assert (release.action, release.lineage.corrections) == ("promote", 2)
        examples = [each.example() for each in learning.corrections.live()]
        assert share_right(learning.registry.live_model("notices"), examples) == 1
