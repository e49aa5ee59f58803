"""The bundled postings model, label by label."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace

import tagengine
from benchmarks.pages import corpus, reference, table
from tagengine import Example, Model
from tagengine.core import bundled as tasks
from tagengine.evaluation.scores import Scores, score
from tagengine.formats import WRITERS, read_documents, read_examples

GREEN_LABELS = frozenset({"title", "skill", "qualification", "experience", "domain"})


def known_values(model: Model) -> dict[str, float]:
    postings = reference() / "corpora/postings/as-posted.jsonl"
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as tagged:
        tagged.write(WRITERS["jsonl"].document(model.results(list(read_documents([postings])))))
        tagged.flush()
        command = [sys.executable, reference() / "yardstick/known_values.py", postings, tagged.name]
        lines = subprocess.check_output(command, text=True).splitlines()
    return {label: float(share) for label, share in map(str.split, lines)}


def green(model: Model, split: str) -> list[Example]:
    """With `occupation` as `title`."""
    return [model.task.adapt(example) for example in corpus("postings", split)]


def scored(model: Model, examples: Sequence[Example], without: str = "") -> Scores:
    covering = [replace(example, labels=GREEN_LABELS - {without}) for example in examples]
    return score(covering, model.tag([example.text for example in examples]))


def measure() -> str:
    model = tagengine.load("postings")
    both = model, tagengine.train(green(model, "train"))
    dev, known = green(model, "dev"), known_values(model)
    guard = list(read_examples([tasks.find("postings").guard]))
    on_guard = score(guard, model.tag([example.text for example in guard]))
    on_dev = [scored(each, dev) for each in both]
    rows = [
        [
            f"`{label}`",
            known.get(label, ""),
            *(f"{each.by_label[label].f1:.1f}" if label in GREEN_LABELS else "" for each in on_dev),
            f"{on_guard.by_label[label].f1:.0f} ({on_guard.by_label[label].wanted})",
        ]
        for label in model.task.labels
    ]
    rows += [
        ["All", "", *(f"{each.overall.f1:.1f}" for each in on_dev), f"{on_guard.overall.f1:.0f}"],
        ["All but `title`", "", *(f"{scored(each, dev, 'title').overall.f1:.1f}" for each in both), ""],
    ]
    return table(
        ["Label", "Whole postings, % right", "Sentences, F1", "Dedicated model, F1", "Guard, F1 (spans)"],
        rows,
    )
