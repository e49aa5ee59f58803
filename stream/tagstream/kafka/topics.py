"""The topics: what they are, how to create them, and whether a process can use them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource

from tagengine.errors import InputError
from tagstream.kafka.connection import connect
from tagstream.messages import MAX_MESSAGE_BYTES
from tagstream.settings import Cluster

CLUSTER_DEFAULT = -1
DAY_MS = 24 * 60 * 60 * 1000


@dataclass(frozen=True)
class Topic:
    retention_days: int
    max_message_bytes: int

    @property
    def configs(self) -> dict[str, str]:
        return {
            "cleanup.policy": "delete",
            "retention.ms": str(self.retention_days * DAY_MS),
            "segment.ms": str(DAY_MS),  # Kafka deletes only whole segments
            "max.message.bytes": str(self.max_message_bytes),
        }


TOPICS = {
    "documents": Topic(retention_days=7, max_message_bytes=MAX_MESSAGE_BYTES),
    "tagged": Topic(retention_days=7, max_message_bytes=2 * MAX_MESSAGE_BYTES),
    "rejected": Topic(retention_days=14, max_message_bytes=2**20),
}


@dataclass(frozen=True)
class TopicReport:
    name: str
    created: bool
    partitions: int
    replicas: int
    notes: list[str]


def ensure(cluster: Cluster, partitions: int, replicas: int | None = None) -> list[TopicReport]:
    """Creates the missing topics. One that exists is never changed; its report says how it differs."""
    wanted = {cluster.topic(role): topic for role, topic in TOPICS.items()}
    with connect(cluster, KafkaAdminClient) as admin:
        missing = {
            found["name"]: {
                "num_partitions": partitions,
                "replication_factor": replicas or CLUSTER_DEFAULT,
                "configs": wanted[found["name"]].configs,
            }
            for found in admin.describe_topics(list(wanted))
            if found["error_code"]
        }
        if missing:
            for result in admin.create_topics(missing, raise_errors=False)["topics"]:
                if result["error_code"] not in (0, errors.TopicAlreadyExistsError.errno):
                    raise InputError(f"Cannot create topic {result['name']}: {result['error_message']}")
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
    """Checks that each role's topic exists and grants its right, READ or WRITE. Clients would just wait."""
    needed = {cluster.topic(role): right for role, right in rights.items()}
    if len(needed) < len(rights):
        raise InputError(f"These topics need different names: {', '.join(rights)}.")
    with connect(cluster, KafkaAdminClient) as admin:
        topics = admin.describe_topics(list(needed))
    if problems := [problem for topic in topics if (problem := _problem(topic, needed[topic["name"]]))]:
        raise InputError("\n".join(problems))


def _problem(topic: dict[str, Any], right: str) -> str | None:
    error = errors.for_code(topic["error_code"])
    if error is errors.UnknownTopicOrPartitionError:
        return f"Topic {topic['name']} does not exist. `tagstream topics` creates it."
    if error not in (errors.NoError, errors.TopicAuthorizationFailedError):
        return f"Topic {topic['name']} cannot be used: {error.__name__}."
    granted = topic.get("authorized_operations")  # some brokers do not say
    if error is errors.TopicAuthorizationFailedError or (granted and right not in granted):
        return f"This user lacks the {right} right on topic {topic['name']}."
    return None


def _differences(admin: Any, name: str, topic: Topic) -> list[str]:
    actual = admin.describe_configs([ConfigResource("topic", name)], config_filter="all")["topic"][name]
    if not actual:
        return ["its settings cannot be checked without the DESCRIBE_CONFIGS right"]
    return [
        f"{key} is {actual[key]['value']}; tagstream would set {value}"
        for key, value in topic.configs.items()
        if key in actual and actual[key]["value"] != value
    ]
