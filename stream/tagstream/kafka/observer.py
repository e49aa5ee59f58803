"""Watches the workers' traffic from outside, for the console. It joins no group and commits nothing.

Each measure is a generator that takes one look a step, with clients of its own. One that lacks a right says
so and is tried again later; the others go on.
"""

from __future__ import annotations

import logging
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from statistics import fmean
from typing import Any

import msgspec
from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.errors import GroupAuthorizationFailedError

from tagengine.core.errors import InputError
from tagstream.kafka import groups, topics
from tagstream.kafka.connection import connect
from tagstream.kafka.transfer import CONSUMER_OPTIONS
from tagstream.monitoring import metrics
from tagstream.runtime.settings import Cluster
from tagstream.tagging.traffic import INTERVAL_SECONDS, REJECTIONS, Traffic

RETRY_SECONDS = 15
READ_SECONDS = 1
TIMEOUT_MS = 5000
PARTITIONS = 8
TAIL = 25
"""A look reads this many records from the end of each of at most `PARTITIONS` partitions."""

_READING = CONSUMER_OPTIONS | {
    "auto_offset_reset": "earliest",
    "fetch_max_wait_ms": 0,
    "max_partition_fetch_bytes": 2**18,
}

Steps = Generator[None]
Offsets = Mapping[TopicPartition, int]

log = logging.getLogger(__name__)


class _Span(msgspec.Struct):
    confidence: float


class _Source(msgspec.Struct):
    topic: str
    partition: int
    offset: int


class _Tagged(msgspec.Struct):
    spans: list[_Span]
    source: _Source | None = None


class _Rejected(msgspec.Struct):
    id: str | None
    reason: str
    detail: str
    source: _Source


@contextmanager
def observing(
    cluster: Cluster, group: str | None = None, trainer_group: str | None = None
) -> Iterator[Traffic]:
    observer, stopping = Observer(cluster, group, trainer_group), threading.Event()
    thread = threading.Thread(target=observer.run, args=[stopping], name="observer", daemon=True)
    thread.start()
    try:
        yield observer.traffic
    finally:
        stopping.set()
        thread.join()


