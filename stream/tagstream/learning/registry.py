"""What people do to a task's models: publish, approve, roll back, pin. And which files are kept."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

import tagengine
from tagengine import Example, InputError, Model, Task, tasks
from tagstream.learning.corrections import Corrections
from tagstream.learning.definition import Definition
from tagstream.learning.releases import Action, Lineage, Release, Releases, State
from tagstream.learning.shelf import File, Shelf, Unavailable
from tagstream.learning.store import Store, decode, encode

KEPT_MODELS = 10
"""How many earlier models of a task can be rolled back to."""

log = logging.getLogger(__name__)


class Registry:
    """`starting` are the models that serve each task until something is released for it."""

    def __init__(self, store: Store, corrections: Corrections, starting: Mapping[str, Model[Any]]) -> None:
        self.corrections, self.starting = corrections, starting
        self.releases, self.shelf = Releases(store), Shelf(store)
        self.definition = lru_cache(maxsize=64)(self._definition)
        self._stand_in = lru_cache(maxsize=8)(self._definition_in_model)

    def _definition(self, file: File) -> Definition:
        definition: Definition = decode(self.shelf.get(file), Definition)
        return definition

    def _definition_in_model(self, file: File) -> Definition:
        return _definition_of(tagengine.from_bytes(self.shelf.get(file), file.name))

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
        name = model.task.name
        state = self._known_state(name)
        if earlier := self._best_definition(name, state):
            labels = tuple(dict.fromkeys(model.task.labels + earlier.task.labels))
            task = replace(model.task, labels=labels, approval=model.task.approval or earlier.task.approval)
            definition = Definition.of(task, earlier.guard_examples() if guard is None else guard)
        else:
            definition = Definition.of(model.task, guard or ())
        return self._record(
            name, state, "publish", by, "Trained offline.", self._based_on(model, self._put(definition))
        )

    def publish_task(self, task: Task, by: str, guard: Iterable[Example] | None = None) -> Release:
        """A learned base stays, and gains the task's labels. Otherwise the task's rules are the base."""
        rules = tagengine.train([], task, "rules")
        task, state = replace(task, labels=rules.task.labels), self._known_state(task.name)
        if guard is None and not task.guard and (earlier := self._best_definition(task.name, state)):
            examples = earlier.guard_examples()
            guard = [each for each in examples if all(span.label in task.labels for span in each.spans)]
        definition = self._put(Definition.of(task, guard))
        if not state:
            return self._record(
                task.name, None, "publish", by, "A new task.", self._based_on(rules, definition)
            )
        learned = tagengine.from_bytes(self.shelf.get(state.base)).method != "rules"
        lineage = (
            Lineage(state.base, state.base, definition) if learned else self._based_on(rules, definition)
        )
        return self._record(task.name, state, "define", by, "The task changed.", lineage)

    def request(self, task: str, by: str) -> Release:
        if (state := self.state(task)).pinned:
            raise InputError(f"The model of {task} is pinned. Unpin it first.")
        return self._record(task, state, "request", by)

    def approve(self, task: str, by: str, version: str | None = None) -> Release:
        waiting = (state := self.state(task)).waiting
        if not waiting or version not in (None, waiting.model.name):
            raise InputError(
                f"{version or 'No model'} of {task} is {'not ' if version else ''}waiting for approval."
            )
        if self.is_tainted(task, waiting) or self.corrections.withdrawn_between(
            task, waiting.horizon, waiting.seen
        ):
            raise InputError(
                f"{waiting.model.name} learned a correction that is now withdrawn. Retrain first."
            )
        return self._record(task, state, "approve", by, lineage=waiting)

    def pin(self, task: str, by: str, version: str | None = None) -> Release:
        state = self.state(task)
        return self._record(task, state, "pin", by, lineage=self.find(task, version or state.live.model.name))

    def roll_back(self, task: str, by: str, version: str | None = None) -> Release:
        """To a version, or to the one that first went live before the present one. It pins."""
        state = self.state(task)
        kept = {lineage.model.name for lineage in self.kept(task, state)}
        order = list(dict.fromkeys(lineage.model.name for lineage in (*state.served, state.live)))
        earlier = [name for name in order[: order.index(state.live.model.name)] if name in kept]
        if not (version or earlier):
            raise InputError(f"{task} has no earlier model to roll back to.")
        return self._record(
            task,
            state,
            "pin",
            by,
            f"Rolled back from {state.live.model.name}.",
            self.find(task, version or earlier[-1]),
        )

    def unpin(self, task: str, by: str) -> Release:
        if not (state := self.state(task)).pinned:
            raise InputError(f"The model of {task} is not pinned.")
        return self._record(task, state, "unpin", by)

    def export(self, task: str, version: str | None = None) -> bytes:
        return self.shelf.get(self.find(task, version or self.state(task).live.model.name).model)

    def find(self, task: str, version: str) -> Lineage:
        kept = {lineage.model.name: lineage for lineage in self.kept(task, self.state(task))}
        if version not in kept:
            raise InputError(f"{task} has no model {version}. Those kept are: {', '.join(kept)}.")
        return kept[version]

    def is_tainted(self, task: str, lineage: Lineage) -> bool:
        return self.corrections.catch_up().erased_between(task, lineage.horizon, lineage.seen)

    def kept(self, task: str, state: State) -> list[Lineage]:
        """The models whose files stay, with the live one last."""
        recent = [*state.served[-KEPT_MODELS:], *filter(None, [state.waiting])]
        clean = [lineage for lineage in recent if not self.is_tainted(task, lineage)]
        return [Lineage(state.base, state.base, state.definition), *clean, state.live]

    def prune(self) -> None:
        with self.releases.lock:
            states, released = self.releases.catch_up().states, set(self.releases.files)
        lineages = [lineage for task, state in states.items() for lineage in self.kept(task, state)]
        self.shelf.prune(
            [file for each in lineages for file in (each.model, each.base, each.definition)], released
        )

    def _known_state(self, task: str) -> State | None:
        known = task in self.releases.catch_up().states or task in self.starting
        return self.state(task) if known else None

    def _put(self, definition: Definition) -> File:
        return self.shelf.put(f"the task {definition.task.name}", encode(definition))

    def _based_on(self, model: Model[Any], definition: File) -> Lineage:
        file = self.shelf.put(model.version, model.to_bytes())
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
        release = Release(
            task=task,
            parent=state.head if state else None,
            action=action,
            by=by,
            reason=reason,
            lineage=lineage,
        )
        if not self.releases.propose(release):
            raise InputError(
                f"Something else was decided for {task} at the same moment. Look, and try again."
            )
        return release


def _definition_of(model: Model[Any]) -> Definition:
    """A starting model with a bundled task's name and labels has that task's guard examples."""
    bundled = tasks.find(model.task.name) if model.task.name in tasks.BUNDLED else None
    fits = bundled and set(bundled.labels) <= set(model.task.labels)
    return Definition.of(replace(model.task, guard=bundled.guard if bundled and fits else None))
