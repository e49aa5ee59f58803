"""A Prometheus histogram that takes a batch of values at once. The client's own takes them one by one."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence

import numpy as np
from prometheus_client import REGISTRY, CollectorRegistry
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from tagengine.core.compiled import Array


class BulkHistogram(Collector):
    def __init__(
        self,
        name: str,
        documentation: str,
        labels: Sequence[str],
        buckets: Sequence[float],
        registry: CollectorRegistry = REGISTRY,
    ) -> None:
        self._name, self._documentation, self._labels = name, documentation, labels
        self._bounds = np.array([*buckets, np.inf])
        self._series: dict[tuple[str, ...], tuple[Array, float]] = {}
        self._lock = threading.Lock()
        registry.register(self)

    def observe(self, values: Array, *labels: str) -> None:
        added = np.bincount(self._bounds.searchsorted(values), minlength=len(self._bounds))
        with self._lock:
            counts, total = self._series.get(labels, (0, 0.0))
            self._series[labels] = counts + added, total + float(values.sum())

    def collect(self) -> Iterator[HistogramMetricFamily]:
        family = HistogramMetricFamily(self._name, self._documentation, labels=self._labels)
        for labels, (counts, total) in self._series.copy().items():
            buckets = zip(map(floatToGoString, self._bounds), counts.cumsum().tolist(), strict=True)
            family.add_metric(labels, list(buckets), total)
        yield family
