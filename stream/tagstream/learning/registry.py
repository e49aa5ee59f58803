"""What people do to a task's models: publish, approve, roll back, pin. And which files are kept."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

import tagengine
from tagengine import Example, InputError, Model, Task
from tagengine.core import bundled as tasks
from tagengine.methods.blank import check
from tagstream.learning.corrections import Corrections, Revision
from tagstream.learning.definition import Definition
from tagstream.learning.groups import Group, groups
from tagstream.learning.model_store import File, ModelStore, Unavailable
from tagstream.learning.releases import ROLLED_BACK, Action, Lineage, Release, Releases, State
from tagstream.learning.screen import group_name
from tagstream.learning.store import Store, decode, encode

KEPT_MODELS = 10
"""How many earlier models of a task can be rolled back to."""

log = logging.getLogger(__name__)


class Registry:
    """`starting` are the models that serve each task until something is released for it."""

    def __init__(self, store: Store, corrections: Corrections, starting: Mapping[str, Model[Any]]) -> None:
        self.corrections, self.starting = corrections, starting
        self.releases, self.model_store = Releases(store), ModelStore(store)
        self.definition = lru_cache(maxsize=64)(self._definition)
        self._stand_in = lru_cache(maxsize=8)(self._definition_in_model)

    def _definition(self, file: File) -> Definition:
        definition: Definition = decode(self.model_store.get(file), Definition)
        return definition

    def _definition_in_model(self, file: File) -> Definition:
        return _definition_of(tagengine.from_bytes(self.model_store.get(file), file.name))

    def _best_definition(self, task: str, state: State | None) -> Definition | None:
        """For a damaged file, what the live model knows of its task. Nothing is trained on that."""
        if state:
            with suppress(Unavailable):
                return self.definition(state.definition)
            log.error("A task's definition is damaged; publish the task again", extra={"task": task})
            with suppress(Unavailable):
                return self._stand_in(state.live.model)
        return None

    def tasks(self) -> dict[str, Task]:
        released = {
            name: definition.task
            for name, state in self.releases.catch_up().states.items()
            if (definition := self._best_definition(name, state))
        }
        return {name: model.task for name, model in self.starting.items()} | released

    def check_task(self, task: str | None) -> None:
        if task is not None and task not in (tasks := self.tasks()):
            raise InputError(f"No task is called {task!r}. The tasks are: {', '.join(tasks)}.")

    def state(self, task: str) -> State:
        """Publishes the task's starting model first if need be, so that an upgrade cannot change its base."""
        if task not in self.releases.catch_up().states:
            self.check_task(task)
        if task not in self.releases.states:  # the check reads on, and may have found it just published
            model = self.starting[task]
            lineage = self._based_on(model, self._put(_definition_of(model)))
            self.releases.propose(
                Release(
                    task=task,
                    parent=None,
                    action="publish",
                    by="tagstream",
                    reason="The starting model.",
                    lineage=lineage,
                )
            )
        return self.releases.states[task]

    def publish_model(self, model: Model[Any], by: str, guard: Iterable[Example] | None = None) -> Release:
        """The model goes live, and becomes the base that corrections are applied to."""
        task, state = model.task, self._known_state(model.task.name)
        if earlier := self._best_definition(task.name, state):
            labels = tuple(dict.fromkeys(task.labels + earlier.task.labels))
            task = replace(task, labels=labels, approval=task.approval or earlier.task.approval)
            guard = earlier.guard_examples() if guard is None else guard
        definition = self._put(self._following(earlier, Definition.of(task, guard or ())))
        return self._record(
            task.name, state, "publish", by, "Trained offline.", self._based_on(model, definition)
        )

    def task(self, name: str) -> Task | None:
        """As it stands, for a change to start from."""
        state = self._known_state(name)
        if not (state and (definition := self._best_definition(name, state))):
            return None
        if definition.format > 1:
            return definition.task
        base = self.base(state).task
        return replace(definition.task, html=base.html, split=base.split)

    def base(self, state: State) -> Model[Any]:
        return tagengine.from_bytes(self.model_store.get(state.base), state.base.name)

    def publish_task(self, task: Task, by: str, guard: Iterable[Example] | None = None) -> Release | None:
        """A learned base stays, and gains the task's labels. Otherwise the task's rules are the base.

        None if nothing changes.
        """
        rules = tagengine.train([], task, "rules")
        task, state = replace(task, labels=rules.task.labels), self._known_state(task.name)
        check(task)
        earlier = self._best_definition(task.name, state)
        if guard is None and not task.guard and earlier:
            examples = earlier.guard_examples()
            guard = [each for each in examples if all(span.label in task.labels for span in each.spans)]
        definition = self._following(earlier, Definition.of(task, guard))
        if not state:
            lineage = self._based_on(rules, self._put(definition))
            return self._record(task.name, None, "publish", by, "A new task.", lineage)
        changes = task.changes_from(self.task(task.name) or task)
        if earlier and definition.guard != earlier.guard:
            changes.append(f"guard: {len(definition.guard):,} examples, was {len(earlier.guard):,}")
        if not changes and self._is_intact(state.definition):
            return None
        file, is_learned = self._put(definition), self.base(state).method != "rules"
        lineage = Lineage(state.base, state.base, file) if is_learned else self._based_on(rules, file)
        reason = (
            f"Changed {'; '.join(changes)}." if changes else "Published again, since its file was damaged."
        )
        return self._record(task.name, state, "define", by, reason, lineage)

    def _following(self, earlier: Definition | None, definition: Definition) -> Definition:
        if not earlier:
            return definition
        gained = set(definition.task.labels) - set(earlier.task.labels)
        added = dict.fromkeys(sorted(gained), self.corrections.catch_up().position)
        return replace(definition, added=earlier.added | added)

    def _is_intact(self, definition: File) -> bool:
        with suppress(Unavailable):
            return bool(self.model_store.get(definition))
        return False

    def request(self, task: str, by: str) -> Release:
        if (state := self.state(task)).pinned:
            raise InputError(f"The model of {task} is pinned. Unpin it first.")
        return self._record(task, state, "request", by)

    def approve(self, task: str, by: str, name: str | None = None) -> Release:
        """A waiting model is live on return. A group is, once a trainer has had a round."""
        waiting = self._waiting(task, state := self.state(task), name)
        if isinstance(waiting, Group):
            self.corrections.rule("approved", waiting.name, waiting.members)
            return self.releases.report(task, "approve", by, f"Approved {waiting}.", waiting.name)
        learned = self._learned(task, waiting)
        if self.is_tainted(task, waiting) or not all(map(self._counts, learned.values())):
            raise InputError(
                f"{waiting.model.name} learned a correction that no longer counts. Retrain first."
            )
        return self._record(task, state, "approve", by, lineage=waiting)

    def reject(self, task: str, by: str, name: str | None = None) -> Release:
        """Withdraws a group, or discards a waiting model and withdraws the corrections that it added."""
        waiting = self._waiting(task, state := self.state(task), name)
        if isinstance(waiting, Group):
            self.corrections.rule("rejected", waiting.name, waiting.members)
            return self.releases.report(task, "reject", by, f"Withdrew {waiting}.", waiting.name)
        added = Group.of(waiting.model.name, self._added(task, state.live, waiting), self.corrections)
        reason = f"Discarded {added.name}{f', and withdrew {added}' if added.members else ''}."
        release = self._record(task, state, "reject", by, reason)
        self.corrections.rule("rejected", added.name, added.members)
        return release

    def _waiting(self, task: str, state: State, name: str | None) -> Group | Lineage:
        _check_not_stopped(task, state)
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
        state = self.state(task)
        lineage = self.find(task, version or state.live.model.name)
        release = self._record(task, state, "pin", by, reason, lineage)
        if lineage != state.live:
            learned = self._learned(task, lineage)
            for name, group in groups(self.corrections, task).items():
                own = [each for each in group.members if each.correction.revision in learned]
                self.corrections.rule("approved", name, own)
        return release

    def roll_back(self, task: str, by: str, version: str | None = None) -> Release:
        """To a version, or to the one before. It pins, and sets aside the corrections added since."""
        state = self.state(task)
        usable = {lineage.model.name for lineage in self.kept(task, state)} - state.rolled_back
        earlier = [
            name for each in state.served if (name := each.model.name) in usable - {state.live.model.name}
        ]
        if not (version or earlier):
            raise InputError(f"{task} has no earlier model to roll back to.")
        target = self.find(task, version or earlier[-1])
        added = Group.of(group_name(state.head), self._added(task, target, state.live), self.corrections)
        reason = f"{ROLLED_BACK} {state.live.model.name}."
        reason += f" Set aside {added} as {added.name}." if added.members else ""
        release = self.pin(task, by, target.model.name, reason)
        self.corrections.rule("held", added.name, added.members)
        return release

    def unpin(self, task: str, by: str) -> Release:
        if not (state := self.state(task)).pinned:
            raise InputError(f"The model of {task} is not pinned.")
        return self._record(task, state, "unpin", by)

    def _learned(self, task: str, lineage: Lineage) -> dict[str, Revision]:
        eligible = self.corrections.catch_up().eligible(task, lineage.horizon, lineage.seen)
        return {each.correction.revision: each for each in eligible}

    def _added(self, task: str, earlier: Lineage, later: Lineage) -> list[Revision]:
        before = self._learned(task, earlier)
        added = (each for revision, each in self._learned(task, later).items() if revision not in before)
        return list(filter(self._counts, added))

    def _counts(self, correction: Revision) -> bool:
        return correction.history.counts(self.corrections.position, self.corrections.position)

    def export(self, task: str, version: str | None = None) -> bytes:
        return self.model_store.get(self.find(task, version or self.state(task).live.model.name).model)

    def find(self, task: str, version: str) -> Lineage:
        kept = {lineage.model.name: lineage for lineage in self.kept(task, self.state(task))}
        if version not in kept:
            raise InputError(f"{task} has no model {version}. Those kept are: {', '.join(kept)}.")
        return kept[version]

    def is_tainted(self, task: str, lineage: Lineage) -> bool:
        return self.corrections.catch_up().has_erased(task, lineage.horizon, lineage.seen)

    def kept(self, task: str, state: State) -> list[Lineage]:
        """The models whose files stay, with the live one last."""
        recent = [*state.served[-KEPT_MODELS:], *filter(None, [state.waiting])]
        clean = [lineage for lineage in recent if not self.is_tainted(task, lineage)]
        return [Lineage(state.base, state.base, state.definition), *clean, state.live]

    def prune(self) -> None:
        with self.releases.lock:
            states, released = self.releases.catch_up().states, set(self.releases.files)
        lineages = [lineage for task, state in states.items() for lineage in self.kept(task, state)]
        self.model_store.prune(
            [file for each in lineages for file in (each.model, each.base, each.definition)], released
        )

    def _known_state(self, task: str) -> State | None:
        known = task in self.releases.catch_up().states or task in self.starting
        return self.state(task) if known else None

    def _put(self, definition: Definition) -> File:
        return self.model_store.put(f"the task {definition.task.name}", encode(definition))

    def _based_on(self, model: Model[Any], definition: File) -> Lineage:
        file = self.model_store.put(model.version, model.to_bytes())
        return Lineage(file, file, definition)

    def _record(
        self,
        task: str,
        state: State | None,
        action: Action,
        by: str,
        reason: str = "",
        lineage: Lineage | None = None,
    ) -> Release:
        if state and action != "publish":
            _check_not_stopped(task, state)
        release = Release(
            task=task,
            parent=state.head if state else None,
            action=action,
            by=by,
            reason=reason,
            lineage=lineage,
        )
        if not self.releases.propose(release):
            if state and action in ("publish", "request"):  # these do not depend on what came before
                return self._record(task, self.state(task), action, by, reason, lineage)
            raise InputError(
                f"Something else was decided for {task} at the same moment. Look, and try again."
            )
        return release


def _check_not_stopped(task: str, state: State) -> None:
    if state.stopped:
        raise InputError(f"Nothing can be decided for {task}. {state.stopped}")


def _definition_of(model: Model[Any]) -> Definition:
    """A starting model with a bundled task's name and labels has that task's guard examples."""
    bundled = tasks.find(model.task.name) if model.task.name in tasks.BUNDLED else None
    fits = bundled and set(bundled.labels) <= set(model.task.labels)
    return Definition.of(replace(model.task, guard=bundled.guard if bundled and fits else None))
