"""Prometheus metrics, updated once a batch. Label values come from models and settings, never messages."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from prometheus_client import Counter, Gauge, Histogram

from tagengine import Model
from tagengine.evaluation.scores import Score
from tagstream.learning.gate import Comparison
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
MODEL_FAILURES = Counter("tagstream_model_load_failures_total", "Released models found unusable.", ["task"])
CORRECTIONS = Counter("tagstream_corrections_total", "Corrections accepted.", ["task"])
RETRAININGS = Counter("tagstream_retrainings_total", "Retrainings, by how they ended.", ["task", "outcome"])
RETRAINING_DURATION = Histogram(
    "tagstream_retraining_duration_seconds",
    "Time to train and judge a candidate.",
    ["task"],
    buckets=(1, 2.5, 5, 15, 60, 300, 1800),
)
GATE_F1 = Gauge("tagstream_gate_f1_ratio", "F1 at the last decision.", ["task", "on", "model"])
AUDITED_F1 = Gauge("tagstream_audited_f1_ratio", "F1 on reviewed random samples.", ["task", "models"])


def announce(models: Iterable[Model[Any]]) -> None:
    """Names the live models, and starts counters at zero so that `rate` sees their first step."""
    MODEL.clear()
    for model in models:
        MODEL.labels(model.task.name, model.version).set(1)
        DOCUMENTS.labels(model.task.name)
    for reason in Reason:
        REJECTIONS.labels(reason)


def decided(task: str, outcome: str, seconds: float, comparisons: Iterable[Comparison]) -> None:
    RETRAININGS.labels(task, outcome).inc()
    RETRAINING_DURATION.labels(task).observe(seconds)
    for comparison in comparisons:
        GATE_F1.labels(task, comparison.on, "candidate").set(comparison.candidate / 100)
        GATE_F1.labels(task, comparison.on, comparison.against).set(comparison.incumbent / 100)


def audited(audits: Mapping[tuple[str, str], tuple[int, Score]], live: Mapping[str, str]) -> None:
    """For each task's live model, and for all of its models together."""
    AUDITED_F1.clear()
    for task in {task for task, _ in audits}:
        scores = {version: score for (name, version), (_, score) in audits.items() if name == task}
        parts = zip(*((score.hits, score.wanted, score.given) for score in scores.values()), strict=True)
        AUDITED_F1.labels(task, "all").set(Score(*map(sum, parts)).f1 / 100)
        if live.get(task) in scores:
            AUDITED_F1.labels(task, "live").set(scores[live[task]].f1 / 100)


def count(outcomes: Sequence[Outcome]) -> None:
    tagged = [outcome for outcome in outcomes if isinstance(outcome, Tagged)]
    _add(DOCUMENTS, [(document.task,) for document in tagged])
    _add(SPANS, [(document.task, span.label) for document in tagged for span in document.result.spans])
    _add(REJECTIONS, [(outcome.reason,) for outcome in outcomes if not isinstance(outcome, Tagged)])


def _add(counter: Counter, events: Iterable[tuple[str, ...]]) -> None:
    for labels, times in collections.Counter(events).items():
        counter.labels(*labels).inc(times)
