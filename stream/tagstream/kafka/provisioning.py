"""Creates the topics, as close to what is wanted as the cluster allows.

A cluster's policy cannot be read, and words its refusals freely. So it is asked, in dry runs.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from kafka import KafkaAdminClient, errors

from tagstream.kafka import inspection
from tagstream.kafka.connection import connect, error_class
from tagstream.kafka.topics import REPLICAS, Topic, in_sync, named
from tagstream.runtime.settings import Cluster

CLUSTER_DEFAULT = -1
SIZES = sorted([*(2**power for power in range(16, 26)), 1_000_000], reverse=True)

_TOO_FEW_BROKERS = errors.InvalidReplicationFactorError.errno
_REFUSALS = (
    errors.PolicyViolationError.errno,
    errors.InvalidConfigurationError.errno,
    errors.InvalidRequestError.errno,
)


@dataclass(frozen=True)
class TopicReport:
    name: str
    state: str
    notes: list[str]
    failed: bool = False


class _NotCreated(Exception):
    pass


def ensure(cluster: Cluster, partitions: int, replicas: int | None = None) -> list[TopicReport]:
    """Creates the missing topics. One that exists is never changed. Each report says how it differs."""
    wanted, created, reports = named(cluster), list[str](), {}
    with connect(cluster, KafkaAdminClient) as admin:
        for name in [found["name"] for found in admin.describe_topics(list(wanted)) if found["error_code"]]:
            try:
                _Creation(admin, name, wanted[name], partitions).run(replicas)
                created.append(name)
            except _NotCreated as why:
                reports[name] = TopicReport(name, "not created", [str(why)], failed=True)
        admin.wait_for_topics(created)
        for found in inspection.inspect(
            admin, {name: wanted[name] for name in wanted if name not in reports}
        ):
            is_new = found.name in created
            shape = f"(partitions: {found.partitions}, replicas: {found.replicas})"
            reports[found.name] = TopicReport(
                found.name,
                f"{'created' if is_new else 'exists'} {shape}",
                found.notes(replicas),
                failed=is_new and "expiry" in found.weaknesses(),  # the cluster agreed, and did otherwise
            )
    return [reports[name] for name in wanted]


class _Creation:
    def __init__(self, admin: Any, name: str, topic: Topic, partitions: int) -> None:
        self._admin, self._name, self._topic = admin, name, topic
        self._partitions = 1 if topic.ordered else partitions
        self._objections: dict[str, str] = {}

    def run(self, asked_replicas: int | None) -> None:
        for replicas in [asked_replicas] if asked_replicas else [*range(REPLICAS, 0, -1), CLUSTER_DEFAULT]:
            if (configs := self._negotiate(replicas)) is not None:
                break
        else:
            raise _NotCreated(f"The cluster refuses it: {self._objections['topic']}")
        if self._topic.is_lasting and any(
            configs.get(key) != self._topic.configs[key] for key in inspection.EXPIRY
        ):
            self._check_lasting(replicas, configs)
        if (result := self._ask(replicas, configs, dry_run=False))["error_code"]:
            raise _NotCreated(f"The cluster refuses it: {result['error_message']}")

    def _negotiate(self, replicas: int) -> dict[str, str] | None:
        """From the fewest settings that are accepted, adds each of the others that is."""
        first = self._ask(replicas, wanted := self._wanted(replicas))
        if not first["error_code"]:
            return wanted
        if first["error_code"] == _TOO_FEW_BROKERS:
            self._objections.setdefault("topic", first["error_message"])
            return None
        # A policy may also insist that a setting is given.
        starts = (dict(some) for count in range(3) for some in combinations(wanted.items(), count))
        configs = next((each for each in starts if not self._ask(replicas, each)["error_code"]), None)
        if configs is None:
            self._objections["topic"] = self._ask(replicas, {})["error_message"]
            return None
        for key in [key for key in wanted if key not in configs]:
            for value in _choices(key, wanted[key]):
                if not (result := self._ask(replicas, configs | {key: value}))["error_code"]:
                    configs[key] = value
                    break
                self._objections.setdefault(key, result["error_message"])
        return configs

    def _wanted(self, replicas: int) -> dict[str, str]:
        copies = {} if replicas == CLUSTER_DEFAULT else {"min.insync.replicas": str(in_sync(replicas))}
        return self._topic.configs | copies

    def _check_lasting(self, replicas: int, configs: Mapping[str, str]) -> None:
        defaults = self._ask(replicas, configs).get("configs") or {}  # given only with DESCRIBE_CONFIGS
        if inspection.loses_records(
            self._topic, {key: each["value"] for key, each in defaults.items()} | dict(configs)
        ):
            refused = [key for key in inspection.EXPIRY if key not in configs]
            reasons = "; ".join(
                f"{key}={self._topic.configs[key]} ({self._objections[key]})" for key in refused
            )
            raise _NotCreated(
                f"It must keep its records for ever, and the cluster refuses {reasons}. "
                "Ask for an exception. Until then workers can tag, but nothing is learned."
            )

    def _ask(self, replicas: int, configs: Mapping[str, str], dry_run: bool = True) -> Any:
        """The cluster's answer, unless it is a failure that other settings would not mend."""
        request = {"num_partitions": self._partitions, "replication_factor": replicas, "configs": configs}
        reply = self._admin.create_topics({self._name: request}, validate_only=dry_run, raise_errors=False)
        (result,) = reply["topics"]
        if (code := result["error_code"]) == errors.TopicAlreadyExistsError.errno:
            return result | {"error_code": 0}  # another process got there first
        if code not in (0, _TOO_FEW_BROKERS, *_REFUSALS):
            kind = error_class(errors.for_code(code)())
            raise kind(f"Cannot create topic {self._name}: {result['error_message']}")
        return result


def _choices(key: str, wanted: str) -> Iterator[str]:
    """Best first. If none is accepted, the cluster's default applies."""
    yield wanted
    if key == "max.message.bytes":
        yield from (str(size) for size in SIZES if size < int(wanted))
