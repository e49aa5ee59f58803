"""Faust's Kafka driver, changed to carry batches. No other file uses Faust's or aiokafka's private parts.

Faust spends several asyncio tasks on each message, and bounds its buffers by counting messages. So one
message here holds a run of records from one partition, of bounded size, at the offset of the last of them.
"""

from __future__ import annotations

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import cramjam
import faust
import numpy as np
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord
from aiokafka.codec import snappy_decode
from aiokafka.consumer import fetcher
from aiokafka.errors import KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError
from aiokafka.record.default_records import DefaultRecordBatch, _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy
from faust.transport.drivers import aiokafka as stock
from faust.types import TP
from faust.types.tuples import ConsumerMessage

from tagstream.kafka import offsets
from tagstream.kafka.connection import client_options
from tagstream.runtime.settings import Cluster

BATCH_RECORDS = 1024
BATCH_BYTES = 2**18
# Compressed records show their size only once unpacked, so they are taken a few at a time.
UNPACK_RECORDS = 4
WAIT_MS = 100
MAX_BATCH_BYTES = 64 * 2**20

_HEADER_BYTES = _DefaultRecordBatchPy.HEADER_STRUCT.size
_MAGIC_AT, _CODEC_AT, _CODEC_BITS = 16, 22, 0b111
_SNAPPY = 2
_STREAMED = {1: cramjam.gzip, 3: cramjam.lz4, 4: cramjam.zstd}


class _Unread(bytes):
    pass


UNREAD = _Unread()
"""The value of each record in a batch over the limit. Only its identity tells it from an empty value."""


# Faust's classes log under the module of their subclass, and are as talkative here as at home.
logging.getLogger(__name__).setLevel(logging.WARNING)


@dataclass(slots=True, repr=False)  # no repr: Faust logs the messages that it waits for
class Batch:
    records: list[ConsumerRecord]
    unhandled: list[ConsumerRecord]
    """What to process before this batch is finished. The batches of a small fetch share one list."""


def _batches(records: list[ConsumerRecord], sizes: list[int]) -> Iterator[Batch]:
    """A large record ends its batch, so that several together cannot look like a stall."""
    start = size = 0
    for end, more in enumerate(sizes, 1):
        size += more
        if size >= BATCH_BYTES or end == len(records):
            yield Batch(records[start:end], records[start:end])
            start, size = end, 0


class _StampingConsumer(AIOKafkaConsumer):
    topic_ids: Mapping[str, str]

    async def commit(self, commits: Mapping[TP, Any]) -> None:
        await super().commit(offsets.stamped(commits, self.topic_ids))


class ConsumerThread(stock.AIOKafkaConsumerThread):
    app: App

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        consumer = _StampingConsumer(
            **client_options(self.app.cluster),
            group_id=self.app.conf.id,
            enable_auto_commit=False,
            auto_offset_reset="none",  # or records would go missing in silence
            isolation_level="read_committed",
            session_timeout_ms=6000,
            heartbeat_interval_ms=1000,
            rebalance_timeout_ms=15_000,
            # A worker with no partitions never polls, and would leave its group for good.
            max_poll_interval_ms=2**31 - 1,
            # A wait on idle partitions holds up the next fetch from the busy ones.
            fetch_max_wait_ms=WAIT_MS,
        )
        consumer.topic_ids = self.app.topic_ids
        return consumer

    async def _fetch_records(self, consumer: AIOKafkaConsumer, *_: Any, **__: Any) -> Any:
        fetched: defaultdict[TP, list[ConsumerRecord]] = defaultdict(list)
        sizes: defaultdict[TP, list[int]] = defaultdict(list)
        count = size = 0
        # Whichever has waited longest goes first, so a backlog of files holds up no other partition.
        waiting = sorted(consumer.assignment(), key=lambda partition: self.app.served_at.get(partition, 0))
        while self.consumer.flow_active and count < BATCH_RECORDS and size < BATCH_BYTES:
            if waiting:
                most = UNPACK_RECORDS if waiting[0] in fetched else 1  # one file is a whole turn
                more = await self._get(consumer, waiting[0], max_records=most)
                waiting = waiting if more else waiting[1:]
            elif not (more := await self._get(consumer, timeout_ms=0 if count else WAIT_MS, max_records=1)):
                break
            else:
                waiting = list(more)
            for partition, records in more.items():
                fetched[partition] += records
                count += len(records)
                sizes[partition] += (added := list(map(self.app.size_of, records)))
                size += sum(added)
        self.app.served_at.update(dict.fromkeys(fetched, time.monotonic()))
        if count < BATCH_RECORDS and size < BATCH_BYTES:
            # With no backlog, latency counts: each partition must not pay a round trip of its own.
            together = [record for records in fetched.values() for record in records]
            return {partition: [Batch(records, together)] for partition, records in fetched.items()}
        return {
            partition: list(_batches(records, sizes[partition])) for partition, records in fetched.items()
        }

    async def _get(self, consumer: AIOKafkaConsumer, *partitions: TP, **limits: int) -> Any:
        try:
            return await consumer.getmany(*partitions, **limits)
        except NoOffsetForPartitionError:  # it has yet to be rewound
            pass
        except OffsetOutOfRangeError as error:
            if self.consumer.flow_active:
                with suppress(KafkaError):  # the next fetch raises it again
                    await offsets.go_to_first(consumer, *error.args[0].popitem())
        return {}

    async def on_thread_stop(self) -> None:
        # With the broker away, aiokafka cancels a fetch that waits to retry, and trips over that itself.
        with suppress(asyncio.CancelledError):
            await super().on_thread_stop()

    async def seek_to_committed(self) -> Mapping[TP, int]:
        # Faust drops what it fetched during a rebalance, and would rewind only partitions that have a commit.
        starts: Mapping[TP, int] = await self.call_thread(self._rewind)
        return starts

    async def _rewind(self) -> Mapping[TP, int]:
        consumer = self._ensure_consumer()
        partitions = consumer.assignment()
        commits = await consumer._coordinator.fetch_committed_offsets(partitions)
        starts = {
            partition: offsets.start(partition, commits.get(partition), self.app.topic_ids)
            for partition in partitions & consumer.assignment()
        }
        for partition, start in starts.items():
            consumer.seek(partition, start)
        return starts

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
    def __init__(
        self,
        cluster: Cluster,
        group: str,
        topic_ids: Mapping[str, str],
        is_heavy: Callable[[bytes], bool],
        **settings: Any,
    ) -> None:
        read_safely()
        self.cluster, self.topic_ids, self._is_heavy = cluster, topic_ids, is_heavy
        self.served_at: dict[TP, float] = {}
        super().__init__(group, **settings)

    def size_of(self, record: ConsumerRecord) -> int:
        """One that brings more work than its bytes suggest counts as a whole batch."""
        size = int(record.serialized_key_size + record.serialized_value_size)
        return BATCH_BYTES if size < BATCH_BYTES and self._is_heavy(record.value or b"") else size

    def is_assigned(self) -> bool:
        """Whether the group has settled, and this worker has rewound its partitions."""
        return not self.rebalancing and self.tables.recovery.completed.is_set()

    async def reaches_broker(self) -> bool:
        return bool(await self.producer.client.client.force_metadata_update())

    def _new_transport(self) -> Transport:
        return Transport(self.conf.broker, self)

    def _create_directories(self) -> None:
        """There are no tables, so nothing is kept on disk."""


