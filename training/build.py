"""Rebuilds the bundled models: `python -m training.build [TASK[:METHOD]...]`."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from training import affiliations, postings

import tagengine
from tagengine import Model
from tagengine.core import bundled as tasks
from tagengine.formats import read_examples
from tagstream.runtime.settings import STARTING_MODELS

METHODS = ("chain", "naive-bayes", "bayes-net")
MODELS = (
    *(f"{name}:{method}" for name in ("citations", "affiliations") for method in METHODS),
    "postings:chain",
)


def _train(name: str, method: str, reference: Path) -> Model[Any]:
    if name == "postings":
        return postings.train(reference)
    if name == "affiliations":
        return affiliations.train(method, reference)
    # Invented examples are easy, and would make features look idle that real ones need.
    real = read_examples([reference / "corpora" / name / "train.jsonl"])
    features = tagengine.select(real, name, method).decision_list
    examples = import_module(f"training.{name}").examples(reference)
    return tagengine.train(examples, name, method, features=features)


def main(wanted: list[str]) -> None:
    if unknown := set(wanted) - {*STARTING_MODELS, *MODELS}:
        sys.exit(f"No bundled model is called {min(unknown)}. They are: {', '.join(MODELS)}.")
    if "TAGSTREAM_REFERENCE_DIR" not in os.environ:
        sys.exit("Set TAGSTREAM_REFERENCE_DIR to the folder that holds corpora/.")
    reference = Path(os.environ["TAGSTREAM_REFERENCE_DIR"])
    for full_name in MODELS:
        name, method = full_name.split(":")
        if not wanted or name in wanted or full_name in wanted:
            model = _train(name, method, reference)
            path = tasks.model_path(name, method)
            model.save(path)
            print(f"{model!r}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
