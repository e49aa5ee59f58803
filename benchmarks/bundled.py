"""The bundled models, on the dev split of the corpus that each was trained on."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from training.citations import anystyle

import tagengine
from benchmarks.pages import corpus, f1, reference, table
from benchmarks.peer import crfsuite, tagging_times
from tagengine import Example, Model, Span
from tagengine.core import bundled as tasks
from tagengine.evaluation.scores import score


def calibration_error(model: Model, examples: Sequence[Example]) -> float:
    """How far confidence lies from the share of right spans, over ten bins of equal width."""
    confidence, right = np.array(
        [
            (
                span.confidence,
                any((span.start, span.end, span.label) == (s.start, s.end, s.label) for s in example.spans),
            )
            for example, spans in zip(
                examples, model.tag([example.text for example in examples]), strict=True
            )
            for span in spans
        ]
    ).T
    bins = np.minimum(10 * confidence, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def measure() -> str:
    rows = []
    for name in ("citations", "affiliations"):
        dev = corpus(name, "dev")
        for path in sorted(tasks.folders()[name].glob("*.model")):
            model = tagengine.load(path)
            ours, peers = tagging_times(model, name)
            figures = f"{f1(model, dev):.1f}", f"{calibration_error(model, dev):.3f}", f"{peers / ours:.1f}×"
            rows.append([f"`{name}:{model.method}`", *figures, f"{path.stat().st_size / 1e6:.1f} MB"])
    header = ["Model", "F1", "Calibration error", "Speed against CRFsuite", "File"]
    return f"{table(header, rows)}\n\n{_other_styles()}"


def _other_styles() -> str:
    _, kept_back = anystyle.split(reference())
    peer, _ = crfsuite("citations")
    theirs = score(
        kept_back, [[Span(**span) for span in spans] for spans in peer([e.text for e in kept_back])]
    )
    return (
        f"On {len(kept_back)} of AnyStyle's references, which are in other styles and kept out of training, "
        f"`citations` scores {f1(tagengine.load('citations'), kept_back):.1f} F1. "
        f"CRFsuite, trained on GROBID's corpus alone, scores {theirs.overall.f1:.1f}."
    )
