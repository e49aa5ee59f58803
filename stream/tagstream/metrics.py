"""Prometheus metrics, updated once a batch. Label values come from models and settings, never messages."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Sequence
from typing import Any

from prometheus_client import Counter, Gauge, Histogram

from tagengine import Model
from tagstream.messages import Reason
from tagstream.tagging import Outcome, Tagged

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)

DOCUMENTS = Counter("tagstream_documents_total", "Documents tagged and delivered.", ["task"])
SPANS = Counter("tagstream_spans_total", "Spans in delivered documents.", ["task", "label"])
REJECTIONS = Counter("tagstream_rejections_total", "Messages rejected.", ["reason"])
MODEL = Gauge("tagstream_model_info", "The model that serves each task.", ["task", "version"])
LAG = Gauge("tagstream_consumer_lag_records", "Records not yet fetched.", ["topic", "partition"])
BATCH_DURATION = Histogram(
    "tagstream_batch_duration_seconds", "Time to process a batch and deliver its outputs.", buckets=_SECONDS
)
BATCH_LATENCY = Histogram(
    "tagstream_batch_latency_seconds", "Age of a batch's first record once delivered.", buckets=_SECONDS
)


def announce(models: Iterable[Model[Any]]) -> None:
    """Names the live models, and starts counters at zero so that `rate` sees their first step."""
    MODEL.clear()
    for model in models:
        MODEL.labels(model.task.name, model.version).set(1)
        DOCUMENTS.labels(model.task.name)
    for reason in Reason:
        REJECTIONS.labels(reason)


def count(outcomes: Sequence[Outcome]) -> None:
    tagged = [outcome for outcome in outcomes if isinstance(outcome, Tagged)]
    _add(DOCUMENTS, [(document.task,) for document in tagged])
    _add(SPANS, [(document.task, span.label) for document in tagged for span in document.spans])
    _add(REJECTIONS, [(outcome.reason,) for outcome in outcomes if not isinstance(outcome, Tagged)])


def _add(counter: Counter, events: Iterable[tuple[str, ...]]) -> None:
    for labels, times in collections.Counter(events).items():
        counter.labels(*labels).inc(times)
