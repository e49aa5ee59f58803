"""The topics: what they are, and whether a process can use them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kafka import KafkaAdminClient, errors

from tagengine.core.errors import InputError
from tagstream.kafka.connection import connect, error_class
from tagstream.runtime.messages import MAX_OUTPUT_BYTES, MAX_RECORD_BYTES
from tagstream.runtime.settings import Cluster, SetupError

REPLICAS = 3
FOR_EVER = -1
HOUR_MS = 60 * 60 * 1000
DAY_MS = 24 * HOUR_MS


@dataclass(frozen=True)
class Topic:
    retention_days: int | None
    max_message_bytes: int
    if_too_large: str
    compacted: bool = False
    ordered: bool = False
    """Whether the order of all its records matters, so that only partition 0 is used."""
    timed_by_broker: bool = False
    """Whether its records' times decide anything, so that no client's clock may set them."""

    @property
    def is_lasting(self) -> bool:
        """Whether it holds what was learned, which cannot be made again."""
        return self.retention_days is None

    @property
    def configs(self) -> dict[str, str]:
        configs = {
            "cleanup.policy": "delete",
            "retention.ms": FOR_EVER,
            "retention.bytes": FOR_EVER,
            "max.message.bytes": self.max_message_bytes,
        }
        if self.retention_days:  # Kafka deletes only whole segments
            configs |= {"retention.ms": self.retention_days * DAY_MS, "segment.ms": DAY_MS}
            del configs["retention.bytes"]
        if self.compacted:  # the lag bounds how long erased text stays on the disk
            configs["cleanup.policy"] = "compact,delete" if self.retention_days else "compact"
            configs["max.compaction.lag.ms"] = HOUR_MS
        if self.timed_by_broker:
            configs["message.timestamp.type"] = "LogAppendTime"
        return {key: str(value) for key, value in configs.items()}


TOPICS = {
    "documents": Topic(7, MAX_RECORD_BYTES, "A larger document cannot be sent, except by `uri`."),
    "tagged": Topic(7, MAX_OUTPUT_BYTES, "A document with a larger result is rejected as output_too_large."),
    "rejected": Topic(14, 2**20, "A larger rejection leaves out its input, id and headers."),
    "feedback": Topic(7, MAX_RECORD_BYTES, "A larger correction is refused.", timed_by_broker=True),
    "review": Topic(7, 2**21, "A larger document is not reviewed.", compacted=True, ordered=True),
    "examples": Topic(
        None,
        MAX_RECORD_BYTES,
        "A larger correction is rejected as output_too_large.",
        compacted=True,
        ordered=True,
    ),
    "models": Topic(None, 2**20, "Models are written in pieces that fit.", compacted=True, ordered=True),
    "releases": Topic(None, 2**20, "A release with a larger record fails.", ordered=True),
}


def in_sync(replicas: int) -> int:
    """The replicas that must have a record: two, if writing can then go on with a broker away."""
    return 2 if replicas >= REPLICAS else 1


def named(cluster: Cluster) -> dict[str, Topic]:
    return dict.fromkeys(cluster.other_feedback_topics, TOPICS["feedback"]) | _by_name(cluster, TOPICS)


def still_holding(cluster: Cluster) -> Iterator[str]:
    """What to say of a text that was just erased."""
    yield "These topics may still hold the text. With the settings of `tagstream topics`, it goes:"
    for name, topic in named(cluster).items():
        if topic.compacted:
            yield f"  {name}: at the broker's next compaction"
        elif topic.retention_days:
            yield f"  {name}: when its retention of {topic.retention_days} days ends"


def _by_name(cluster: Cluster, by_role: Mapping[str, Any]) -> dict[str, Any]:
    by_name = {cluster.topic(role): value for role, value in by_role.items()}
    if len(by_name) < len(by_role):
        raise InputError(f"These topics need different names: {', '.join(by_role)}.")
    return by_name


def require(cluster: Cluster, rights: Mapping[str, str]) -> None:
    """Checks that each role's topic exists and grants its rights, as in "READ WRITE". Clients just wait."""
    needed = _by_name(cluster, rights)
    with connect(cluster, KafkaAdminClient) as admin:
        topics = admin.describe_topics(list(needed))
    if problems := [problem for topic in topics if (problem := _problem(topic, needed[topic["name"]]))]:
        raise SetupError("\n".join(problems))


def _problem(topic: dict[str, Any], rights: str) -> str | None:
    error = errors.for_code(topic["error_code"])
    if error is errors.UnknownTopicOrPartitionError:
        return f"Topic {topic['name']} does not exist. `tagstream topics` creates it."
    if error not in (errors.NoError, errors.TopicAuthorizationFailedError):
        raise error_class(error())(f"Topic {topic['name']} cannot be used: {error.__name__}.")
    granted = topic.get("authorized_operations")  # some brokers do not say
    forbidden = error is errors.TopicAuthorizationFailedError
    lacking = [right for right in rights.split() if forbidden or (granted and right not in granted)]
    return f"This user lacks the {' and '.join(lacking)} right on topic {topic['name']}." if lacking else None
