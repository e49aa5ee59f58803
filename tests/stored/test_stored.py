"""Files that a release once wrote must open, and mean the same, in every later one."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from tests.stored.make import behaviour, contents

import tagengine
from tagengine.methods import METHODS
from tagstream.embedded.store import FILE_NAME, SqliteStore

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
    assert {path.stem for path in MODELS} == set(METHODS)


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
