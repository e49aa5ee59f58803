"""What stands behind the API: the live models, the loop's state, and the threads that keep them moving."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

from tagengine import Model
from tagstream.learning import review
from tagstream.learning.live import POLL_SECONDS, LiveModels
from tagstream.learning.process import TrainingProcess
from tagstream.learning.review import Item, Sampler
from tagstream.learning.state import LearningState
from tagstream.learning.store import Store, now
from tagstream.learning.trainer import Trainer
from tagstream.monitoring import metrics
from tagstream.runtime.settings import STORE_FAILURES, MessageFields
from tagstream.tagging import counting
from tagstream.tagging.batch import Tagged
from tagstream.tagging.traffic import OwnTraffic, Traffic

_PATIENCE_SECONDS = 0.03

log = logging.getLogger(__name__)


class Service:
    """Every method may block, and any thread may call it."""

    def __init__(self, store: Store, starting: Mapping[str, Model[Any]], sampler: Sampler) -> None:
        self.store = store
        self.learning, self.live = LearningState(self.store, starting), LiveModels(self.store, starting)
        self.learning.queue.patience = _PATIENCE_SECONDS
        self.trainer: Trainer | None = None
        self.traffic = OwnTraffic()
        self.cluster_traffic: Traffic | None = None
        self.fields = MessageFields()
        self.stopping = threading.Event()
        self._sampler, self._sampled, self._time = sampler, dict[str, Item](), 0
        self._memory, self._saving, self._refreshing = threading.Lock(), threading.Lock(), threading.Lock()

    @contextmanager
    def running(self, retrain_every: float) -> Iterator[None]:
        """Warms the models, then works in the background. Where feedback is relayed, others train."""
        with ExitStack() as stack:
            process = None if self.store.relays_feedback else stack.enter_context(closing(TrainingProcess()))
            for model in self.live.models.values():
                model.warm()
            metrics.announce(self.live.models.values())
            self.refresh()
            self.learning.corrections.catch_up()  # or the first requests would wait for it
            steps = (self.refresh, self.save_samples, self.read_queue, self.traffic.close_interval_if_due)
            jobs = [partial(self._repeat, step) for step in steps]
            if process:
                self.trainer = Trainer(self.learning, process)
                jobs.append(partial(self.trainer.run, retrain_every, self.stopping))
            for job in jobs:
                (thread := threading.Thread(target=job, daemon=True)).start()
                stack.callback(thread.join)
            if process:
                stack.callback(process.close)  # before the joins, or they would wait for a training
            stack.callback(self.stopping.set)
            yield

    @contextmanager
    def training(self) -> Iterator[Trainer]:
        """This server's trainer, or where others train, one for the moment."""
        if self.trainer:
            yield self.trainer
        else:
            with closing(TrainingProcess()) as process:
                yield Trainer(self.learning, process)

    def refresh(self) -> None:
        with self._refreshing:
            self.live.refresh()

    def note(self, outcomes: Sequence[Tagged]) -> None:
        """Samples are only put aside here, so that tagging never waits for the store."""
        counting.count(outcomes, self.live.models)
        self.traffic.tagged(results := [each.result for each in outcomes])
        with self._memory:
            self._sampled |= self._sampler.choose(results)

    def save_samples(self) -> None:
        """A failed write loses them: they are only a sample."""
        with self._saving:
            with self._memory:
                sampled, self._sampled = self._sampled, {}
            if sampled:
                review.save(self.store, sampled, self.live.releases.catch_up())

    def read_queue(self) -> None:
        """A little at a time, so that requests get their turn."""
        while self.learning.queue.catch_up().is_behind and not self.stopping.wait(_PATIENCE_SECONDS / 5):
            pass

    def tick(self) -> int:
        """The time, never the same twice: what a person does within a millisecond still has an order."""
        with self._memory:
            self._time = max(now(), self._time + 1)
            return self._time

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self.stopping.wait(POLL_SECONDS):
            try:
                step()
            except STORE_FAILURES as error:
                log.error("The store failed", extra={"cause": str(error)})
            except Exception:
                log.exception("Background work failed", extra={"step": step.__name__})
