"""Rebuilds the bundled models: `python -m training.build [TASK[:METHOD]...]`.

Add the version of a released model to its task's `superseded.txt`, so that its users are offered the new one.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from pathlib import Path

from training import manuscripts

from tagengine.core import bundled as tasks

METHODS = ("chain", "naive-bayes", "bayes-net")
MODELS = (
    *(f"{name}:{method}" for name in ("citations", "affiliations") for method in METHODS),
    "names:chain",
    *(f"{name}:chain" for name in manuscripts.TASKS),
    "postings:chain",
)


def main(wanted: list[str]) -> None:
    if unknown := set(wanted) - {*MODELS, *(each.partition(":")[0] for each in MODELS)}:
        sys.exit(f"No bundled model is called {min(unknown)}. They are: {', '.join(MODELS)}.")
    if "TAGSTREAM_REFERENCE_DIR" not in os.environ:
        sys.exit("Set TAGSTREAM_REFERENCE_DIR to the folder that holds corpora/.")
    reference = Path(os.environ["TAGSTREAM_REFERENCE_DIR"])
    for full_name in MODELS:
        name, method = full_name.split(":")
        if not wanted or name in wanted or full_name in wanted:
            if name in manuscripts.TASKS:
                model = manuscripts.train(name, reference)
            else:
                model = import_module(f"training.{name}").train(method, reference)
            path = tasks.model_path(name, method)
            model.save(path)
            print(f"{model!r}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
