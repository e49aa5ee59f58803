"""Counts a batch's outcomes for Prometheus."""

from __future__ import annotations

import collections
import random
import time
from collections.abc import Mapping, Sequence
from typing import Any

from tagengine import Model
from tagengine.core.results import Result
from tagstream.monitoring import metrics
from tagstream.tagging.batch import Outcome, Tagged

# Confidence and unseen words are measured on a sample, so that their cost does not grow with the load.
SAMPLE_SECONDS = 0.25
SAMPLE_DOCUMENTS = 8
SAMPLE_SPANS = 50
SAMPLE_CHARACTERS = 2000

_sample_due: dict[str, float] = {}


def count(outcomes: Sequence[Outcome], models: Mapping[str, Model[Any]] = {}) -> None:
    by_task = collections.defaultdict[str, list[Result]](list)
    for outcome in outcomes:
        if isinstance(outcome, Tagged):
            by_task[outcome.result.task.name].append(outcome.result)
        else:
            metrics.REJECTIONS.labels(outcome.reason).inc()
    for task, results in by_task.items():
        metrics.DOCUMENTS.labels(task).inc(len(results))
        labels = collections.Counter([span.label for result in results for span in result.spans])
        for label, spans in labels.items():
            metrics.SPANS.labels(task, label).inc(spans)
        if (now := time.monotonic()) >= _sample_due.get(task, 0):
            _sample_due[task] = now + SAMPLE_SECONDS
            _examine(results, models)


def _examine(results: list[Result], models: Mapping[str, Model[Any]]) -> None:
    """Stages count under the tasks that tagged them."""
    parts = [part for result in _some(results, SAMPLE_DOCUMENTS) for _, part in result.walk()]
    texts = collections.defaultdict[str, list[str]](list)
    for part in _some(parts, SAMPLE_DOCUMENTS):
        texts[part.task.name].append(part.document.text[:SAMPLE_CHARACTERS])
        for span in _some(part.spans, SAMPLE_SPANS):
            metrics.CONFIDENCE.labels(part.task.name, span.label).observe(span.confidence)
    for task in texts.keys() & models.keys():
        if (share := models[task].unseen_share(texts[task])) is not None:
            metrics.UNSEEN_WORDS.labels(task).observe(share)


def _some(population: list[Any], most: int) -> list[Any]:
    return population if len(population) <= most else random.sample(population, most)
