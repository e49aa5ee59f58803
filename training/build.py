"""Rebuilds the bundled models: `python -m training.build [TASK[:METHOD]...]`."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from training import postings

import tagengine
from tagengine import Model, tasks

METHODS = ("chain", "naive-bayes", "bayes-net")


def _train(name: str, method: str, reference: Path) -> Model[Any]:
    if name == "postings":
        return postings.train(reference)
    return tagengine.train(import_module(f"training.{name}").examples(reference), name, method)


def main(wanted: list[str]) -> None:
    if "TAGSTREAM_REFERENCE_DIR" not in os.environ:
        sys.exit("Set TAGSTREAM_REFERENCE_DIR to the folder that holds corpora/.")
    reference = Path(os.environ["TAGSTREAM_REFERENCE_DIR"])
    for name in tasks.BUNDLED:
        for method in ("chain",) if name == "postings" else METHODS:
            if not wanted or name in wanted or f"{name}:{method}" in wanted:
                model = _train(name, method, reference)
                path = tasks.model_path(name, method)
                model.save(path)
                print(f"{model!r}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