def read_safely() -> None:
    """For every aiokafka consumer in this process."""
    fetcher.MemoryRecords = _SafeRecords


class _SafeRecords(_MemoryRecordsPy):
    """Reads two kinds of batch that brokers accept, and on which aiokafka would block a partition.

    One unpacks to more than a process can hold. The other has a header name that is not UTF-8; here it gets
    U+FFFD, as in Java clients.
    """

    def next_batch(self) -> Any:
        packed = self._next_slice
        batch = super().next_batch()
        return _SafeBatch(batch, packed) if packed[_MAGIC_AT] >= 2 else batch  # the format since Kafka 0.11


class _Placeholder(NamedTuple):
    offset: int
    timestamp: int
    timestamp_type: int
    key: None = None
    value: bytes = UNREAD
    checksum: None = None
    headers: tuple[()] = ()


class _SafeBatch:
    def __init__(self, compiled: Any, packed: memoryview) -> None:
        self._compiled = compiled
        self._packed = packed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._compiled, name)

    def __next__(self) -> Any:
        return next(self._compiled)

    def __iter__(self) -> Iterator[Any]:
        if (unpacked := _unpacked(self._packed)) is None:
            for offset in range(self.base_offset, self.next_offset):
                yield _Placeholder(offset, self.max_timestamp, self.timestamp_type)
            return
        try:
            yield from DefaultRecordBatch(unpacked)
        except UnicodeDecodeError:
            # Start over with the plain Python reader; the fetcher skips the offsets that it has had.
            plain = _DefaultRecordBatchPy(unpacked)
            plain._buffer = _LenientBytes(plain._buffer)
            yield from plain


def _unpacked(batch: memoryview) -> memoryview | bytes | None:
    """The same batch without compression, or None if that is over the limit."""
    if not (codec := batch[_CODEC_AT] & _CODEC_BITS):
        return batch
    header, payload = bytearray(batch[:_HEADER_BYTES]), bytes(batch[_HEADER_BYTES:])
    header[_CODEC_AT] &= ~_CODEC_BITS
    if codec == _SNAPPY:  # which cannot expand more than 22 times
        records = snappy_decode(payload)
    else:
        room = np.empty(MAX_BATCH_BYTES, np.uint8)  # only the pages that are written take memory
        try:
            records = room[: _STREAMED[codec].decompress_into(payload, room)].data
        except cramjam.DecompressionError:  # the broker has checked that it is well formed
            return None
    return b"".join([header, records]) if len(records) <= MAX_BATCH_BYTES else None


class _LenientBytes(bytearray):
    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return _LenientBytes(part) if isinstance(index, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
