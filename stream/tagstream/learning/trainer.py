"""Decides when each task is retrained, and records what came of it."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import msgspec

from tagstream import metrics
from tagstream.learning import candidates
from tagstream.learning.candidates import Candidate, Job
from tagstream.learning.ledger import Ledger
from tagstream.learning.releases import Action, Lineage, Release, State
from tagstream.learning.shelf import Unavailable
from tagstream.learning.store import digest

POLL_SECONDS = 0.5

log = logging.getLogger(__name__)


class Trainer:
    """`await_feedback` returns once the corrections sent so far are in the ledger, where they are relayed."""

    def __init__(
        self,
        ledger: Ledger,
        make: Callable[[Job], Candidate] = candidates.make,
        await_feedback: Callable[[], None] = lambda: None,
    ) -> None:
        self.ledger, self.registry, self.corrections = ledger, ledger.registry, ledger.corrections
        self.make, self.await_feedback = make, await_feedback

    def run(self, every: float, stopping: threading.Event) -> None:
        """A round at each tick of the timer, and one for a task as soon as it is asked for or changed."""
        metrics.expect_training(self.registry.starting)
        due, tried = time.monotonic() + every, set[str]()
        while not stopping.wait(POLL_SECONDS):
            try:
                states = self.registry.releases.catch_up().states
                urgent = {
                    task: state.head
                    for task, state in states.items()
                    if state.is_urgent and state.head not in tried
                }
                tried |= set(urgent.values())
                if time.monotonic() >= due:
                    due = time.monotonic() + every
                    self.round()
                elif urgent:
                    self.round(list(urgent))
            except Exception:
                if not stopping.is_set():  # stopping abandons the job in hand
                    log.exception("A round of retraining failed")

    def round(self, tasks: list[str] | None = None, erasures_only: bool = False) -> list[Release]:
        """Raises what any task raised, but only once the others have had their turn."""
        self.corrections.catch_up().erase_forgotten()
        if tasks is None:
            corrected = {each.task for each in self.corrections.live()} & self.registry.tasks().keys()
            tasks = sorted(corrected | self.registry.releases.states.keys())
        decided: list[Release] = []
        failures = []
        for task in tasks:
            try:
                decided += self._settle(task, erasures_only)
            except Exception as error:
                metrics.RETRAININGS.labels(task, "fail").inc()
                failures.append(error)
                if (state := self.registry.releases.states.get(task)) and state.requested:
                    reason = f"Training failed with {type(error).__name__}; the timer will try again."
                    self.registry.releases.propose(_refusal(task, state, reason, considered="nothing"))
        self.registry.prune()
        self.ledger.store.tidy()
        self._measure()
        if failures:
            raise failures[0]
        return decided

    def _measure(self) -> None:
        live = {task: model.version for task, model in self.registry.starting.items()}
        live |= {task: state.live.model.name for task, state in self.registry.releases.states.items()}
        metrics.expect_training(live)
        metrics.audited(self.ledger.audits(), live)
        queue = self.ledger.queue.catch_up()
        for task, audit in product(live, (False, True)):
            metrics.REVIEW_QUEUE.labels(task, metrics.review_kind(audit)).set(len(queue.waiting(task, audit)))
        metrics.ROUNDS.inc()

    def _settle(self, task: str, erasures_only: bool) -> Iterator[Release]:
        while release := self._step(task, erasures_only):
            if self.registry.releases.propose(release):  # or else someone decided first, so look again
                _report(release)
                yield release
                if release.considered:
                    return

    def _step(self, task: str, erasures_only: bool) -> Release | None:
        """The next decision. What the live model must lose is settled apart from what it might gain."""
        state = self.registry.state(task)
        if state.requested:
            self.await_feedback()
        with self.corrections.lock:
            live, position = state.live, self.corrections.catch_up().position
            current, learned = self.corrections.live(task), self.corrections.live(task, live.horizon)
            erased = self.registry.is_tainted(task, live)
            withdrawn = self.corrections.withdrawn_between(task, live.horizon, live.seen)
        definition = self.registry.definition(state.definition)
        remade = Lineage(live.model, state.base, state.definition, live.horizon, position, len(learned))

        def decide(
            action: Action, reason: str, lineage: Lineage, job: Job, considered: str | None = None
        ) -> Release:
            return self._decide(task, state, action, reason, lineage, job, considered)

        def again() -> Job:
            return Job(definition, self.registry.shelf.get(state.base), [each.example() for each in learned])

        if erased:
            return decide("promote", "Retrained without a forgotten document.", remade, again())
        if state.waiting and self.registry.is_tainted(task, state.waiting):
            return _refusal(task, state, "The waiting model had learned a forgotten document.")
        if erasures_only:
            return None
        if not self._is_intact(live):
            return decide("promote", "Made again, since its file was damaged.", remade, again())
        considered = digest(
            live.model.name,
            state.base.sha256,
            state.definition.sha256,
            withdrawn,
            [each.revision for each in current],
        )
        if state.pinned or (considered == state.considered and not state.requested):
            return None
        action: Action = "hold" if definition.task.approval else "promote"
        if withdrawn or state.is_outdated:
            reason = (
                "Retrained without withdrawn corrections." if withdrawn else "Retrained for the changed task."
            )
            return decide(action, reason, remade, again(), considered if action == "hold" else None)
        known = set(learned)
        if new := frozenset(correction.id for correction in current if correction not in known):
            job = replace(
                again(),
                corrections=[each.example() for each in current],
                live=self.registry.shelf.get(live.model),
                new=new,
            )
            lineage = Lineage(live.model, state.base, state.definition, position, position, len(current))
            return decide(
                action, f"{len(new)} new correction{'s' * (len(new) > 1)}", lineage, job, considered
            )
        if state.requested or state.waiting:
            return _refusal(task, state, "There is nothing new to learn.", considered)
        return None

    def _decide(
        self,
        task: str,
        state: State,
        action: Action,
        reason: str,
        lineage: Lineage,
        job: Job,
        considered: str | None,
    ) -> Release:
        began = time.monotonic()
        candidate = self.make(job)
        if harms := [str(comparison) for comparison in candidate.comparisons if comparison.harmful]:
            action, reason = "refuse", f"{reason} did harm: {'; '.join(harms)}."
        elif job.live:
            reason += " showed no harm." if candidate.comparisons else ", and nothing to judge by yet."
        if not harms:
            lineage = msgspec.structs.replace(
                lineage, model=self.registry.shelf.put(candidate.version, candidate.content)
            )
        return Release(
            task=task,
            parent=state.head,
            action=action,
            by="trainer",
            reason=reason,
            lineage=None if harms else lineage,
            considered=considered,
            comparisons=candidate.comparisons,
            seconds=round(time.monotonic() - began, 2),
        )

    def _is_intact(self, live: Lineage) -> bool:
        try:
            self.registry.shelf.get(live.model)
        except Unavailable:
            return False
        return True


def _refusal(task: str, state: State, reason: str, considered: str | None = None) -> Release:
    return Release(
        task=task, parent=state.head, action="refuse", by="trainer", reason=reason, considered=considered
    )


def _report(release: Release) -> None:
    metrics.decided(release.task, release.action, release.seconds, release.comparisons)
    model = release.lineage and release.lineage.model.name
    log.info(
        "Decided",
        extra={"task": release.task, "action": release.action, "model": model, "reason": release.reason},
    )
