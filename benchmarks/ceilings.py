"""Where the topics of one partition, and the one trainer, would run out. Part of the `workers` section."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing

from benchmarks.loads import texts
from benchmarks.pages import table
from tagengine.pipeline.loading import load_pipeline
from tagstream.kafka.store import KafkaStore
from tagstream.learning import review
from tagstream.learning.corrections import Correction
from tagstream.learning.live import POLL_SECONDS
from tagstream.learning.model_store import ModelStore
from tagstream.learning.state import LearningState
from tagstream.learning.store import now
from tagstream.runtime.settings import REVIEW_RATE, Cluster

RECORDS = 5000
BATCH = 500
POLLS = 500


def _seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def ceilings(address: str) -> str:
    pipeline = load_pipeline("citations")
    results = pipeline.results(texts("citations")[:BATCH]) * (RECORDS // BATCH)
    items = {str(n): review.Item.of(each, each, audit=False) for n, each in enumerate(results)}
    corrections = [
        Correction(
            task="citations",
            id=str(n),
            text=each.document.text,
            spans=tuple((span.start, span.end, span.label) for span in each.spans),
            labels=None,
            author="benchmark",
            time=now(),
        )
        for n, each in enumerate(results)
    ]
    with closing(KafkaStore(Cluster((address,), ""))) as store:
        learning = LearningState(store, pipeline.models)
        releases, models = learning.registry.releases.catch_up(), ModelStore(store)
        learning.accept([])  # connects, and reads what the workers sampled
        review.save(store, items, releases)
        reading = RECORDS / _seconds(learning.queue.catch_up)
        batches = [corrections[start : start + BATCH] for start in range(0, RECORDS, BATCH)]
        accepting = RECORDS / _seconds(lambda: [learning.accept(batch) for batch in batches])
        polling = POLLS / _seconds(lambda: [releases.catch_up() for _ in range(POLLS)])
        file = learning.publisher.publish_model(pipeline.models["citations"], "benchmark").lineage.model
        size = len(models.get(file)) / 1e6
        fetching = size / _seconds(lambda: models.get(file))
    samples, week = REVIEW_RATE / 60, review.RETENTION_MS / 1000
    rows = [
        [
            "`review`",
            f"Up to {REVIEW_RATE} samples a minute, from each worker for each task",
            f"{reading:,.0f} samples read a second",
            f"At {reading / samples:,.0f} workers of one task. But each adds up to "
            f"{samples * week / reading:,.0f} s to the reading of a full week at start",
        ],
        [
            "`examples` and the trainer",
            "Each correction once",
            f"{accepting:,.0f} corrections stored a second",
            f"At {accepting * 86_400 / 1e6:,.0f} million a day; retraining is the tighter limit",
        ],
        [
            "`releases`",
            f"{1 / POLL_SECONDS:.0f} requests a second from each worker",
            f"{polling:,.0f} answered a second",
            f"Not before {polling * POLL_SECONDS:,.0f} workers; a broker answers many clients at once",
        ],
        [
            "`models`",
            f"{size:.1f} MB to each worker, at each release",
            f"{fetching:,.0f} MB read a second",
            f"Not before {60 * fetching / size:,.0f} workers, with a release every minute",
        ],
    ]
    return table(["Part", "Load", "Measured", "Runs out"], rows)
