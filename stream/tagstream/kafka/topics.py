"""The topics: what they are, how to create them, and whether a process can use them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource

from tagengine.core.errors import InputError
from tagstream.kafka.connection import connect, error_class
from tagstream.runtime.messages import MAX_OUTPUT_BYTES, MAX_RECORD_BYTES
from tagstream.runtime.settings import Cluster, SetupError

CLUSTER_DEFAULT = -1
FOR_EVER = -1
HOUR_MS = 60 * 60 * 1000
DAY_MS = 24 * HOUR_MS


@dataclass(frozen=True)
class Topic:
    retention_days: int | None
    max_message_bytes: int
    compacted: bool = False
    ordered: bool = False
    """Whether the order of all its records matters, so that only partition 0 is used."""
    timed_by_broker: bool = False
    """Whether its records' times decide anything, so that no client's clock may set them."""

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
    "documents": Topic(retention_days=7, max_message_bytes=MAX_RECORD_BYTES),
    "tagged": Topic(retention_days=7, max_message_bytes=MAX_OUTPUT_BYTES),
    "rejected": Topic(retention_days=14, max_message_bytes=2**20),
    "feedback": Topic(retention_days=7, max_message_bytes=MAX_RECORD_BYTES, timed_by_broker=True),
    "review": Topic(retention_days=7, max_message_bytes=2**21, compacted=True, ordered=True),
    "examples": Topic(None, max_message_bytes=MAX_RECORD_BYTES, compacted=True, ordered=True),
    "models": Topic(None, max_message_bytes=2**20, compacted=True, ordered=True),
    "releases": Topic(None, max_message_bytes=2**20, ordered=True),
}


@dataclass(frozen=True)
class TopicReport:
    name: str
    created: bool
    partitions: int
    replicas: int
    notes: list[str]


def named(cluster: Cluster) -> dict[str, Topic]:
    return dict.fromkeys(cluster.other_feedback_topics, TOPICS["feedback"]) | _by_name(cluster, TOPICS)


def _by_name(cluster: Cluster, by_role: Mapping[str, Any]) -> dict[str, Any]:
    by_name = {cluster.topic(role): value for role, value in by_role.items()}
    if len(by_name) < len(by_role):
        raise InputError(f"These topics need different names: {', '.join(by_role)}.")
    return by_name


def ensure(cluster: Cluster, partitions: int, replicas: int | None = None) -> list[TopicReport]:
    """Creates the missing topics. One that exists is never changed; its report says how it differs."""
    wanted = named(cluster)
    with connect(cluster, KafkaAdminClient) as admin:
        missing = {
            found["name"]: {
                "num_partitions": 1 if wanted[found["name"]].ordered else partitions,
                "replication_factor": replicas or CLUSTER_DEFAULT,
                "configs": wanted[found["name"]].configs,
            }
            for found in admin.describe_topics(list(wanted))
            if found["error_code"]
        }
        if missing:
            for result in admin.create_topics(missing, raise_errors=False)["topics"]:
                if result["error_code"] not in (0, errors.TopicAlreadyExistsError.errno):
                    kind = error_class(errors.for_code(result["error_code"])())
                    raise kind(f"Cannot create topic {result['name']}: {result['error_message']}")
            admin.wait_for_topics(list(missing))
        found = {topic["name"]: topic["partitions"] for topic in admin.describe_topics(list(wanted))}
        return [
            TopicReport(
                name,
                created=name in missing,
                partitions=len(found[name]),
                replicas=len(found[name][0]["replica_nodes"]),
                notes=[] if name in missing else _differences(admin, name, topic),
            )
            for name, topic in wanted.items()
        ]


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


def _differences(admin: Any, name: str, topic: Topic) -> list[str]:
    actual = admin.describe_configs([ConfigResource("topic", name)], config_filter="all")["topic"][name]
    if not actual:
        return ["its settings cannot be checked without the DESCRIBE_CONFIGS right"]
    return [
        f"{key} is {actual[key]['value']}; tagstream would set {value}"
        for key, value in topic.configs.items()
        if key in actual and actual[key]["value"] != value
    ]
