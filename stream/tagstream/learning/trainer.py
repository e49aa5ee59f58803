"""Decides when each task is retrained, and records what came of it."""

from __future__ import annotations

import logging
import operator
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product, takewhile

from tagengine import Error, InputError
from tagstream.learning.releases import Release
from tagstream.learning.retraining import Retraining, Runner
from tagstream.learning.state import LearningState
from tagstream.monitoring import metrics
from tagstream.runtime.settings import STORE_FAILURES

POLL_SECONDS = 0.5
WORTHWHILE_GROWTH = 0.2
"""Someone who labels uploads gets a new model, ahead of the timer, whenever its corrections grow so much."""

log = logging.getLogger(__name__)


class Trainer:
    """`await_feedback` returns once the corrections sent so far are accepted, where they are relayed."""

    def __init__(
        self,
        learning: LearningState,
        runner: Runner = operator.call,
        await_feedback: Callable[[], None] = lambda: None,
    ) -> None:
        self.learning, self.releases, self.corrections = (
            learning,
            learning.registry.releases,
            learning.corrections,
        )
        self.runner, self.await_feedback = runner, await_feedback
        self._stopping, self._purged = threading.Event(), 0
        self._labelled, self._counted = Counter[str](), -1

    def run(self, every: float, stopping: threading.Event) -> None:
        """A round at each tick of the timer, and one for a task as soon as it is asked for or changed."""
        metrics.expect_training(self.learning.registry.starting)
        due, tried, self._stopping = time.monotonic() + every, set[str](), stopping
        while not stopping.wait(POLL_SECONDS):
            try:
                self._purge()
                states = self.releases.catch_up().states
                urgent = {
                    task: state.head
                    for task, state in states.items()
                    if state.is_urgent and state.head not in tried
                }
                tried |= set(urgent.values())
                if time.monotonic() >= due:
                    due = time.monotonic() + every
                    self.round()
                elif tasks := list(dict.fromkeys([*urgent, *self._outgrown()])):
                    self.round(tasks)
            except Exception as error:
                if not stopping.is_set():  # stopping abandons the job in hand
                    cause = {"cause": str(error)} if isinstance(error, STORE_FAILURES) else {}
                    log.exception("A round of retraining failed", extra=cause)

    def _outgrown(self) -> list[str]:
        """The tasks with enough newly labelled uploads that their suggestions would gain."""
        with self.corrections.lock:
            latest = reversed(self.corrections.kept.values())
            new = takewhile(lambda each: each.history.arrived > self._counted, latest)
            for correction, history in list(new):
                self._counted = max(self._counted, history.arrived)
                state = self.releases.states.get(correction.task)
                if state and correction.audit and correction.audit.uploaded:
                    self._labelled[correction.task] += history.arrived > state.live.horizon
        outgrown = [
            task
            for task, state in self.releases.states.items()
            if self._labelled[task] > WORTHWHILE_GROWTH * state.live.corrections and not state.waiting
        ]
        for task in outgrown:
            del self._labelled[task]
        return outgrown

    def _purge(self) -> None:
        """Whoever erased a text may have found a reader in the way, and left."""
        if (erasures := self.corrections.catch_up().erasures) > self._purged:
            self.learning.erase_forgotten()
            if self.learning.store.tidy():
                self._purged = erasures

    def round(self, tasks: list[str] | None = None, erasures_only: bool = False) -> list[Release]:
        """Raises what any task raised, but only once the others have had their turn."""
        self.learning.erase_forgotten()
        if tasks is None:
            corrected = {
                each.task for each in self.corrections.live()
            } & self.learning.registry.tasks().keys()
            tasks = sorted(corrected | self.releases.states.keys())
        decided: list[Release] = []
        failures = []
        for task in tasks:
            try:
                for release in self._settle(task, erasures_only):
                    _report(release)
                    decided.append(release)
            except Exception as error:
                metrics.RETRAININGS.labels(task, "fail").inc()
                failures.append(error)
                self._record_failure(task, error)
        self.learning.registry.prune()
        self.learning.store.tidy()
        if not erasures_only:  # or a process that only forgets would report stale gauges for ever
            self._measure()
        if failures:
            raise failures[0]
        return decided

    def _settle(self, task: str, erasures_only: bool) -> Iterator[Release]:
        state = self.learning.registry.state(task)
        if state.stopped:
            log.error("Not learning", extra={"task": task, "cause": state.stopped})
            if not erasures_only or self.learning.registry.is_tainted(task, state.live):
                raise InputError(f"{task} cannot be retrained. {state.stopped}")
            return
        awaited = False
        while True:
            if not awaited and self.learning.registry.state(task).requested:
                self.await_feedback()
                awaited = True
            retraining = Retraining(self.learning, task, self.runner)
            if retraining.state.requested and not awaited:
                continue
            match retraining.erase() if erasures_only else retraining.decide():
                case None:
                    return
                case Release() as release:
                    if self.releases.propose(release):  # or else someone decided first, so look again
                        yield release
                        if release.considered:
                            return
                case suspects:
                    for name, (group, why) in suspects.items():
                        self.corrections.rule("held", name, group.members)
                        yield self.releases.report(task, "hold", "trainer", f"Set aside {group}. {why}", name)

    def _record_failure(self, task: str, error: Exception) -> None:
        """Once for each cause, and for each person who asks."""
        state, reason = self.releases.catch_up().states.get(task), f"Retraining failed: {_cause(error)}"
        if (
            state
            and not (state.stopped or self._stopping.is_set())
            and (state.requested or state.failure != reason)
        ):
            self.releases.propose(
                Release(
                    task=task,
                    parent=state.head,
                    action="fail",
                    by="trainer",
                    reason=reason,
                    considered="nothing",
                )
            )

    def _measure(self) -> None:
        live = {task: model.version for task, model in self.learning.registry.starting.items()}
        live |= {task: state.live.model.name for task, state in self.releases.states.items()}
        metrics.expect_training(live)
        metrics.audited(self.learning.audits(), live)
        queue = self.learning.queue.catch_up()
        for task, audit in product(live, (False, True)):
            metrics.REVIEW_QUEUE.labels(task, metrics.review_kind(audit)).set(len(queue.waiting(task, audit)))
        for task in live:
            held = sum(bool(each.history.group("held")) for each in self.corrections.standing(task))
            metrics.HELD.labels(task).set(held)
        metrics.ROUNDS.inc()


def _cause(error: Exception) -> str:
    """The message of an unforeseen error may quote a document, and the history is kept for ever."""
    if isinstance(error, Error | OSError):
        return f"{str(error).rstrip('.')}."
    return f"{type(error).__name__}; the trainer's log says where."


def _report(release: Release) -> None:
    metrics.RETRAININGS.labels(release.task, release.action).inc()
    metrics.RETRAINING_DURATION.labels(release.task).observe(release.seconds)
    for each in release.comparisons:
        metrics.GATE_F1.labels(release.task, each.on, "candidate").set(each.candidate / 100)
        metrics.GATE_F1.labels(release.task, each.on, each.against).set(each.incumbent / 100)
    subject = {"model": release.lineage and release.lineage.model.name, "group": release.group}
    log.info("Decided", extra={"task": release.task, "action": release.action, **subject})
