"""Decides whether a candidate does harm: on labelled examples, and by how much traffic it would change."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeGuard

import msgspec
import numpy as np

from tagengine import Example, Model
from tagengine.core.compiled import Array
from tagengine.evaluation.scores import score
from tagstream.learning.contrast import Tally

RESAMPLES = 1000
CONFIDENCE = 0.95
TOLERANCE = 0.5
"""Points of F1. Any change to a model moves a few spans; a loss this small is no reason to ignore people."""

FEWEST_SURE_SPANS = 200
MOST_DROPPED, MOST_CHANGED = 0.02, 0.1
"""Of the spans in recent traffic that the live model is sure of."""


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
    return score(examples, model.predict([example.document for example in examples])).by_document


def compare(on: str, against: str, candidate: Array, incumbent: Array) -> Comparison:
    random, both = np.random.default_rng(0), np.hstack([candidate, incumbent])
    draws = (
        np.bincount(random.integers(len(both), size=len(both)), None, len(both)) for _ in range(RESAMPLES)
    )
    totals = np.array([both.sum(axis=0), *(times @ both for times in draws)]).reshape(-1, 2, 3)
    f1 = 200 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)
    at_most = np.quantile(f1[1:, 0] - f1[1:, 1], CONFIDENCE)
    return Comparison(on, against, len(both), *(round(float(figure), 2) for figure in (*f1[0], at_most)))


def harms(comparisons: Sequence[Comparison], traffic: Tally | None, usual: Tally) -> list[str]:
    """A candidate may change as much as corrections usually do, which for some tasks is a lot."""
    found = [str(comparison) for comparison in comparisons if comparison.harmful]
    if _is_telling(traffic) and (
        traffic.dropped > MOST_DROPPED + usual.dropped or traffic.changed > MOST_CHANGED + usual.changed
    ):
        found.append(f"it changed {_share(traffic)} ({traffic.summary()})")
    return found


def findings(comparisons: Sequence[Comparison], traffic: Tally | None) -> str:
    """What can truly be said of a candidate that did no harm."""
    if _is_telling(traffic):
        return f"It showed no harm, and changes {_share(traffic)}."
    return "It showed no harm." if comparisons else "There was nothing to judge it by."


def _is_telling(traffic: Tally | None) -> TypeGuard[Tally]:
    return traffic is not None and traffic.total() >= FEWEST_SURE_SPANS


def _share(traffic: Tally) -> str:
    return f"{traffic.changed:.1%} of the {traffic.total():,} sure spans in recent traffic"
