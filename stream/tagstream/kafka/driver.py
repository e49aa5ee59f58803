"""Faust's Kafka driver, changed to carry batches. It relies on private parts of Faust and aiokafka.

Faust spends several asyncio tasks on each message, and bounds its buffers by counting messages. So one
message here holds a run of records from one partition, of bounded size, at the offset of the last of them.
"""

from __future__ import annotations

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import faust
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord
from faust.transport.drivers import aiokafka as stock
from faust.types import TP
from faust.types.tuples import ConsumerMessage

from tagstream.kafka import unpacking
from tagstream.kafka.connection import client_options
from tagstream.runtime.settings import Cluster

BATCH_RECORDS = 512
BATCH_BYTES = 2**18
# Compressed records show their size only once unpacked, so they are taken a few at a time.
UNPACK_RECORDS = 4
WAIT_MS = 100

# Faust's classes log under the module of their subclass, and are as talkative here as at home.
logging.getLogger(__name__).setLevel(logging.WARNING)


@dataclass(slots=True, repr=False)  # no repr: Faust logs the messages that it waits for
class Batch:
    records: list[ConsumerRecord]
    unhandled: list[ConsumerRecord]
    """What to process before this batch is finished. The batches of a small fetch share one list."""


def _size(record: ConsumerRecord) -> int:
    return int(record.serialized_key_size + record.serialized_value_size)


def _batches(records: list[ConsumerRecord]) -> Iterator[Batch]:
    """A large record ends its batch, so that several together cannot look like a stall."""
    start = size = 0
    for end, record in enumerate(records, 1):
        size += _size(record)
        if size >= BATCH_BYTES or end == len(records):
            yield Batch(records[start:end], records[start:end])
            start, size = end, 0


class ConsumerThread(stock.AIOKafkaConsumerThread):
    app: App

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            **client_options(self.app.cluster),
            group_id=self.app.conf.id,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            session_timeout_ms=6000,
            heartbeat_interval_ms=1000,
            rebalance_timeout_ms=15_000,
            # A worker with no partitions never polls, and would leave its group for good.
            max_poll_interval_ms=2**31 - 1,
            # A wait on idle partitions holds up the next fetch from the busy ones.
            fetch_max_wait_ms=WAIT_MS,
        )

    async def _fetch_records(self, consumer: AIOKafkaConsumer, *_: Any, **__: Any) -> Any:
        fetched: defaultdict[TP, list[ConsumerRecord]] = defaultdict(list)
        count = size = 0
        while self.consumer.flow_active and count < BATCH_RECORDS and size < BATCH_BYTES:
            more = await consumer.getmany(timeout_ms=0 if count else WAIT_MS, max_records=UNPACK_RECORDS)
            if not more:
                break
            for partition, records in more.items():
                fetched[partition] += records
                count += len(records)
                size += sum(map(_size, records))
        if count < BATCH_RECORDS and size < BATCH_BYTES:
            # With no backlog, latency counts: each partition must not pay a round trip of its own.
            together = [record for records in fetched.values() for record in records]
            return {partition: [Batch(records, together)] for partition, records in fetched.items()}
        return {partition: list(_batches(records)) for partition, records in fetched.items()}

    async def on_thread_stop(self) -> None:
        # With the broker away, aiokafka cancels a fetch that waits to retry, and trips over that itself.
        with suppress(asyncio.CancelledError):
            await super().on_thread_stop()

    async def seek_to_committed(self) -> Mapping[TP, int]:
        # Faust drops what it fetched during a rebalance, and rewinds only partitions that have a commit.
        committed: Mapping[TP, int] = await super().seek_to_committed()
        if fresh := [partition for partition, offset in committed.items() if not offset]:
            await self.seek_to_beginning(*fresh)
        return committed

    async def measure_lag(self) -> dict[TP, int | None]:
        consumer = self._ensure_consumer()
        consumer._coordinator.check_errors()  # such as a missing right on the group, which Faust ignores
        lag = {}
        for partition in consumer.assignment():
            state = consumer._subscription.subscription.assignment.state_value(partition)
            known = state.lso is not None and state.has_valid_position
            lag[partition] = max(0, state.lso - state.position) if known else None
        return lag

    def verify_event_path(self, now: float, tp: TP) -> None:
        """The watchdog looks for stalls instead."""


class Consumer(stock.Consumer):
    """Commits what `finish` was told, rather than runs of consecutive acknowledgements.

    Batches finish in order, so gaps in offsets (transactions, compaction) need no bookkeeping.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._finished: dict[TP, int] = {}

    def finish(self, event: faust.EventT) -> None:
        self._finished[event.message.tp] = event.message.offset + 1
        event.ack()

    async def lag(self) -> dict[TP, int | None]:
        """Records left to fetch in each assigned partition; None until its first fetch."""
        lag: dict[TP, int | None] = await self._thread.call_thread(self._thread.measure_lag)
        return lag

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        # Faust holds the flow until it has rewound, but only if this worker had partitions before.
        self.stop_flow()
        await super().on_partitions_assigned(assigned, generation_id)

    def _new_consumer_thread(self) -> ConsumerThread:
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    def _to_message(self, tp: TP, batch: Batch) -> ConsumerMessage:
        last = batch.records[-1]
        return ConsumerMessage(
            *(last.topic, last.partition, last.offset, last.timestamp / 1000, last.timestamp_type),
            headers=None,
            key=None,
            value=batch,
            checksum=None,
            serialized_key_size=0,
            serialized_value_size=len(batch.records),
            tp=tp,
            generation_id=self.app.consumer_generation_id,
        )

    def _filter_tps_with_pending_acks(self, topics: Any = None) -> Iterator[TP]:
        self._acked.clear()
        self._acked_index.clear()
        return iter(self._finished)

    def _new_offset(self, tp: TP) -> int | None:
        return self._finished.pop(tp, None)

    async def _add_gap(self, tp: TP, offset_from: int, offset_to: int) -> None:
        pass


class Producer(stock.Producer):
    app: App

    def _settings_auth(self) -> Mapping[str, Any]:
        return client_options(self.app.cluster)

    @property
    def client(self) -> AIOKafkaProducer:
        return self._ensure_producer()


class Transport(stock.Transport):
    Consumer = Consumer
    Producer = Producer


class BatchSchema(faust.Schema):
    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class App(faust.App):
    def __init__(self, cluster: Cluster, group: str, **settings: Any) -> None:
        unpacking.install()
        self.cluster = cluster
        super().__init__(group, **settings)

    def _new_transport(self) -> Transport:
        return Transport(self.conf.broker, self)

    def _create_directories(self) -> None:
        """There are no tables, so nothing is kept on disk."""
