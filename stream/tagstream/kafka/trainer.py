"""The feedback agent: corrections in, examples or rejections out."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from aiokafka import AIOKafkaProducer, ConsumerRecord

from tagengine import Task
from tagstream.kafka import topics
from tagstream.kafka.delivery import through_failover
from tagstream.kafka.identity import TopicIds
from tagstream.kafka.rejections import reject
from tagstream.kafka.rights import TRAINER
from tagstream.learning.corrections import Correction
from tagstream.learning.feedback import read_corrections
from tagstream.learning.state import LearningState
from tagstream.runtime.messages import Reason, Rejection
from tagstream.runtime.settings import Cluster, TooLarge
from tagstream.tagging import counting


def feedback_topics(cluster: Cluster) -> list[str]:
    """Their names, once it is known that a trainer can use them and all else that it needs."""
    names = [cluster.topic("feedback"), *cluster.other_feedback_topics]
    roles = {f"feedback {number}": name for number, name in enumerate(names[1:], 2)}
    every = replace(cluster, topic_names={**cluster.topic_names, **roles})
    topics.require(every, {**dict.fromkeys(roles, TRAINER.topics["feedback"]), **TRAINER.topics})
    return names


@dataclass
class FeedbackAgent:
    cluster: Cluster
    learning: LearningState
    default_task: str | None
    ids: TopicIds | None = None

    async def handle(self, records: Sequence[ConsumerRecord], producer: AIOKafkaProducer) -> None:
        rejected = await through_failover(partial(asyncio.to_thread, self.accept, records))
        if self.ids:  # a correction may have been passed over as known, from a topic that is gone
            await through_failover(partial(asyncio.to_thread, self.ids.check))
        await reject(producer, self.cluster.topic("rejected"), rejected)
        counting.count([why for _, why in rejected])

    def accept(self, records: Sequence[ConsumerRecord]) -> list[tuple[ConsumerRecord, Rejection]]:
        # Read after the records were fetched, so a task or label published before them is known.
        tasks = self.learning.registry.tasks()
        checked, rejected = list[tuple[ConsumerRecord, Correction]](), []
        for record in records:
            try:
                checked += [(record, correction) for correction in self.read(record, tasks)]
            except Rejection as why:
                rejected.append((record, why))
        try:
            self.learning.accept([correction for _, correction in checked])
        except TooLarge:  # find which, so that it cannot block its partition
            for record, correction in checked:
                try:
                    self.learning.accept([correction])
                except TooLarge as error:
                    rejected.append((record, Rejection(Reason.OUTPUT_TOO_LARGE, str(error), correction.id)))
        return rejected

    def read(self, record: ConsumerRecord, tasks: Mapping[str, Task]) -> list[Correction]:
        corrections = read_corrections(record.value, tasks, record.timestamp or 0, task=self.default_task)
        if corrections[0].time <= 0:  # the clock is no substitute: a replay would make it a new correction
            detail = 'Neither the message nor its Kafka record has a timestamp. Add a "timestamp".'
            raise Rejection(Reason.INVALID_CORRECTION, detail, corrections[0].id)
        return corrections