class Observer:
    def __init__(self, cluster: Cluster, group: str | None, trainer_group: str | None) -> None:
        self.traffic = Traffic()
        self._cluster, self._group = cluster, group or f"{cluster.prefix}workers"
        self._trainer_group = trainer_group or f"{cluster.prefix}trainers"
        self._committed: Offsets = {}
        self._outputs: list[tuple[Any, _Tagged]] = []

    def run(self, stopping: threading.Event) -> None:
        measures = [*map(self._retried, (self.tagged, self.lag, self.latency, self.rejected, self.trainers))]
        while not stopping.is_set():
            for measure in measures:
                if not stopping.is_set():
                    next(measure)
            self.traffic.close_interval()
            stopping.wait(INTERVAL_SECONDS)
        for measure in measures:
            measure.close()

    def tagged(self) -> Steps:
        with self._consumer("tagged", "READ") as (consumer, ends):
            before = ends()
            while True:
                self._outputs = []
                latest = ends()
                self.traffic.count(documents=_growth(before, latest))
                self._outputs, before = _decoded(_read(consumer, before, latest, TAIL), _Tagged), latest
                found = (output.spans for _, output in self._outputs if output.spans)
                self.traffic.sample(confidences=[fmean(s.confidence for s in spans) for spans in found])
                yield

    def lag(self) -> Steps:
        with (
            self._consumer("documents", "DESCRIBE") as (consumer, ends),
            connect(self._cluster, KafkaAdminClient) as admin,
        ):
            while True:
                try:
                    [offsets] = admin.list_group_offsets(self._group).values()
                except GroupAuthorizationFailedError:
                    raise InputError(f"This user lacks the DESCRIBE right on group {self._group}.") from None
                latest = ends()
                first = consumer.beginning_offsets(list(latest), TIMEOUT_MS)
                self._committed = {
                    each: max(first[each], offsets[each].offset if each in offsets else 0) for each in latest
                }
                self.traffic.lagging(_growth(self._committed, latest))
                yield

    def latency(self) -> Steps:
        """Each output names its input, however long that has waited."""
        commits = deque[Offsets]([{}], maxlen=3)
        with self._consumer("documents", "READ") as (consumer, ends):
            while True:
                commits.append(self._committed)
                latest, made = ends(), dict[tuple[TopicPartition, int], int]()
                for record, output in self._outputs:
                    if source := output.source:
                        at = TopicPartition(source.topic, source.partition)
                        # An input that was committed two looks ago is being replayed, and has not waited.
                        if commits[0].get(at, 0) <= source.offset < latest.get(at, 0):
                            made[at, source.offset] = record.timestamp
                until = {at: offset + 1 for at, offset in sorted(made)}
                for record in _read(consumer, {}, until, 2 * TAIL) if until else ():
                    done = made.get((TopicPartition(record.topic, record.partition), record.offset), -1)
                    if 0 <= record.timestamp <= done:
                        self.traffic.sample(latencies=[(done - record.timestamp) / 1000])
                yield

    def rejected(self) -> Steps:
        with self._consumer("rejected", "READ") as (consumer, ends):
            before: Offsets = {}
            while True:
                latest = ends()
                self.traffic.count(rejections=_growth(before, latest))
                for record, why in _decoded(_read(consumer, before, latest, REJECTIONS), _Rejected):
                    source = f"{why.source.topic}:{why.source.partition}:{why.source.offset}"
                    self.traffic.rejected(record.timestamp, why.id, why.reason, why.detail, source)
                before = latest
                yield

    def trainers(self) -> Steps:
        with connect(self._cluster, KafkaAdminClient) as admin:
            try:
                while True:
                    self.traffic.trainers = groups.members(admin, self._trainer_group)
                    metrics.TRAINERS.labels(self._trainer_group).set(self.traffic.trainers)
                    yield
            finally:
                self.traffic.trainers = None
                metrics.TRAINERS.clear()

    def _retried(self, measure: Callable[[], Steps]) -> Steps:
        name, problems, delay = measure.__name__, self.traffic.problems, 0
        while True:
            steps = measure()
            try:
                for _ in steps:
                    problems.pop(name, None)
                    yield
            except Exception as error:  # whatever failed, the other measures go on
                if name not in problems:
                    log.info("The overview lacks a measure", extra={"measure": name, "cause": str(error)})
                problems[name] = str(error)
            finally:
                steps.close()
            delay = min(2 * delay or 1, RETRY_SECONDS)  # a new broker may need only a moment
            retry_at = time.monotonic() + delay
            while time.monotonic() < retry_at:
                yield

    @contextmanager
    def _consumer(self, role: str, right: str) -> Iterator[tuple[KafkaConsumer, Callable[[], Offsets]]]:
        """With a function that gives the end of each of the topic's partitions."""
        topics.require(self._cluster, {role: right})
        name = self._cluster.topic(role)
        with connect(self._cluster, KafkaConsumer, **_READING) as consumer:

            def ends() -> Offsets:
                partitions = [TopicPartition(name, number) for number in consumer.partitions_for_topic(name)]
                return dict(consumer.end_offsets(partitions, TIMEOUT_MS))

            yield consumer, ends


def _growth(before: Offsets, after: Offsets) -> int:
    return sum(max(0, end - before.get(partition, end)) for partition, end in after.items())


def _read(consumer: KafkaConsumer, starts: Offsets, ends: Offsets, most: int) -> list[Any]:
    """The last `most` records between the offsets, of a few partitions, oldest first."""
    grown = [partition for partition, end in ends.items() if end > starts.get(partition, 0)]
    unread, records = random.sample(grown, min(len(grown), PARTITIONS)), []
    consumer.assign(unread)
    for partition in unread:
        consumer.seek(partition, max(starts.get(partition, 0), ends[partition] - most))
    deadline = time.monotonic() + READ_SECONDS
    while unread and time.monotonic() < deadline:
        for partition, page in consumer.poll(timeout_ms=100).items():
            records += [record for record in page if record.offset < ends[partition]]
        unread = [each for each in unread if (consumer.position(each, TIMEOUT_MS) or 0) < ends[each]]
        consumer.pause(*consumer.assignment().difference(unread))
    consumer.unsubscribe()
    return sorted(records, key=lambda record: record.timestamp)


def _decoded(records: list[Any], shape: Any) -> list[tuple[Any, Any]]:
    """Leaves out whatever else was written to the topic."""
    decoded = []
    for record in records:
        with suppress(ValueError, RecursionError):
            decoded.append((record, msgspec.json.decode(record.value or b"", type=shape)))
    return decoded
