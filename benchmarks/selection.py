"""What a learned decision list costs to learn, and what it saves."""

from __future__ import annotations

import tempfile
import time
from functools import partial
from pathlib import Path

import tagengine
from benchmarks.pages import CORPORA, corpus, f1, fastest, one_core, table
from tagengine import Model
from tagengine.features.decision_list import ALL

CASES = (("naive-bayes", "seminars"), *(("chain", name) for name in CORPORA))


def _sizes(model: Model) -> tuple[int, int]:
    """Bytes of what was learned, and of the file, which also holds the task's lexicons."""
    with tempfile.TemporaryDirectory() as scratch:
        model.save(path := Path(scratch) / "sized.model")
        return sum(array.nbytes for array in model.arrays.values()), path.stat().st_size


def measure() -> str:
    rows = []
    for method, name in CASES:
        train, dev = corpus(name, "train"), corpus(name, "dev")
        with one_core():
            began = time.process_time()
            learned = tagengine.select(train, method=method).decision_list
            seconds = time.process_time() - began
            models = [tagengine.train(train, method=method, features=each) for each in (learned, ALL)]
            selected, full = fastest(*(partial(m.tag, [example.text for example in dev]) for m in models))
        rows.append(
            [
                *(f"`{method}`", name, " of ".join(str(len(model.extractor.slots)) for model in models)),
                *(f"{f1(model, dev):.1f}" for model in models),
                f"{full / selected:.2f}×",
                *(f"{own / whole:.0%}" for own, whole in zip(*map(_sizes, models), strict=True)),
                f"{seconds:.1f} s",
            ]
        )
    header = [
        *("Method", "Corpus", "Features a token", "F1", "F1 with all", "Speed against all"),
        *("Weights against all", "File against all", "Learning the list"),
    ]
    return table(header, rows)
