"""Prometheus metrics, updated once a batch. Label values come from models and settings, never messages."""

from __future__ import annotations

import collections
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from prometheus_client import Counter, Gauge, Histogram, Summary, disable_created_metrics

from tagengine import Model
from tagengine.evaluation.scores import Score
from tagstream.monitoring.bulk_histogram import BulkHistogram
from tagstream.runtime.messages import Reason

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)

disable_created_metrics()  # type: ignore[no-untyped-call]

DOCUMENTS = Counter("tagstream_documents_total", "Documents tagged and delivered.", ["task"])
SPANS = Counter("tagstream_spans_total", "Spans in delivered documents.", ["task", "label"])
REJECTIONS = Counter("tagstream_rejections_total", "Messages rejected.", ["reason"])
CONFIDENCE = Histogram(
    "tagstream_span_confidence_ratio",
    "Confidence of a sample of spans.",
    ["task", "label"],
    buckets=(0.5, 0.8, 0.9, 0.95, 0.99),
)
UNSEEN_WORDS = Summary(
    "tagstream_unseen_words_ratio", "Share of a sample's words new to the model.", ["task"]
)
MODEL = Gauge("tagstream_model_info", "The model that serves each task.", ["task", "version"])
MODEL_FAILURES = Counter("tagstream_model_load_failures_total", "Released models found unusable.", ["task"])

LAG = Gauge("tagstream_consumer_lag_records", "Records not yet fetched.", ["topic", "partition"])
WEAK_TOPIC = Gauge("tagstream_topic_weakness", "1 if a topic can lose records needlessly.", ["topic", "kind"])
LOST = Counter("tagstream_lost_records_total", "Records deleted before they were read.", ["topic"])
TRAINERS = Gauge("tagstream_trainer_group_members", "Trainers that are reading feedback.", ["group"])
BATCH_DURATION = Histogram(
    "tagstream_batch_duration_seconds", "Time to process a batch and deliver its outputs.", buckets=_SECONDS
)
RECORD_LATENCY = BulkHistogram(
    "tagstream_record_latency_seconds", "Age of a record once its output is delivered.", ["topic"], _SECONDS
)
UNANSWERED = Gauge("tagstream_http_unanswered_documents", "Documents received and not yet answered.")
REQUEST_DURATION = Histogram(
    "tagstream_http_request_duration_seconds",
    "Time to answer a request.",
    ["route", "code"],
    buckets=_SECONDS,
)

REVIEW_SAMPLES = Counter("tagstream_review_samples_total", "Documents chosen for review.", ["task", "kind"])
REVIEW_QUEUE = Gauge("tagstream_review_queue_documents", "Documents waiting for review.", ["task", "kind"])
CORRECTIONS = Counter("tagstream_corrections_total", "Corrections accepted.", ["task"])
HELD = Gauge("tagstream_held_corrections", "Corrections set aside for a person to decide on.", ["task"])
ROUNDS = Counter("tagstream_trainer_rounds_total", "Finished looks for something new to learn.")
RETRAININGS = Counter("tagstream_retrainings_total", "Retrainings, by how they ended.", ["task", "outcome"])
RETRAINING_DURATION = Histogram(
    "tagstream_retraining_duration_seconds",
    "Time to train and judge a candidate.",
    ["task"],
    buckets=(1, 2.5, 5, 15, 60, 300, 1800),
)
GATE_F1 = Gauge("tagstream_gate_f1_ratio", "F1 at the last decision.", ["task", "on", "model"])
AUDITED_F1 = Gauge("tagstream_audited_f1_ratio", "F1 on reviewed random samples.", ["task", "models"])
AUDITED = Gauge("tagstream_audited_documents", "Random samples reviewed.", ["task", "models"])

# Here and below, counters start at zero so that `rate` sees their first step.
for _reason in (*Reason, "busy", "store_unavailable", "body_too_large"):
    REJECTIONS.labels(_reason)


def announce(models: Iterable[Model[Any]]) -> None:
    MODEL.clear()
    for model in models:
        MODEL.labels(model.task.name, model.version).set(1)
        DOCUMENTS.labels(model.task.name)
        MODEL_FAILURES.labels(model.task.name)


def expect_training(tasks: Iterable[str]) -> None:
    for task in tasks:
        CORRECTIONS.labels(task)
        RETRAINING_DURATION.labels(task)
        for outcome in ("promote", "keep", "hold", "refuse", "fail"):
            RETRAININGS.labels(task, outcome)


def review_kind(audit: bool) -> str:
    return "audit" if audit else "doubtful"


def audited(audits: Mapping[tuple[str, str], tuple[int, Score]], live: Mapping[str, str]) -> None:
    """For each task's live model, and for all of its models together."""
    totals = collections.defaultdict[tuple[str, str], Any](int)
    for (task, version), (documents, score) in audits.items():
        for models in ("all", "live") if live.get(task) == version else ("all",):
            totals[task, models] += np.array([documents, score.hits, score.wanted, score.given])
    AUDITED.clear()
    AUDITED_F1.clear()
    for labels, (documents, *parts) in totals.items():
        AUDITED.labels(*labels).set(documents)
        AUDITED_F1.labels(*labels).set(Score(*parts).f1 / 100)


def delivered(topic: str, timestamps: Sequence[int]) -> None:
    """Takes Kafka's timestamps: milliseconds by the sender's clock, or -1 for none."""
    sent = np.array(timestamps) / 1000
    RECORD_LATENCY.observe(np.maximum(time.time() - sent[sent > 0], 0), topic)
