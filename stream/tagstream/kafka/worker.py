"""The tagging agent: documents in, tagged or rejected out."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from aiokafka import AIOKafkaProducer, ConsumerRecord

from tagstream.kafka.delivery import Output, deliver
from tagstream.kafka.learning_client import LearningClient
from tagstream.kafka.rejections import reject
from tagstream.runtime.messages import Reason, Rejection
from tagstream.runtime.settings import Cluster, MessageFields
from tagstream.tagging import counting
from tagstream.tagging.batch import Tagged, tag_messages


@dataclass
class Worker:
    cluster: Cluster
    client: LearningClient
    default_task: str
    fields: MessageFields
    formats: Sequence[str] = ()

    async def handle(self, records: Sequence[ConsumerRecord], producer: AIOKafkaProducer) -> None:
        values = [record.value for record in records]
        models = self.client.live.models  # read once, so a swap falls between batches
        # In a thread, so that fetches and commits go on meanwhile.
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
