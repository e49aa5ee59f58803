"""The loop's logs as Kafka topics."""

from __future__ import annotations

import math
import random
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar, get_args

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import MessageSizeTooLargeError, RecordListTooLargeError

from tagengine.core.errors import OutageError
from tagstream.kafka import topics
from tagstream.kafka.connection import connect, translating_errors
from tagstream.kafka.transfer import CONSUMER_OPTIONS, PRODUCER_OPTIONS
from tagstream.learning.store import Log, Record
from tagstream.runtime.settings import Cluster, TooLarge

TIMEOUT_MS = 20_000  # long enough for a broker to restart
RETRY_SECONDS = 0.2
TIDY_SECONDS = 5

Result = TypeVar("Result")

_COMPACTED: tuple[Log, ...] = ("examples", "models", "review")
# An idempotent producer is spent after one refusal, and a record written twice changes no fold.
_WRITING = PRODUCER_OPTIONS | {
    "enable_idempotence": False,
    "acks": -1,
    "max_block_ms": TIMEOUT_MS,
    "max_in_flight_requests_per_connection": 1,
    "max_request_size": 2**25,
}
# Only records that are known to be there are fetched, so a fetch has nothing to wait for.
READING = CONSUMER_OPTIONS | {"auto_offset_reset": "earliest", "fetch_max_wait_ms": 0}


class KafkaStore:
    """Connects to a topic when it is first used, so a process needs only the rights that it exercises."""

    relays_feedback = True

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._clients: dict[str, tuple[Any, ExitStack]] = {}
        self._granted: set[tuple[Log, str]] = set()
        self._locks = {name: threading.Lock() for name in ("producer", *get_args(Log))}
        self._tidied_at = -math.inf

    def append(self, log: Log, records: Mapping[str, bytes | None]) -> int:
        self._require(log, "WRITE")
        topic = self.cluster.topic(log)
        with translating_errors(self.cluster):
            with self._locks["producer"]:
                producer = self._client("producer", KafkaProducer, _WRITING)
            # One partition for all, so that corrections that were sent together keep their order.
            partition = 0 if topics.TOPICS[log].ordered else random.choice([*producer.partitions_for(topic)])
            try:
                sent = [
                    producer.send(topic, value, key.encode(), partition=partition)
                    for key, value in records.items()
                ]
                return int(min((delivery.get().offset for delivery in sent), default=0))
            except (MessageSizeTooLargeError, RecordListTooLargeError):
                raise TooLarge(f"A record is over the max.message.bytes of topic {topic}.") from None

    def read(self, log: Log, start: int = 0) -> Iterator[Record]:
        """With nothing new, this costs one request for the end offset."""
        self._require(log, "READ")
        partition = TopicPartition(self.cluster.topic(log), 0)
        wait_ms = int(1000 * self.cluster.request_timeout)
        end = self._consuming(log, lambda consumer: consumer.end_offsets([partition], wait_ms)[partition])
        while start < end:
            page, start = self._consuming(
                log, partial(read_page, partition=partition, start=start, wait_ms=2 * wait_ms)
            )
            yield from page

    def tidy(self) -> bool:
        """Kafka compacts only closed segments, and only a write closes one that has passed its age."""
        if time.monotonic() >= self._tidied_at + TIDY_SECONDS:
            self._tidied_at = time.monotonic()
            for log in _COMPACTED:
                self.append(log, {"tidy": None})
        return True

    def close(self) -> None:
        """Always call it: a client left to the interpreter's exit can wait for ever on its own thread."""
        with ExitStack() as held:
            for lock in self._locks.values():
                held.enter_context(lock)
            for name in list(self._clients):
                self._discard(name)

    def _require(self, log: Log, right: str) -> None:
        if (log, right) not in self._granted:
            topics.require(self.cluster, {log: right})
            self._granted.add((log, right))

    def _consuming(self, log: Log, step: Callable[[KafkaConsumer], Result]) -> Result:
        """Tries again with a new client: the old one may keep asking a silent broker who has replaced it."""
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        with self._locks[log]:
            while True:
                try:
                    with translating_errors(self.cluster):
                        consumer = self._client(log, KafkaConsumer, READING)
                        if not consumer.assignment():
                            consumer.assign([TopicPartition(self.cluster.topic(log), 0)])
                        return step(consumer)
                except OutageError:
                    self._discard(log)
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(RETRY_SECONDS)

    def _client(self, name: str, kind: Any, options: Mapping[str, Any]) -> Any:
        if name not in self._clients:
            closing = ExitStack()
            self._clients[name] = closing.enter_context(connect(self.cluster, kind, **options)), closing
        return self._clients[name][0]

    def _discard(self, name: str) -> None:
        if name in self._clients:
            self._clients.pop(name)[1].close()


def read_page(
    consumer: KafkaConsumer, partition: TopicPartition, start: int, wait_ms: int = TIMEOUT_MS
) -> tuple[list[Record], int]:
    """Some records from `start`, and where to go on. Compaction and retention leave gaps."""
    consumer.seek(partition, start)
    deadline = time.monotonic() + wait_ms / 1000
    while time.monotonic() < deadline:
        records = consumer.poll(timeout_ms=50, max_records=10_000).get(partition, [])
        if (position := consumer.position(partition, wait_ms) or 0) > start:
            page = [Record(r.offset, (r.key or b"").decode(errors="replace"), r.value) for r in records]
            return page, position
    raise OutageError(f"Topic {partition.topic} gave no records for {wait_ms // 1000} s.")
