"""Accuracy over time, from documents that were scored before they were learned."""

from __future__ import annotations

import msgspec

from tagengine.evaluation.scores import Score
from tagstream.learning.corrections import Corrections

WINDOW = 50
MAX_POINTS = 100


class Point(msgspec.Struct):
    """F1, in percent, over the latest `documents` of the `reviewed` so far. `model` tagged the last."""

    timestamp: int
    model: str
    reviewed: int
    documents: int
    f1: float


class Curves(msgspec.Struct):
    audited: list[Point]
    """On the random sample of traffic."""
    uploaded: list[Point]
    """On documents that were uploaded to be labelled, which may be unlike the traffic."""


def curves(corrections: Corrections, task: str) -> Curves:
    scored = [
        (each.time, each.audit)
        for each, history in corrections.catch_up().standing(task)
        if each.audit and not history.group("held")
    ]

    def curve(uploaded: bool) -> list[Point]:
        own = [each for each in scored if each[1].uploaded == uploaded]
        points = []
        for reviewed in reversed(range(len(own), 0, -(1 + len(own) // MAX_POINTS))):
            # At most the later half, or a young model's first failures would hide its progress.
            window = [audit for _, audit in own[max(reviewed - WINDOW, reviewed // 2) : reviewed]]
            score = Score(*(sum(getattr(a, part) for a in window) for part in ("hits", "wanted", "given")))
            points.append(Point(own[reviewed - 1][0], window[-1].model, reviewed, len(window), score.f1))
        return points

    return Curves(curve(uploaded=False), curve(uploaded=True))
