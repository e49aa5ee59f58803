"""Each task's definition, models and state, and which of their files are kept."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from tagengine import InputError, Model, Task
from tagengine.core import bundled
from tagengine.pipeline.loading import bundled_model, companions
from tagstream.learning.corrections import Corrections
from tagstream.learning.definition import Definition
from tagstream.learning.model_store import File, ModelStore, Unavailable
from tagstream.learning.releases import Action, Lineage, Release, Releases, State
from tagstream.learning.store import Store, decode, encode

KEPT_MODELS = 10
"""How many earlier models of a task can be rolled back to."""

log = logging.getLogger(__name__)


class Registry:
    """`starting` are the models that serve each task until something is released for it."""

    def __init__(self, store: Store, corrections: Corrections, starting: Mapping[str, Model[Any]]) -> None:
        self.corrections, self.starting = corrections, dict(starting)
        self.releases, self.model_store = Releases(store), ModelStore(store)
        self.definition = lru_cache(maxsize=64)(self._definition)
        self.model = lru_cache(maxsize=2)(self.model_store.model)

    def _definition(self, file: File) -> Definition:
        definition: Definition = decode(self.model_store.get(file), Definition)
        return definition

    def best_definition(self, task: str, state: State | None) -> Definition | None:
        """For a damaged file, what the live model knows of its task. Nothing is trained on that."""
        if state:
            with suppress(Unavailable):
                return self.definition(state.definition)
            log.error("A task's definition is damaged; publish the task again", extra={"task": task})
            with suppress(Unavailable):
                return _definition_of(self.model(state.live.model))
        return None

    def tasks(self) -> dict[str, Task]:
        released = {
            name: definition.task
            for name, state in self.releases.catch_up().states.items()
            if (definition := self.best_definition(name, state))
        }
        tasks = {name: model.task for name, model in self.starting.items()} | released
        if added := companions(tasks):
            self.starting = self.starting | added
        return tasks | {name: model.task for name, model in added.items()}

    def live_model(self, task: str) -> Model[Any] | None:
        state = self.releases.catch_up().states.get(task)
        return self.model(state.live.model) if state else self.starting.get(task)

    def is_intact(self, file: File) -> bool:
        with suppress(Unavailable):
            return bool(self.model_store.get(file))
        return False

    def check_task(self, task: str | None) -> None:
        if task is not None and task not in (tasks := self.tasks()):
            raise InputError(f"No task is called {task!r}. The tasks are: {', '.join(tasks)}.")

    def state(self, task: str) -> State:
        """Publishes the task's starting model first if need be, so that an upgrade cannot change its base."""
        if task not in self.releases.catch_up().states:
            self.check_task(task)
        if task not in self.releases.states:  # the check reads on, and may have found it just published
            model = self.starting[task]
            lineage = self.based_on(model, self.put(_definition_of(model)))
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

    def known_state(self, task: str) -> State | None:
        known = task in self.releases.catch_up().states or task in self.starting
        return self.state(task) if known else None

    def put(self, definition: Definition) -> File:
        return self.model_store.put(f"the task {definition.task.name}", encode(definition))

    def based_on(self, model: Model[Any], definition: File) -> Lineage:
        file = self.model_store.put(model.version, model.to_bytes())
        return Lineage(file, file, definition)

    def record(
        self,
        task: str,
        state: State | None,
        action: Action,
        by: str,
        reason: str = "",
        lineage: Lineage | None = None,
        key: str | None = None,
    ) -> Release:
        if state and action != "publish":
            check_not_stopped(task, state)
        release = Release(
            task=task,
            parent=state.head if state else None,
            action=action,
            by=by,
            reason=reason,
            lineage=lineage,
            key=key,
        )
        if not self.releases.propose(release):
            if state and action in ("publish", "request"):  # these do not depend on what came before
                return self.record(task, self.state(task), action, by, reason, lineage, key)
            raise InputError(
                f"Something else was decided for {task} at the same moment. Look, and try again."
            )
        return release


def check_not_stopped(task: str, state: State) -> None:
    if state.stopped:
        raise InputError(f"Nothing can be decided for {task}. {state.stopped}")


def better_base(task: str, state: State) -> Model[Any] | None:
    """The bundled model that has replaced the task's base. A user's own base is never replaced."""
    method = bundled.superseded(task).get(state.base.name)
    return bundled_model(task, method) if method else None


def _definition_of(model: Model[Any]) -> Definition:
    """A starting model with a bundled task's name and labels has that task's guard examples."""
    own = bundled.find(model.task.name) if model.task.name in bundled.folders() else None
    fits = own and set(own.labels) <= set(model.task.labels)
    return Definition.of(replace(model.task, guard=own.guard if own and fits else None))
