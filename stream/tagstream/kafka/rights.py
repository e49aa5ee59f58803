"""What each kind of process may do on Kafka. Processes check this table, and `topics --print` lists it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tagstream.kafka.topics import TOPICS
from tagstream.runtime.settings import Cluster


@dataclass(frozen=True)
class Role:
    """Topics go by their keys in TOPICS, and groups by their names after the prefix."""

    topics: Mapping[str, str]
    groups: Mapping[str, str] = field(default_factory=dict)
    extras: Mapping[str, Role] = field(default_factory=dict)
    """What the process can run without, by purpose."""

    def names(self, cluster: Cluster) -> list[str]:
        """Of all the topics that it may use."""
        return [cluster.topic(topic) for part in (self, *self.extras.values()) for topic in part.topics]


class Acl(NamedTuple):
    role: str
    kind: str
    name: str
    operation: str
    only_for: str


_LEARNING = dict.fromkeys(("review", "examples", "models", "releases"), "READ WRITE")

RELEASES = Role({"releases": "READ", "models": "READ"})
REVIEW = Role({"review": "WRITE"})
WORKER = Role(
    {"documents": "READ", "tagged": "WRITE", "rejected": "WRITE"},
    {"workers": "READ"},
    {
        "following releases": RELEASES,
        "sampling for review": REVIEW,
        "reporting weak settings": Role(
            dict.fromkeys(("documents", "tagged", "rejected"), "DESCRIBE_CONFIGS")
        ),
    },
)
TRAINER = Role(
    {"feedback": "READ", "rejected": "WRITE"} | _LEARNING,
    {"trainers": "READ"},
    {"reporting weak settings": Role(dict.fromkeys(("feedback", *_LEARNING), "DESCRIBE_CONFIGS"))},
)
TRAINER_CHECK = {"saying that no trainer is reading": Role({}, {"trainers": "DESCRIBE"})}
OPERATOR = Role({"feedback": "WRITE"} | _LEARNING, extras=TRAINER_CHECK)
OVERVIEW = Role(dict.fromkeys(("documents", "tagged", "rejected"), "READ"), {"workers": "DESCRIBE"})
CONSOLE = Role(OPERATOR.topics, extras={"the Overview page": OVERVIEW} | TRAINER_CHECK)
SENDER = Role({"documents": "WRITE"})
REPLAY_REJECTED = Role({"rejected": "READ"})
REPLAY_CORRECTIONS = Role({"feedback": "READ", "review": "READ", "examples": "READ WRITE"})
REPLAY = Role(
    {"documents": "READ", "tagged": "WRITE", **RELEASES.topics},
    extras={
        "--changed": Role({"tagged": "READ"}),
        "--rejected": REPLAY_REJECTED,
        "rejected corrections": REPLAY_CORRECTIONS,
    },
)

ROLES = {
    "worker": WORKER,
    "trainer": TRAINER,
    "console": CONSOLE,
    "operator": OPERATOR,
    "replay": REPLAY,
    "sender": SENDER,
    "reader": Role({"tagged": "READ", "rejected": "READ"}),
    "topics": Role(dict.fromkeys(TOPICS, "CREATE DESCRIBE DESCRIBE_CONFIGS")),
}


def acls(cluster: Cluster) -> Iterator[Acl]:
    for name, role in ROLES.items():
        for purpose, part in {"": role, **role.extras}.items():
            for kind, resource, operations in _resources(cluster, part):
                yield from (Acl(name, kind, resource, each, purpose) for each in operations.split())


def _resources(cluster: Cluster, role: Role) -> Iterator[tuple[str, str, str]]:
    for topic, operations in role.topics.items():
        yield "TOPIC", cluster.topic(topic), operations
        if topic == "feedback" and operations != "WRITE":  # only the first is written to
            yield from (("TOPIC", other, operations) for other in cluster.other_feedback_topics)
    yield from (("GROUP", cluster.prefix + group, operations) for group, operations in role.groups.items())
