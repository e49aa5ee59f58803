"""Takes source records through a worker's or the trainer's own code, and says what came of each."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum

from aiokafka import AIOKafkaProducer, ConsumerRecord

from tagengine.core.errors import ModelError
from tagengine.core.results import Result
from tagengine.formats.reading.files import is_file
from tagstream.kafka.replay.changes import Results
from tagstream.kafka.replay.reading import PATIENCE_SECONDS
from tagstream.kafka.trainer import FeedbackAgent
from tagstream.kafka.worker import Tagger
from tagstream.learning.corrections import text_id
from tagstream.learning.live import LiveModels, Serving
from tagstream.runtime.messages import Rejection, read_message
from tagstream.tagging.batch import Tagged, pipeline_of


class Fate(StrEnum):
    TAGGED = "tagged"
    ACCEPTED = "accepted"
    UNCHANGED = "unchanged"
    FORGOTTEN = "forgotten"
    REJECTED = "rejected"
    EXPIRED = "expired"
    SKIPPED = "skipped"


@dataclass
class Retrier:
    """A record that fails is not written to `rejected`, or each replay would add a copy."""

    tagger: Tagger
    live: LiveModels
    feedback: FeedbackAgent
    producer: AIOKafkaProducer | None = None
    """None in a dry run."""
    known: Results | None = None
    """If given, a result that it has is not written."""
    releases: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def task_of(self, record: ConsumerRecord) -> str | None:
        """Without reading its file. None if the message is malformed."""
        if is_file(record.value or b""):
            return self.tagger.default_task
        with suppress(Rejection):
            return read_message(record.value, self.tagger.fields).task or self.tagger.default_task
        return None

    async def documents(self, records: Sequence[ConsumerRecord]) -> list[Fate | Rejection]:
        serving = self.live.serving
        outcomes = await asyncio.to_thread(self.tagger.tag, records, serving)
        for task in {each.result.task.name for each in outcomes if isinstance(each, Tagged)}:
            self.releases[task].add(self._release(task, serving))
        # Just before writing, so that an erasure during a long replay counts.
        await asyncio.to_thread(self.live.refresh)
        fates = [self._fate(each) if isinstance(each, Tagged) else each for each in outcomes]
        if self.producer:
            due = [n for n, fate in enumerate(fates) if fate is Fate.TAGGED]
            delivered = [outcomes[n] for n in due]
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self.tagger.deliver([records[n] for n in due], delivered, self.producer)
            for n, outcome in zip(due, delivered, strict=True):
                fates[n] = outcome if isinstance(outcome, Rejection) else Fate.TAGGED
        return fates

    def _release(self, task: str, serving: Serving) -> int:
        """A worker makes do with the model before; a replay with that one would be in vain."""
        pipeline = pipeline_of(task, serving.models)
        for name in pipeline.models:
            if (state := self.live.releases.states.get(name)) and state.number != serving.numbers.get(name):
                raise ModelError(
                    f"The live model of {name}, {state.live.model.name}, cannot be loaded. "
                    "Start a trainer, which makes it again, or roll back."
                )
        return serving.release(pipeline)

    def _fate(self, tagged: Tagged) -> Fate:
        if self.live.releases.has_forgotten(_ids(tagged.result)):
            return Fate.FORGOTTEN
        return Fate.UNCHANGED if self.known and self.known.has(tagged.message) else Fate.TAGGED

    async def corrections(self, records: Sequence[ConsumerRecord]) -> list[Fate | Rejection]:
        return await asyncio.to_thread(self._corrections, records)

    def _corrections(self, records: Sequence[ConsumerRecord]) -> list[Fate | Rejection]:
        """They go straight to `examples`, with their own times, since `feedback` may be the user's topic."""
        learning = self.feedback.learning
        tasks, known = learning.registry.tasks(), learning.corrections.catch_up()
        fates: dict[int, Fate | Rejection] = {}
        for record in records:
            try:
                is_forgotten = all(map(known.is_forgotten, self.feedback.read(record, tasks)))
                fates[record.offset] = Fate.FORGOTTEN if is_forgotten else Fate.ACCEPTED
            except Rejection as why:
                fates[record.offset] = why
        if self.producer:
            fates |= {record.offset: why for record, why in self.feedback.accept(records)}
        return list(fates.values())


def _ids(result: Result) -> Iterator[str]:
    """A stage counts only if it was forgotten by its own id: two manuscripts may share a reference."""
    yield from (result.id, text_id(result.document.text))
    yield from (stage.id for _, stage in result.inner())
