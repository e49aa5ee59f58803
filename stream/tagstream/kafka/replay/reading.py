"""Reads stretches of partitions. It joins no group and commits nothing."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from tagengine.formats.messages import Source
from tagstream.kafka.driver import BATCH_BYTES, BATCH_RECORDS, WAIT_MS

PATIENCE_SECONDS = 60


class Stretch(msgspec.Struct):
    topic: str
    partition: int
    start: int
    end: int

    @property
    def place(self) -> TopicPartition:
        return TopicPartition(self.topic, self.partition)

    @property
    def length(self) -> int:
        return max(0, self.end - self.start)


class Page(NamedTuple):
    records: list[ConsumerRecord]
    end: int
    """Where to go on. Transactions and compaction leave gaps."""
    expired: int
    """Offsets that retention took before they were read."""


def source_of(record: ConsumerRecord) -> Source:
    return Source(record.topic, record.partition, record.offset)


@dataclass
class Reader:
    consumer: AIOKafkaConsumer
    is_heavy: Callable[[bytes | None], bool] = lambda _: False
    """Such a record ends its page."""

    async def whole(self, topic: str) -> list[Stretch]:
        """What each partition holds now."""
        self.consumer.assign([TopicPartition(topic, 0)])  # so that the client keeps this topic's metadata
        async with asyncio.timeout(PATIENCE_SECONDS):
            await self.consumer.end_offsets([TopicPartition(topic, 0)])
            places = [TopicPartition(topic, n) for n in sorted(self.consumer.partitions_for_topic(topic))]
            starts = await self.consumer.beginning_offsets(places)
            ends = await self.consumer.end_offsets(places)
        return [Stretch(topic, place.partition, starts[place], ends[place]) for place in places]

    async def first_since(self, stretches: Iterable[Stretch], time: int) -> list[tuple[int, int | None]]:
        """For each, the offset and the time of the first record that is no older; or its end, and None."""
        ends = {each.place: each.end for each in stretches}
        async with asyncio.timeout(PATIENCE_SECONDS):
            found = await self.consumer.offsets_for_times(dict.fromkeys(ends, max(0, time)))
        return [found[place] or (end, None) for place, end in ends.items()]

    async def since(self, topic: str, time: int) -> list[Stretch]:
        """Records in them may still be older, since senders' clocks differ."""
        whole = await self.whole(topic)
        firsts = zip(whole, await self.first_since(whole, time), strict=True)
        return [Stretch(topic, each.partition, start, each.end) for each, (start, _) in firsts]

    async def pages(self, stretch: Stretch, most: int = BATCH_RECORDS) -> AsyncIterator[Page]:
        start = stretch.start
        while start < stretch.end:
            yield (page := await self.page(stretch.place, start, stretch.end, most))
            start = page.end

    async def named(self, whole: Stretch, offsets: Iterable[int]) -> AsyncIterator[list[ConsumerRecord]]:
        """Those of them that are still there, a page at a time."""
        wanted = {offset for offset in offsets if whole.start <= offset < whole.end}
        while wanted:
            page = await self.page(whole.place, min(wanted), max(wanted) + 1)
            yield [record for record in page.records if record.offset in wanted]
            wanted = {offset for offset in wanted if offset >= page.end}

    async def page(self, place: TopicPartition, start: int, end: int, most: int = BATCH_RECORDS) -> Page:
        consumer, records, size, position = self.consumer, list[ConsumerRecord](), 0, start
        async with asyncio.timeout(PATIENCE_SECONDS):
            if consumer.assignment() != {place}:
                consumer.assign([place])
                consumer.seek(place, start)
            elif not 0 <= start - await consumer.position(place) <= BATCH_RECORDS:
                consumer.seek(place, start)  # which drops what was fetched
            while position < end and len(records) < most and size < BATCH_BYTES:
                # One at a time, since a compressed record shows its size only once unpacked.
                for record in (await consumer.getmany(timeout_ms=WAIT_MS, max_records=1)).get(place, ()):
                    if start <= record.offset < end:
                        records.append(record)
                        size += BATCH_BYTES if self.is_heavy(record.value) else len(record.value or b"")
                position = await consumer.position(place)
            has_gap = not records or records[0].offset > start
            first = (await consumer.beginning_offsets([place]))[place] if has_gap else start
        return Page(records, min(position, end), max(0, min(first, end) - start))
