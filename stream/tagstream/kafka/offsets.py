"""Where a group resumes, when its commit may be of another topic, or of records that are gone."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

from aiokafka import AIOKafkaConsumer, OffsetAndMetadata

from tagstream.monitoring import metrics
from tagstream.monitoring.logs import ALWAYS
from tagstream.monitoring.watchdog import abort

_STAMP = "topic-id="

log = logging.getLogger(__name__)


def stamped(commits: Mapping[Any, OffsetAndMetadata], ids: Mapping[str, str]) -> dict[Any, OffsetAndMetadata]:
    """Commits go by name, so one that is made just after a topic was replaced lands on the new topic."""
    return {
        at: OffsetAndMetadata(commit.offset, _STAMP + ids[at.topic] if at.topic in ids else "")
        for at, commit in commits.items()
    }


def start(at: Any, commit: OffsetAndMetadata | None, ids: Mapping[str, str]) -> int:
    """A commit without a stamp, such as an operator's reset, is taken at its word."""
    if not commit:
        return 0
    if at.topic in ids and commit.metadata.startswith(_STAMP) and commit.metadata != _STAMP + ids[at.topic]:
        place = {"topic": at.topic, "partition": at.partition}
        log.warning("Ignored a commit for an earlier topic of this name", extra=place | ALWAYS)
        return 0
    return max(0, int(commit.offset))


async def go_to_first(consumer: AIOKafkaConsumer, at: Any, wanted: int) -> None:
    """For an offset that the partition does not have. The commit keeps a loss from being counted twice."""
    first = (await consumer.beginning_offsets([at]))[at]
    await consumer.commit({at: OffsetAndMetadata(first, "")})
    if first <= wanted:
        abort(
            f"Topic {at.topic} partition {at.partition} ends before offset {wanted}: it was deleted and "
            "created again, or a broker lost records. Start again to read it from its beginning."
        )
    metrics.LOST.labels(at.topic).inc(first - wanted)
    lost = {"topic": at.topic, "partition": at.partition, "offset": wanted, "records": first - wanted}
    log.error("Records were deleted before they were read", extra=lost | ALWAYS)
    consumer.seek(at, first)
