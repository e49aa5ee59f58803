"""A worker's part in the learning loop. It runs in threads of its own, so tagging never waits for it."""

from __future__ import annotations

import logging
import queue
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from tagengine import Error, Model
from tagengine.core.results import Result
from tagstream.kafka import topics
from tagstream.kafka.rights import RELEASES, REVIEW, Role
from tagstream.kafka.store import KafkaStore
from tagstream.learning import review
from tagstream.learning.live import LiveModels
from tagstream.learning.review import Item, Sampler
from tagstream.runtime.settings import Cluster, SetupError

LONGEST_RETRY_SECONDS = 30
WAITING_BATCHES = 32

log = logging.getLogger(__name__)


class LearningClient:
    def __init__(self, cluster: Cluster, starting: Mapping[str, Model[Any]], sampler: Sampler) -> None:
        self._cluster, self._store, self._sampler = cluster, KafkaStore(cluster), sampler
        self.live = LiveModels(self._store, starting)
        self._chosen: queue.Queue[dict[str, Item]] = queue.Queue(WAITING_BATCHES)
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def catch_up(self) -> None:
        """Loads the live models. Only a missing topic or right is a reason to start without them."""
        try:
            topics.require(self._cluster, RELEASES.topics)
        except SetupError:
            return
        self.live.refresh()

    def start(self) -> None:
        jobs = [self._follow, self._copy] if self._sampler.per_minute else [self._follow]
        self._threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        """Nothing is flushed: a sample is as good without its last few items."""
        self._stopping.set()
        with suppress(queue.Full):
            self._chosen.put_nowait({})  # wakes the thread that waits for items
        for thread in self._threads:
            thread.join()
        self._store.close()

    def sample(self, documents: Sequence[Result]) -> None:
        try:
            if not self._chosen.full() and (items := self._sampler.choose(documents)):
                self._chosen.put_nowait(items)
        except Exception:
            log.exception("Sampling for review failed")

    def _follow(self) -> None:
        if self._wait_for(RELEASES, "Not following releases"):
            self.live.follow(self._stopping)

    def _copy(self) -> None:
        while self._wait_for(REVIEW, "Not sampling for review"):
            try:
                while (items := self._chosen.get()) and not self._stopping.is_set():
                    review.save(self._store, items, self.live.releases)
            except Error as error:
                log.warning("Dropped a sample for review", extra={"cause": str(error)})

    def _wait_for(self, role: Role, notice: str) -> bool:
        """Until the topics can be used, which is True, or the worker stops."""
        delay = 0
        while not self._stopping.wait(delay):
            try:
                topics.require(self._cluster, role.topics)
                return True
            except Error as error:
                if not delay:
                    log.info(notice, extra={"cause": str(error)})
                delay = min(2 * delay or 1, LONGEST_RETRY_SECONDS)
        return False
