"""How existing topics differ from what is wanted, and what follows from that."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource

from tagengine.core.errors import Error
from tagstream.kafka.connection import connect
from tagstream.kafka.topics import FOR_EVER, REPLICAS, TOPICS, Topic, in_sync
from tagstream.monitoring import metrics
from tagstream.runtime.settings import Cluster

EXPIRY = ("cleanup.policy", "retention.ms", "retention.bytes")
WEAKNESSES = ("replicas", "in_sync", "expiry")
WATCH_SECONDS = 300

log = logging.getLogger(__name__)


def loses_records(topic: Topic, configs: Mapping[str, str]) -> bool:
    """Whether a lasting topic might. A setting that is not known counts as the worst."""
    policy = configs.get("cleanup.policy", "compact,delete")
    is_bounded = any(configs.get(key) != str(FOR_EVER) for key in ("retention.ms", "retention.bytes"))
    return topic.is_lasting and (
        ("delete" in policy and is_bounded) or ("compact" in policy and not topic.compacted)
    )


@dataclass(frozen=True)
class Found:
    name: str
    topic: Topic
    partitions: int
    replicas: int
    brokers: int
    configs: Mapping[str, str]
    """Empty without the right to read them."""

    def weaknesses(self, asked_replicas: int | None = None) -> dict[str, str]:
        """The ways in which it can lose records that it need not lose."""
        found = {}
        if self.replicas < (possible := max(asked_replicas or 0, min(REPLICAS, self.brokers))):
            found["replicas"] = (
                f"replicas: {self.replicas}; tagstream would have {possible}. Fewer lost disks lose its "
                "records. Add replicas with kafka-reassign-partitions.sh."
            )
        if int(self.configs.get("min.insync.replicas", REPLICAS)) < (wanted := in_sync(self.replicas)):
            found["in_sync"] = (
                f"min.insync.replicas is {self.configs['min.insync.replicas']}; tagstream would set "
                f"{wanted}. A record may be confirmed while only one broker has it."
            )
        if self.configs and loses_records(self.topic, self.configs):
            actual = ", ".join(f"{key}={self.configs.get(key)}" for key in EXPIRY)
            needed = ", ".join(f"{key}={self.topic.configs[key]}" for key in EXPIRY)
            found["expiry"] = f"It will lose what was learned, since it has {actual}. Set {needed}."
        return found

    def notes(self, asked_replicas: int | None = None) -> list[str]:
        weaknesses = self.weaknesses(asked_replicas)
        if not self.configs:
            return [*weaknesses.values(), "its settings cannot be checked without the DESCRIBE_CONFIGS right"]
        needed = int(self.configs.get("min.insync.replicas", 1))
        stops = f"min.insync.replicas is {needed}. Writing stops while any of its brokers is away."
        return [
            *weaknesses.values(),
            *([stops] if needed >= self.replicas > 1 else []),
            *(
                f"{key} is {self.configs[key]}; tagstream would set {value}. {self._effect(key)}"
                for key, value in self.topic.configs.items()
                if key in self.configs
                and set(self.configs[key].split(",")) != set(value.split(","))
                and not (key in EXPIRY and "expiry" in weaknesses)
            ),
        ]

    def _effect(self, key: str) -> str:
        actual, wanted, policy = (
            self.configs[key],
            self.topic.configs[key],
            self.configs.get("cleanup.policy", ""),
        )
        match key:
            case "max.message.bytes" if int(actual) < int(wanted):
                return self.topic.if_too_large
            case "cleanup.policy" if self.topic.compacted and "compact" not in actual:
                return "Replaced records stay on the disk, and so does text that `forget` erased."
            case "cleanup.policy" if "compact" in actual and not self.topic.compacted:
                return (
                    "Of records with one key, all but the last may go unread. One without a key is refused."
                )
            case "cleanup.policy" if self.topic.retention_days and "delete" not in actual:
                return "Records never expire, and neither does the text in them."
            case "retention.ms" if self.topic.retention_days and "delete" in policy:
                if 0 <= int(actual) < int(wanted):
                    return "Records expire sooner, whether or not they were read."
                return "Records stay longer, and so does the text in them."
            case "segment.ms" if int(actual) > int(wanted):
                return "A record may outlive its retention by that long."
            case "max.compaction.lag.ms" if int(actual) > int(wanted):
                return "Text that `forget` erased may stay on the disk for that long."
            case "message.timestamp.type":
                return "A sender's clock may decide which of two corrections is the newer."
        return "That does no harm."


def inspect(admin: Any, topics: Mapping[str, Topic]) -> Iterator[Found]:
    """Leaves out those that are missing or forbidden."""
    brokers = len(admin.describe_cluster()["brokers"])
    for each in admin.describe_topics(list(topics)) if topics else ():
        if not each["error_code"]:
            name, partitions, configs = each["name"], each["partitions"], {}
            # Not asked in vain, since a broker logs each refusal. Some do not say what is granted.
            if "DESCRIBE_CONFIGS" in (each.get("authorized_operations") or ["DESCRIBE_CONFIGS"]):
                described = admin.describe_configs([ConfigResource("topic", name)], config_filter="all")
                configs = {key: config["value"] for key, config in described["topic"][name].items()}
            replicas = min(len(partition["replica_nodes"]) for partition in partitions)
            yield Found(name, topics[name], len(partitions), replicas, brokers, configs)


def watch(cluster: Cluster, roles: Collection[str]) -> None:
    """Keeps the metric of weak topics up to date, for as long as the process runs."""

    def repeat() -> None:
        while True:
            time.sleep(WATCH_SECONDS)
            measure(cluster, roles)

    measure(cluster, roles)
    threading.Thread(target=repeat, daemon=True).start()


def measure(cluster: Cluster, roles: Collection[str]) -> None:
    try:
        with connect(cluster, KafkaAdminClient) as admin:
            topics = list(inspect(admin, {cluster.topic(role): TOPICS[role] for role in roles}))
    except Error as error:
        log.warning("Cannot check the topics", extra={"cause": str(error)})
        return
    weak = {found.name: found.weaknesses() for found in topics}
    for name, weaknesses in weak.items():
        for kind in WEAKNESSES:
            metrics.WEAK_TOPIC.labels(name, kind).set(kind in weaknesses)
    if any(weak.values()):
        log.warning("Some topics can lose records", extra={"topics": {k: v for k, v in weak.items() if v}})
