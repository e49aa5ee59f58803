"""The bundled models, on the dev split of the corpus that each was trained on."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Sequence

import numpy as np
from training import citations

import tagengine
from benchmarks.pages import corpus, f1, reference, table
from benchmarks.peer import crfsuite, tagging_times
from tagengine import Example, Model, Span
from tagengine.core import bundled as tasks
from tagengine.evaluation.scores import score


def calibration_error(model: Model, examples: Sequence[Example]) -> float:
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
    return miscalibration(confidence, right)


def miscalibration(confidence: np.ndarray, right: np.ndarray) -> float:
    """How far confidence lies from the share that is right, over ten bins of equal width."""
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
    return f"{table(header, rows)}\n\n{_other_styles()}\n\n{_held_out()}\n\n{_social_science()}"


def _held_out() -> str:
    model, styled = tagengine.load("citations"), list(citations.styled(reference(), held_out=True))
    tagged = citations.publishers.sample(reference(), 250, held_out=True)
    return (
        f"`citations` scores {f1(model, tagged):.1f} on {len(tagged):,} references of held-out publishers, "
        f"and {f1(model, styled):.1f} on {len(styled)} model-labelled ones in held-out styles. "
        f"`names` scores {f1(tagengine.load('names'), corpus('names', 'dev')):.1f} on its dev split."
    )


def _social_science() -> str:
    known = reference() / "corpora/citations/social-science.jsonl"
    with tempfile.NamedTemporaryFile() as tagged:
        command = [sys.executable, "-m", "tagstream", "tag", "citations", known, "--format", "jsonl"]
        subprocess.run(command, stdout=tagged, check=True)
        scorer = [sys.executable, reference() / "yardstick/reference_values.py", known, tagged.name]
        shares = dict(line.rsplit(" ", 1) for line in subprocess.check_output(scorer, text=True).splitlines())
    return (
        f"Of the EXCITE project's social-science references, {shares['en whole']}% of the English and "
        f"{shares['de whole']}% of the German have every value right. They never train, but their errors "
        "guided the choice of training data."
    )


def _other_styles() -> str:
    _, kept_back = citations.anystyle.split(reference())
    peer, _ = crfsuite("citations")
    theirs = score(
        kept_back, [[Span(**span) for span in spans] for spans in peer([e.text for e in kept_back])]
    )
    return (
        f"On {len(kept_back)} of AnyStyle's references, which are in other styles and kept out of training, "
        f"`citations` scores {f1(tagengine.load('citations'), kept_back):.1f} F1. "
        f"CRFsuite, trained on GROBID's corpus alone, scores {theirs.overall.f1:.1f}."
    )
