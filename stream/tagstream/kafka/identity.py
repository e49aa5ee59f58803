"""Notices a topic that is deleted and created again. Clients go by name, and would keep their old offsets."""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from kafka import KafkaAdminClient, errors

from tagengine.core.errors import OutageError
from tagstream.kafka.connection import connect, translating_errors
from tagstream.monitoring.watchdog import abort
from tagstream.runtime.settings import Cluster, SetupError

CHECK_SECONDS = 1
FORBIDDEN_SECONDS = 30  # a broker logs each refusal

_NO_ID = (None, str(uuid.UUID(int=0)))  # before Kafka 2.8

log = logging.getLogger(__name__)


class TopicIds:
    """The id that each topic had when it was first seen."""

    def __init__(self, cluster: Cluster, admin: KafkaAdminClient, names: Iterable[str]) -> None:
        self.first: dict[str, str] = {}
        self._cluster, self._admin = cluster, admin
        self._ask_from = dict.fromkeys(names, 0.0)
        self._due = 0.0
        self.check()

    def check_if_due(self) -> None:
        """For a loop to call as often as it likes. An outage puts it off."""
        if time.monotonic() >= self._due:
            with suppress(OutageError):
                self.check()
            self._due = time.monotonic() + CHECK_SECONDS

    def check(self) -> None:
        """Raises `SetupError` if one has another id now."""
        names = [name for name, due in self._ask_from.items() if due <= time.monotonic()]
        with translating_errors(self._cluster):
            topics = self._admin.describe_topics(names)
        for topic in topics:
            name, error, id = topic["name"], errors.for_code(topic["error_code"]), topic.get("topic_id")
            if error is errors.TopicAuthorizationFailedError:
                self._ask_from[name] = time.monotonic() + FORBIDDEN_SECONDS
            elif error is errors.UnknownTopicOrPartitionError and name in self.first:
                log.error("A topic was deleted", extra={"topic": name})
            elif error is errors.NoError and id not in _NO_ID and self.first.setdefault(name, id) != id:
                raise SetupError(
                    f"Topic {name} was deleted and created again. Start again to use the new one."
                )


@contextmanager
def topic_ids(cluster: Cluster, names: Iterable[str]) -> Iterator[TopicIds]:
    with connect(cluster, KafkaAdminClient) as admin:
        yield TopicIds(cluster, admin, names)


@contextmanager
def watching(cluster: Cluster, names: Iterable[str]) -> Iterator[TopicIds]:
    """Ends the process when one is replaced: its offsets, and all that it read from the topic, are void.

    Enter it before the first read.
    """
    stopping = threading.Event()

    def watch() -> None:
        while not stopping.wait(CHECK_SECONDS):
            try:
                ids.check_if_due()
            except SetupError as error:
                abort(str(error))

    with topic_ids(cluster, names) as ids:
        (thread := threading.Thread(target=watch, name="topics", daemon=True)).start()
        try:
            yield ids
        finally:
            stopping.set()
            thread.join()
