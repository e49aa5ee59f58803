"""Decides whether a candidate does harm, by a paired bootstrap over documents."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from tagengine import Example, Model
from tagengine.compiled import Array
from tagengine.evaluation.scores import score

RESAMPLES = 1000
CONFIDENCE = 0.95
TOLERANCE = 0.5
"""Points of F1. Any change to a model moves a few spans; a loss this small is no reason to ignore people."""


class Comparison(msgspec.Struct, frozen=True):
    on: str
    against: str
    documents: int
    candidate: float
    incumbent: float
    at_most: float
    """The upper confidence bound on the candidate's gain in F1."""

    @property
    def harmful(self) -> bool:
        return self.at_most < -TOLERANCE

    def __str__(self) -> str:
        rival = f"the {self.against} model's {self.incumbent:.1f}"
        return f"F1 {self.candidate:.1f} against {rival} on {self.documents} {self.on}"


def tally(model: Model[Any], examples: Sequence[Example]) -> Array:
    """Hits, wanted and given spans for each example."""
    return score(examples, model.tag([example.text for example in examples])).by_document


def compare(on: str, against: str, candidate: Array, incumbent: Array) -> Comparison:
    random, both = np.random.default_rng(0), np.hstack([candidate, incumbent])
    draws = (
        np.bincount(random.integers(len(both), size=len(both)), None, len(both)) for _ in range(RESAMPLES)
    )
    totals = np.array([both.sum(axis=0), *(times @ both for times in draws)]).reshape(-1, 2, 3)
    f1 = 200 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)
    at_most = np.quantile(f1[1:, 0] - f1[1:, 1], CONFIDENCE)
    return Comparison(on, against, len(both), *(round(float(figure), 2) for figure in (*f1[0], at_most)))
