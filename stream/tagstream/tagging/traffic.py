"""Recent traffic, in bounded memory, for the console's charts. Prometheus keeps the long history."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import msgspec
import numpy as np

from tagengine.core.results import Result
from tagstream.monitoring import metrics

INTERVAL_SECONDS = 3
POINTS = 300
SAMPLE = 200
"""The most confidences behind one point."""
REJECTIONS = 50
QUOTED = 300
"""Characters of an id or a detail, whose length the sender may have chosen."""


class Point(msgspec.Struct):
    """One interval. Counts are for each second, latencies are in seconds, and null means unknown."""

    timestamp: int
    documents: float | None
    rejections: float | None
    lag: int | None
    latency_median: float | None
    latency_p95: float | None
    confidence: float | None


class RecentRejection(msgspec.Struct):
    timestamp: int
    id: str | None
    reason: str
    detail: str
    source: str | None


class Series(msgspec.Struct):
    """Oldest first. `problems` says why a measure is unknown, such as for want of a right."""

    points: list[Point]
    rejections: list[RecentRejection]
    problems: dict[str, str]
    trainers: int | None
    """How many are reading feedback from Kafka; null if that is unknown, or there is no broker."""


@dataclass
class _Interval:
    began: float = field(default_factory=time.monotonic)
    counts: dict[str, int] = field(default_factory=dict)
    lag: int | None = None
    latencies: list[float] = field(default_factory=list)
    confidences: deque[float] = field(default_factory=lambda: deque(maxlen=SAMPLE))

    def point(self) -> Point:
        seconds = max(time.monotonic() - self.began, 1e-3)
        rates = {name: count / seconds for name, count in self.counts.items()}
        median, p95 = np.quantile(self.latencies, [0.5, 0.95]).tolist() if self.latencies else (None, None)
        confidence = fmean(self.confidences) if self.confidences else None
        return Point(
            int(1000 * time.time()),
            rates.get("documents"),
            rates.get("rejections"),
            self.lag,
            median,
            p95,
            confidence,
        )


class Traffic:
    """Any thread may report to it. One calls `close_interval` every few seconds."""

    def __init__(self) -> None:
        self.problems: dict[str, str] = {}
        self.trainers: int | None = None
        self._points = deque[Point](maxlen=POINTS)
        self._rejections = deque[RecentRejection](maxlen=REJECTIONS)
        self._interval = _Interval()
        self._lock = threading.RLock()

    def count(self, **counts: int) -> None:
        with self._lock:
            for name, count in counts.items():
                self._interval.counts[name] = self._interval.counts.get(name, 0) + count

    def sample(self, latencies: Iterable[float] = (), confidences: Iterable[float] = ()) -> None:
        with self._lock:
            self._interval.latencies.extend(latencies)
            self._interval.confidences.extend(confidences)

    def lagging(self, documents: int) -> None:
        with self._lock:
            self._interval.lag = max(self._interval.lag or 0, documents)

    def rejected(self, at: int, id: str | None, reason: str, detail: str, source: str | None = None) -> None:
        rejection = RecentRejection(at, id and id[:QUOTED], reason[:QUOTED], detail[:QUOTED], source)
        with self._lock:
            if not source or rejection not in self._rejections:  # a topic's tail may be read again
                self._rejections.append(rejection)

    def close_interval(self) -> None:
        with self._lock:
            self._points.append(self._interval.point())
            self._interval = _Interval()

    def series(self) -> Series:
        with self._lock:
            return Series(list(self._points), list(self._rejections), dict(self.problems), self.trainers)


class OwnTraffic(Traffic):
    """What this process tags on request. Its lag is the documents received and not yet answered."""

    _in_hand = 0

    def hold(self, more: int) -> None:
        """Takes in documents, or with a negative number lets them go."""
        with self._lock:
            self.lagging(self._in_hand + max(more, 0))
            self._in_hand += more
            metrics.UNANSWERED.inc(more)

    def tagged(self, results: Sequence[Result]) -> None:
        self.count(documents=len(results))
        found = (each.spans for each in results[-SAMPLE:])
        self.sample(confidences=[fmean([span.confidence for span in spans]) for spans in found if spans])

    def close_interval_if_due(self) -> None:
        with self._lock:
            if time.monotonic() >= self._interval.began + INTERVAL_SECONDS:
                self.count(documents=0, rejections=0)  # here, silence is known to mean none
                self.lagging(self._in_hand)
                self.close_interval()
