"""Limits whose input is small, but would take a great deal of memory if it were let in."""

import io
import zipfile

import pytest

import tagengine
from tagengine import DecisionList, InputError, Task
from tagengine.features import templates
from tagengine.features.extraction import Extractor
from tagengine.methods import model_file


@pytest.mark.parametrize(
    "features",
    [
        [f"lexicon:{number}@-64..64" for number in range(100_000)],
        [f"token within {size}" for size in range(1, 129)],
        [" & ".join(["token"] * (templates.MAX_PARTS + 1))],
    ],
    ids=["templates", "windows", "conjunction"],
)
def test_too_many_features_are_refused(features):
    with pytest.raises(InputError, match="a task"):
        templates.parse(features)


def test_a_list_that_tells_too_much_apart_is_refused():
    rules = "".join(f'content = "w{n}" and length = {n % 250} -> keep\n' for n in range(300))
    task = Task(name="t", labels=("a", "b"), features=("token@-64..64", "length@-64..64"))
    with pytest.raises(InputError, match="too many contents"):
        Extractor(task, DecisionList.parse(rules))


@pytest.mark.parametrize(
    ("packing", "cause"), [(zipfile.ZIP_DEFLATED, "over the limit"), (zipfile.ZIP_BZIP2, "deflate")]
)
def test_a_manifest_that_could_fill_memory_is_refused(monkeypatch, packing, cause):
    monkeypatch.setattr(model_file, "MAX_MANIFEST_BYTES", 999 if cause == "over the limit" else 1000)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", packing) as archive:
        archive.writestr("model.json", " " * 1000)
    with pytest.raises(InputError, match=cause):
        tagengine.from_bytes(packed.getvalue())
