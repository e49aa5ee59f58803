"""Adds a task or a model, or changes a task."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

import tagengine
from tagengine import Example, InputError, Model, Task
from tagengine.methods.blank import check
from tagengine.pipeline.loading import bundled_model
from tagengine.pipeline.stages import stage_tasks
from tagstream.learning.definition import Definition
from tagstream.learning.registry import Registry, better_base
from tagstream.learning.releases import Lineage, Release, State


class Published(NamedTuple):
    release: Release
    changed: tuple[str, ...] = ()
    """The task's keys that differ from before."""


class Publisher:
    def __init__(self, registry: Registry) -> None:
        self.registry, self.corrections = registry, registry.corrections

    def publish_model(self, model: Model[Any], by: str, guard: Iterable[Example] | None = None) -> Release:
        """The model goes live, and becomes the base that corrections are applied to."""
        task, state = model.task, self.registry.known_state(model.task.name)
        self._check_stages(task)
        if earlier := self.registry.best_definition(task.name, state):
            labels = tuple(dict.fromkeys(task.labels + earlier.task.labels))
            task = replace(task, labels=labels, approval=task.approval or earlier.task.approval)
            guard = earlier.guard_examples() if guard is None else guard
        definition = self.registry.put(self._following(earlier, Definition.of(task, guard or ())))
        return self.registry.record(
            task.name, state, "publish", by, "Trained offline.", self.registry.based_on(model, definition)
        )

    def upgrade(self, task: str, by: str) -> Release | None:
        """The live model serves on until the new base has learned the corrections. None if it is current."""
        state = self.registry.state(task)
        if not (model := better_base(task, state)):
            return None
        reason = f"Changed the base from {state.base.name} to the bundled {model.version}."
        return self.registry.record(
            task, state, "define", by, reason, self.registry.based_on(model, state.definition)
        )

    def changed(self, keys: Mapping[str, Any], path: Path) -> Task:
        """The task that a TOML file asks for. A learned base keeps its labels, since it still gives them."""
        state = self.registry.known_state(name := str(keys["name"]))
        if not (state and (earlier := self._current(name, state))):
            return Task.of(keys, path)
        base = self.registry.model(state.base)
        if base.method != "rules" and isinstance(labels := keys.get("labels"), list):
            kept = [label for label in base.task.labels if label not in labels]
            keys = {**keys, "labels": kept + labels}
        return Task.of(keys, path, earlier)

    def _current(self, name: str, state: State) -> Task | None:
        definition = self.registry.best_definition(name, state)
        if definition and definition.format == 1:  # when the base alone decided these
            base = self.registry.model(state.base).task
            return replace(definition.task, html=base.html, split=base.split)
        return definition.task if definition else None

    def _check_stages(self, task: Task) -> None:
        """Its own, and those of every task that it is a stage of."""
        tasks = self.registry.tasks() | {task.name: task}

        def find(name: str) -> Task | None:
            return tasks.get(name) or (model.task if (model := bundled_model(name)) else None)

        try:
            for each in (task, *tasks.values()):
                stage_tasks(each, find)
        except InputError as error:
            raise InputError(
                f"{task.name} cannot be published: {error}. Publish inner stages first."
            ) from None

    def publish_task(self, task: Task, by: str, guard: Iterable[Example] | None = None) -> Published | None:
        """A learned base stays, and gains the task's labels. Otherwise the task's rules are the base.

        None if nothing changes.
        """
        rules = tagengine.train([], task, "rules")
        task, state = replace(task, labels=rules.task.labels), self.registry.known_state(task.name)
        check(task)
        self._check_stages(task)
        earlier = self.registry.best_definition(task.name, state)
        if guard is None and not task.guard and earlier:
            definition = Definition(task=task, guard=earlier.guard)
        else:
            definition = Definition.of(task, guard)
        definition = self._following(earlier, definition)
        if not state:
            lineage = self.registry.based_on(rules, self.registry.put(definition))
            return Published(self.registry.record(task.name, None, "publish", by, "A new task.", lineage))
        changes = task.changes_from(self._current(task.name, state) or task)
        if earlier and definition.guard != earlier.guard:
            changes["guard"] = f"{len(definition.guard):,} examples, was {len(earlier.guard):,}"
        if not changes and self.registry.is_intact(state.definition):
            return None
        file, is_learned = self.registry.put(definition), self.registry.model(state.base).method != "rules"
        lineage = Lineage(state.base, state.base, file) if is_learned else self.registry.based_on(rules, file)
        listed = "; ".join(f"{key}: {change}" for key, change in changes.items())
        reason = f"Changed {listed}." if changes else "Published again, since its file was damaged."
        return Published(
            self.registry.record(task.name, state, "define", by, reason, lineage), tuple(changes)
        )

    def _following(self, earlier: Definition | None, definition: Definition) -> Definition:
        if not earlier:
            return definition
        gained = set(definition.task.labels) - set(earlier.task.labels)
        added = dict.fromkeys(sorted(gained), self.corrections.catch_up().position)
        return replace(definition, added=earlier.added | added)
