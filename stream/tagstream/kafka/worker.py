"""The tagging agent: documents in, tagged or rejected out."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache

from aiokafka import AIOKafkaProducer, ConsumerRecord

from tagengine.formats import jsonl
from tagengine.formats.messages import Origin, Source
from tagstream.kafka.delivery import Output, deliver
from tagstream.kafka.learning_client import LearningClient
from tagstream.kafka.rejections import reject
from tagstream.learning.live import Serving
from tagstream.monitoring.watchdog import Watchdog
from tagstream.runtime.messages import Reason, Rejection, holds_file
from tagstream.runtime.settings import Cluster, MessageFields
from tagstream.tagging import counting
from tagstream.tagging.batch import Outcome, Tagged, pipeline_of, tag_messages

HEAVY_BYTES = 2**20
HEAVY_SECONDS = 300
"""To fetch, read and tag one file or long text. The first two steps have shorter limits of their own."""


@dataclass
class Tagger:
    """From records to the `tagged` topic, for workers and replays alike."""

    cluster: Cluster
    default_task: str
    fields: MessageFields
    formats: Sequence[str] = ()

    def is_heavy(self, value: bytes | None) -> bool:
        """Such a record ends its batch, so each is committed and counts as progress on its own."""
        return len(value or b"") > HEAVY_BYTES or holds_file(value, self.fields)

    def tag(self, records: Sequence[ConsumerRecord], serving: Serving) -> list[Outcome]:
        """Each message says which record it is of, and which release made it."""
        values = [record.value for record in records]
        outcomes = tag_messages(values, serving.models, self.default_task, self.fields, self.formats)
        release = cache(lambda task: serving.release(pipeline_of(task, serving.models)))
        for record, outcome in zip(records, outcomes, strict=True):
            if isinstance(outcome, Tagged):
                source = Source(record.topic, record.partition, record.offset)
                origin = jsonl.encode(Origin(source, release(outcome.result.task.name)))
                outcome.message = b"%b,%b" % (outcome.message[:-1], origin[1:])
        return outcomes

    async def deliver(
        self, records: Sequence[ConsumerRecord], outcomes: list[Outcome], producer: AIOKafkaProducer
    ) -> None:
        """Writes those that were tagged. One that the topic refuses becomes a rejection."""
        tagged = {n: outcome for n, outcome in enumerate(outcomes) if isinstance(outcome, Tagged)}
        outputs = {
            n: Output(records[n].key or document.result.id.encode(), document.message, records[n].headers)
            for n, document in tagged.items()
        }
        topic = self.cluster.topic("tagged")
        for n in await deliver(producer, topic, outputs):
            detail = f"The output, of {len(tagged[n].message):,} bytes, is too large for topic {topic}."
            outcomes[n] = Rejection(Reason.OUTPUT_TOO_LARGE, detail, tagged[n].result.id)


@dataclass
class Worker:
    tagger: Tagger
    client: LearningClient
    watchdog: Watchdog

    async def handle(self, records: Sequence[ConsumerRecord], producer: AIOKafkaProducer) -> None:
        if not records:
            return
        serving = self.client.live.serving  # read once, so a swap falls between batches
        is_slow = self.tagger.is_heavy(records[-1].value)
        # In a thread, so that fetches and commits go on meanwhile.
        with self.watchdog.allowing(HEAVY_SECONDS) if is_slow else nullcontext():
            outcomes = await asyncio.to_thread(self.tagger.tag, records, serving)
        await self.tagger.deliver(records, outcomes, producer)
        rejected = [(records[n], why) for n, why in enumerate(outcomes) if isinstance(why, Rejection)]
        await reject(producer, self.tagger.cluster.topic("rejected"), rejected)
        counting.count(outcomes, serving.models)
        self.client.sample([outcome.result for outcome in outcomes if isinstance(outcome, Tagged)])
