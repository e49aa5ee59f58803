"""Waits for a consumer group to finish what has been sent to it so far."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition

from tagengine.core.errors import OutageError
from tagstream.kafka.connection import connect
from tagstream.kafka.store import READING, TIMEOUT_MS, read_page
from tagstream.runtime.settings import Cluster

PATIENCE_SECONDS = 30
POLL_SECONDS = 0.2

log = logging.getLogger(__name__)


def await_commits(cluster: Cluster, group: str, topics: Sequence[str], stopping: threading.Event) -> None:
    """Goes by the group's commits, since other members may hold some of the partitions."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    with connect(cluster, KafkaConsumer, **READING) as consumer:
        partitions = [TopicPartition(name, n) for name in topics for n in consumer.partitions_for_topic(name)]
        ends = consumer.end_offsets(partitions, TIMEOUT_MS)
        while time.monotonic() < deadline:
            # The group's coordinator may be on the move, and a client looks for it only once.
            with suppress(OutageError), connect(cluster, KafkaAdminClient) as admin:
                [commits] = admin.list_group_offsets(group).values()
                starts = {partition: max(0, commit.offset) for partition, commit in commits.items()}
                if not any(_has_records(consumer, at, starts.get(at, 0), end) for at, end in ends.items()):
                    return
            if stopping.wait(POLL_SECONDS):
                return
    log.warning("Going on without the feedback that is still unread")


def _has_records(consumer: KafkaConsumer, partition: TopicPartition, start: int, end: int) -> bool:
    """Offsets alone do not say: transactions and retention leave some that no group ever commits."""
    consumer.assign([partition])
    while start < end:
        page, start = read_page(consumer, partition, start)
        if page:
            return page[0].position < end
    return False
