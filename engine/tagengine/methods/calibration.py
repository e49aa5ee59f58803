"""Turns a model's own probabilities into the share of such spans that are right (Platt scaling)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tagengine.core.compiled import Array
from tagengine.features.labelled import Labelled, TokenSpans

IDENTITY = (1.0, 0.0)


def _log_odds(probabilities: Array) -> Array:
    clipped = probabilities.clip(1e-9, 1 - 1e-9)
    return np.asarray(np.log(clipped / (1 - clipped)))


def _logistic(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-50, 50))))


def applied(curve: Sequence[float], found: TokenSpans) -> TokenSpans:
    slope, intercept = curve
    return found._replace(confidence=_logistic(slope * _log_odds(found.confidence) + intercept))


def fit(judged: Labelled, found: TokenSpans) -> Array:
    """Slope and intercept, by logistic regression with a weak pull towards changing nothing."""
    found = judged.judgeable(found)
    right = judged.right(found)
    inputs = np.column_stack([_log_odds(found.confidence), np.ones(len(right))])
    # Steps under the largest possible curvature always improve, where Newton's can overshoot.
    step = np.linalg.inv(inputs.T @ inputs / 4 + np.eye(2))
    curve = np.array(IDENTITY)
    for _ in range(200):
        curve -= step @ (inputs.T @ (_logistic(inputs @ curve) - right) + curve - IDENTITY)
    return np.array([max(curve[0], 0.01), curve[1]])
