"""The tagging agent: documents in, tagged or rejected out."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from aiokafka import AIOKafkaProducer, ConsumerRecord

from tagstream.kafka.delivery import Output, deliver
from tagstream.kafka.learning_client import LearningClient
from tagstream.kafka.rejections import reject
from tagstream.monitoring.watchdog import Watchdog
from tagstream.runtime.messages import Reason, Rejection, holds_file
from tagstream.runtime.settings import Cluster, MessageFields
from tagstream.tagging import counting
from tagstream.tagging.batch import Tagged, tag_messages

HEAVY_BYTES = 2**20
HEAVY_SECONDS = 300
"""To fetch, read and tag one file or long text. The first two steps have shorter limits of their own."""


@dataclass
class Worker:
    cluster: Cluster
    client: LearningClient
    default_task: str
    fields: MessageFields
    watchdog: Watchdog
    formats: Sequence[str] = ()

    def is_heavy(self, value: bytes | None) -> bool:
        """Such a record ends its batch, so each is committed and counts as progress on its own."""
        return len(value or b"") > HEAVY_BYTES or holds_file(value, self.fields)

    async def handle(self, records: Sequence[ConsumerRecord], producer: AIOKafkaProducer) -> None:
        if not records:
            return
        values = [record.value for record in records]
        models = self.client.live.models  # read once, so a swap falls between batches
        # In a thread, so that fetches and commits go on meanwhile.
        with self.watchdog.allowing(HEAVY_SECONDS) if self.is_heavy(values[-1]) else nullcontext():
            outcomes = await asyncio.to_thread(
                tag_messages, values, models, self.default_task, self.fields, self.formats
            )
        tagged = {n: outcome for n, outcome in enumerate(outcomes) if isinstance(outcome, Tagged)}
        outputs = {
            n: Output(records[n].key or document.result.id.encode(), document.message, records[n].headers)
            for n, document in tagged.items()
        }
        topic = self.cluster.topic("tagged")
        for n in await deliver(producer, topic, outputs):
            detail = f"The output, of {len(tagged[n].message):,} bytes, is too large for topic {topic}."
            outcomes[n] = Rejection(Reason.OUTPUT_TOO_LARGE, detail, tagged[n].result.id)
        rejected = [(records[n], why) for n, why in enumerate(outcomes) if isinstance(why, Rejection)]
        await reject(producer, self.cluster.topic("rejected"), rejected)
        counting.count(outcomes, models)
        self.client.sample([outcome.result for outcome in outcomes if isinstance(outcome, Tagged)])
