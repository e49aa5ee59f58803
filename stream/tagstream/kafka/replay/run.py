"""Goes through a topic a page at a time: chooses records, keeps to the rate, reports and saves its place."""

from __future__ import annotations

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord
from aiokafka.errors import KafkaError

from tagengine.core.errors import InputError, OutageError
from tagengine.formats.messages import Source
from tagstream.kafka import identity, rights, topics
from tagstream.kafka.connection import client_options
from tagstream.kafka.driver import BATCH_RECORDS, UNREAD, WAIT_MS, read_safely
from tagstream.kafka.replay.changes import Results
from tagstream.kafka.replay.checkpoint import Checkpoint
from tagstream.kafka.replay.reading import PATIENCE_SECONDS, Reader, Stretch, source_of
from tagstream.kafka.replay.retrying import Fate, Retrier
from tagstream.learning.store import digest
from tagstream.runtime.messages import Reason, Rejection

CLOCK_SKEW_MS = topics.HOUR_MS
"""Kafka takes a record whose time is so far ahead, so its result may be older than it by as much."""
REJECTIONS_PER_PAGE = 32
"""Few, since each may stand for a file, and a replay stops only between pages."""
READING = {"auto_offset_reset": "earliest", "isolation_level": "read_committed", "fetch_max_wait_ms": WAIT_MS}


class Selection(NamedTuple):
    rejected: bool
    reasons: tuple[str, ...]
    task: str | None
    since: int | None
    until: int | None
    changed: bool

    def covers(self, record: ConsumerRecord) -> bool:
        return bool(
            (self.since is None or self.since <= record.timestamp)
            and (self.until is None or record.timestamp <= self.until)
        )


class Report(Protocol):
    def begins_later(self, topic: str, partition: int | None, time: int | None) -> None: ...
    def resuming(self, checkpoint: Checkpoint) -> None: ...
    def comparing(self, done: int, total: int) -> None: ...
    def progress(self, checkpoint: Checkpoint) -> None: ...
    def failed(self, source: Source, fate: Fate, reason: str) -> None: ...


class _Rejected(msgspec.Struct):
    reason: str
    source: Source
    size: int
    input: str | None
    truncated: bool

    def is_of(self, record: ConsumerRecord) -> bool:
        """A topic that was created again has other records at the same offsets."""
        value = record.value or b""
        is_same = self.truncated or (self.input or "") == value.decode(errors="backslashreplace")
        return self.size == len(value) and is_same


