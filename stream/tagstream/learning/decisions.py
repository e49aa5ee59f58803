"""What people decide about a task's models: approve, reject, pin and roll back."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from tagengine import InputError
from tagstream.learning.corrections import Revision
from tagstream.learning.groups import Group, groups
from tagstream.learning.registry import Registry, check_not_stopped
from tagstream.learning.releases import ROLLED_BACK, Lineage, Release, State
from tagstream.learning.screen import group_name


class Decisions:
    def __init__(self, registry: Registry, key: str | None = None) -> None:
        self.registry, self.corrections = registry, registry.corrections
        self._record, self._report = (
            partial(registry.record, key=key),
            partial(registry.releases.report, key=key),
        )

    def once(self, key: str | None, task: str, decide: Callable[[Decisions], Release]) -> Release:
        """A decision that was made with this key is returned and not made again, even by another process."""
        releases = self.registry.releases
        try:
            return releases.catch_up().asked_with(task, key) or decide(Decisions(self.registry, key))
        except InputError:
            if made := releases.catch_up().asked_with(task, key):  # the two requests ran side by side
                return made
            raise

    def request(self, task: str, by: str) -> Release:
        if (state := self.registry.state(task)).pinned:
            raise InputError(f"The model of {task} is pinned. Unpin it first.")
        return self._record(task, state, "request", by)

    def approve(self, task: str, by: str, name: str | None = None) -> Release:
        """A waiting model is live on return. A group is, once a trainer has had a round."""
        waiting = self.waiting(task, state := self.registry.state(task), name)
        if isinstance(waiting, Group):
            self.corrections.rule("approved", waiting.name, waiting.members)
            return self._report(task, "approve", by, f"Approved {waiting}.", waiting.name)
        learned = self._learned(task, waiting)
        if self.registry.is_tainted(task, waiting) or not all(map(self._counts, learned.values())):
            raise InputError(
                f"{waiting.model.name} learned a correction that no longer counts. Retrain first."
            )
        return self._record(task, state, "approve", by, lineage=waiting)

    def reject(self, task: str, by: str, name: str | None = None) -> Release:
        """Withdraws a group, or discards a waiting model and withdraws the corrections that it added."""
        waiting = self.waiting(task, state := self.registry.state(task), name)
        if isinstance(waiting, Group):
            self.corrections.rule("rejected", waiting.name, waiting.members)
            return self._report(task, "reject", by, f"Withdrew {waiting}.", waiting.name)
        added = Group.of(waiting.model.name, self.added(task, state.live, waiting), self.corrections)
        reason = f"Discarded {added.name}{f', and withdrew {added}' if added.members else ''}."
        release = self._record(task, state, "reject", by, reason)
        self.corrections.rule("rejected", added.name, added.members)
        return release

    def waiting(self, task: str, state: State, name: str | None) -> Group | Lineage:
        check_not_stopped(task, state)
        waiting: dict[str, Group | Lineage] = dict(groups(self.corrections.catch_up(), task))
        waiting |= {state.waiting.model.name: state.waiting} if state.waiting else {}
        if not waiting:
            raise InputError(f"Nothing of {task} is waiting for approval.")
        if name is None and len(waiting) > 1:
            raise InputError(f"Several wait for approval in {task}. Name one: {', '.join(waiting)}.")
        if name is not None and name not in waiting:
            raise InputError(
                f"{name} of {task} is not waiting for approval. These are: {', '.join(waiting)}."
            )
        return waiting[name or next(iter(waiting))]

    def pin(self, task: str, by: str, version: str | None = None, reason: str = "") -> Release:
        """To name another model is to approve what it learned."""
        state = self.registry.state(task)
        lineage = self.registry.find(task, version or state.live.model.name)
        release = self._record(task, state, "pin", by, reason, lineage)
        if lineage != state.live:
            for name, group in groups(self.corrections, task).items():
                own = [each for each in group.members if each.history.counts(lineage.horizon, lineage.seen)]
                self.corrections.rule("approved", name, own)
        return release

    def roll_back(self, task: str, by: str, version: str | None = None) -> Release:
        """To a version, or to the one before. It pins, and sets aside the corrections added since."""
        state = self.registry.state(task)
        target = self.registry.find(task, version or self._previous(task, state))
        added = Group.of(group_name(state.head), self.added(task, target, state.live), self.corrections)
        reason = f"{ROLLED_BACK} {state.live.model.name}."
        reason += f" Set aside {added} as {added.name}." if added.members else ""
        release = self.pin(task, by, target.model.name, reason)
        self.corrections.rule("held", added.name, added.members)
        return release

    def _previous(self, task: str, state: State) -> str:
        """The latest model that was not rolled back, and learned nothing that is set aside."""
        kept = {lineage.model.name: lineage for lineage in self.registry.kept(task, state)}
        for name in (each.model.name for each in reversed(state.served)):
            if name in kept.keys() - state.rolled_back - {state.live.model.name} and not any(
                each.history.rulings and each.history.rulings[-1].verdict != "approved"
                for each in self._learned(task, kept[name]).values()
            ):
                return name
        raise InputError(f"{task} has no earlier model to roll back to.")

    def unpin(self, task: str, by: str) -> Release:
        if not (state := self.registry.state(task)).pinned:
            raise InputError(f"The model of {task} is not pinned.")
        *_, pin = (
            each for each in self.registry.releases.history if (each.task, each.action) == (task, "pin")
        )
        if pin.format == 1 and pin.reason.startswith(ROLLED_BACK) and state.served:  # which set nothing aside
            self.corrections.rule("held", group_name(pin.id), self.added(task, state.live, state.served[-1]))
        return self._record(task, state, "unpin", by)

    def _learned(self, task: str, lineage: Lineage) -> dict[str, Revision]:
        eligible = self.corrections.catch_up().eligible(task, lineage.horizon, lineage.seen)
        return {each.correction.revision: each for each in eligible}

    def added(self, task: str, earlier: Lineage, later: Lineage) -> list[Revision]:
        before = self._learned(task, earlier)
        added = (each for revision, each in self._learned(task, later).items() if revision not in before)
        return list(filter(self._counts, added))

    def _counts(self, correction: Revision) -> bool:
        return correction.history.counts(self.corrections.position, self.corrections.position)
