"""Who is reading, as the broker sees it."""

from __future__ import annotations

import time
from contextlib import suppress

from kafka import KafkaAdminClient
from kafka.errors import GroupAuthorizationFailedError

from tagengine.core.errors import OutageError
from tagstream.kafka.connection import connect
from tagstream.runtime.settings import Cluster, SetupError

PATIENCE_SECONDS = 3  # a new cluster sets up its coordinators when it is first asked for one


def members(admin: KafkaAdminClient, group: str) -> int:
    """After a failure, use a new client: one never looks for a group's coordinator again."""
    try:
        found = admin.describe_groups([group])[group]
    except GroupAuthorizationFailedError:
        raise SetupError(f"This user lacks the DESCRIBE right on group {group}.") from None
    if found["error"] and "GroupIdNotFound" not in found["error"]:  # which no one has ever joined
        raise OutageError(f"Cannot describe group {group}: {found['error']}")
    return len(found["members"])


def is_known_empty(cluster: Cluster, group: str) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    with suppress(SetupError):
        while time.monotonic() < deadline:
            with suppress(OutageError), connect(cluster, KafkaAdminClient) as admin:
                return not members(admin, group)
            time.sleep(0.2)
    return False