@dataclass
class Replay:
    selection: Selection
    retrier: Retrier
    report: Report
    path: Path | None
    """Of the checkpoint. None in a dry run, which writes nothing."""
    rate: float | None = None
    stopping: asyncio.Event = field(default_factory=asyncio.Event)

    def __post_init__(self) -> None:
        self._cluster = self.retrier.tagger.cluster
        self._topic = self._cluster.topic("rejected" if self.selection.rejected else "documents")
        self._counts = Counter[str]()
        self._tried: set[Source] = set()
        self._due = 0.0

    async def run(self) -> Checkpoint:
        """Until all is done or `stopping` is set. What came after it began is left to the workers."""
        read_safely()
        failed = f"Kafka at {','.join(self._cluster.brokers)}"
        try:
            async with AsyncExitStack() as stack:
                return await self._run(stack)
        except TimeoutError:
            raise OutageError(f"{failed} gave no answer for {PATIENCE_SECONDS} s.") from None
        except KafkaError as error:
            raise OutageError(f"{failed} failed: {error}") from None

    async def _run(self, stack: AsyncExitStack) -> Checkpoint:
        async def reader() -> Reader:
            consumer = AIOKafkaConsumer(**client_options(self._cluster), **READING)
            return Reader(await stack.enter_async_context(consumer), self.retrier.tagger.is_heavy)

        listed, other = await reader(), await reader()
        checkpoint = await self._checkpoint(listed)
        self.retrier.releases.update(checkpoint.releases)
        checkpoint.releases = self.retrier.releases
        if self.path:
            checkpoint.save(self.path)
            producer = AIOKafkaProducer(**client_options(self._cluster), acks=-1, max_batch_size=2**19)
            self.retrier.producer = await stack.enter_async_context(producer)
        if self.selection.changed:
            self.retrier.known = stack.enter_context(closing(Results()))
            await self._read_results(Reader(other.consumer), self.retrier.known)
        # With a limit, pages are small, so that the load is even.
        most = REJECTIONS_PER_PAGE if self.selection.rejected else BATCH_RECORDS
        most = int(min(most, 1 + self.rate / 5)) if self.rate else most
        for stretch in checkpoint.left:
            async for page in listed.pages(stretch, most):
                await self._keep_to_rate()
                if self.stopping.is_set():
                    return checkpoint
                self._counts = Counter({Fate.EXPIRED.value: page.expired})
                chosen = [record for record in page.records if self.selection.covers(record)]
                await (self._rejections(chosen, other) if self.selection.rejected else self._tag(chosen))
                self._counts[Fate.SKIPPED.value] += len(page.records) + page.expired - self._counts.total()
                stretch.start = page.end
                checkpoint.add(self._counts)
                if self.path:
                    checkpoint.save(self.path)
                self.report.progress(checkpoint)
        if self.path:
            self.path.unlink(missing_ok=True)
        return checkpoint

    async def _checkpoint(self, reader: Reader) -> Checkpoint:
        tagger, whole = self.retrier.tagger, await reader.whole(self._topic)
        paths = {name: value for name, value in vars(tagger.fields).items() if name != "uris"}
        names = self._topic, self._cluster.topic("tagged")
        job = digest(names, self.selection, tagger.default_task, tagger.formats, paths)
        topic_id = await asyncio.to_thread(self._topic_id)
        if self.path and (saved := Checkpoint.load(self.path, job)):
            if saved.topic_id != topic_id:
                raise InputError(
                    f"Topic {self._topic} is not the one that {self.path} is of. Delete the file."
                )
            self.report.resuming(saved)
            return saved
        if (since := self.selection.since) is not None:
            await self._check_beginning(reader, whole, since)
            whole = await reader.since(self._topic, since)
        return Checkpoint(job, topic_id, sum(each.length for each in whole), whole)

    def _topic_id(self) -> str | None:
        with identity.topic_ids(self._cluster, [self._topic]) as ids:
            return ids.first.get(self._topic)

    async def _check_beginning(self, reader: Reader, whole: list[Stretch], since: int) -> None:
        times = [time for _, time in await reader.first_since(whole, 0)]
        if (first := min(filter(None, times), default=None)) is None or since < first:
            self.report.begins_later(self._topic, None, first)
            return
        for stretch, began in zip(whole, times, strict=True):
            if stretch.start and (began is None or since < began):  # retention goes by partition
                self.report.begins_later(self._topic, stretch.partition, began)

    async def _read_results(self, reader: Reader, results: Results) -> None:
        stretches = await reader.since(
            self._cluster.topic("tagged"), (self.selection.since or 0) - CLOCK_SKEW_MS
        )
        done, total = 0, sum(each.length for each in stretches)
        for stretch in stretches:
            async for page in reader.pages(stretch):
                if self.stopping.is_set():
                    return
                results.add(record.value for record in page.records)
                self.report.comparing(done + page.end - stretch.start, total)
            done += stretch.length

    async def _keep_to_rate(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopping.wait(), max(0, self._due - time.monotonic()))
        self._due = time.monotonic()

    async def _rejections(self, records: Sequence[ConsumerRecord], reader: Reader) -> None:
        documents = self._cluster.topic("documents")
        inputs = documents, self._cluster.topic("feedback"), *self._cluster.other_feedback_topics
        wanted = defaultdict[str, dict[Source, _Rejected]](dict)
        for record in records:
            with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):  # someone else's record
                each = msgspec.json.decode(record.value or b"", type=_Rejected)
                is_chosen = each.source.topic in inputs and each.reason in (
                    self.selection.reasons or [each.reason]
                )
                if is_chosen and each.source not in self._tried:  # a crash may have repeated it
                    self._tried.add(each.source)
                    wanted[each.source.topic][each.source] = each
        for topic, left in wanted.items():
            if topic != documents:
                await asyncio.to_thread(topics.require, self._cluster, rights.REPLAY_CORRECTIONS.topics)
            for whole in await reader.whole(topic):
                offsets = [source.offset for source in left if source.partition == whole.partition]
                async for page in reader.named(whole, offsets):
                    found = [record for record in page if left[source_of(record)].is_of(record)]
                    await (self._tag(found) if topic == documents else self._accept(found))
                    for record in found:
                        del left[source_of(record)]
            for source, each in left.items():
                self._counts[Fate.EXPIRED.value] += 1
                self.report.failed(source, Fate.EXPIRED, each.reason)

    async def _tag(self, records: Sequence[ConsumerRecord]) -> None:
        task = self.selection.task
        chosen = [each for each in self._readable(records) if not task or self.retrier.task_of(each) == task]
        if chosen:
            self._note(chosen, await self.retrier.documents(chosen))

    async def _accept(self, records: Sequence[ConsumerRecord]) -> None:
        if chosen := self._readable(records):
            self._note(chosen, await self.retrier.corrections(chosen))

    def _readable(self, records: Sequence[ConsumerRecord]) -> list[ConsumerRecord]:
        unread = [record for record in records if record.value is UNREAD]
        self._note(unread, [Rejection(Reason.BATCH_TOO_LARGE, "")] * len(unread))
        return [record for record in records if record.value is not UNREAD]

    def _note(self, records: Sequence[ConsumerRecord], fates: Sequence[Fate | Rejection]) -> None:
        self._due += len(records) / self.rate if self.rate else 0
        for record, fate in zip(records, fates, strict=True):
            self._counts[(Fate.REJECTED if isinstance(fate, Rejection) else fate).value] += 1
            if isinstance(fate, Rejection):
                self.report.failed(source_of(record), Fate.REJECTED, fate.reason)
