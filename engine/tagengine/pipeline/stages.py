"""A task with the models of all of its stages."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from tagengine.core.documents import Document, Span, default_id
from tagengine.core.errors import InputError
from tagengine.core.results import Result
from tagengine.core.task import Task
from tagengine.methods.arguments import checked_documents
from tagengine.methods.model import Model
from tagengine.pipeline import steps
from tagengine.values import staged


class Pipeline:
    """`find` gives a stage's model by its task's name. A task with no stages is a pipeline of one."""

    def __init__(self, model: Model[Any], find: Callable[[str], Model[Any] | None]) -> None:
        self.task, self.models = staged(model.task), {model.task.name: model}

        def task_of(name: str) -> Task | None:
            if found := self.models.get(name) or find(name):
                self.models[name] = found
            return found.task if found else None

        self.tasks = stage_tasks(model.task, task_of)

    @property
    def version(self) -> str:
        """The model's own, unless the output holds other tasks' items."""
        own, *stages = self.models.values()
        if not self.task.items:
            return own.version
        first, *others = (each.version for each in (*stages, *[own] * bool(own.arrays)))
        return default_id(first, "".join(others))[:12]

    @property
    def labels(self) -> tuple[str, ...]:
        """Those of the spans that it gives."""
        shown = [self.tasks[name] for name in self.task.items or [self.task.name]]
        return tuple(dict.fromkeys(label for task in shown for label in task.labels))

    def results(self, documents: Iterable[str | Document], amend: steps.Amend | None = None) -> list[Result]:
        return steps.run(checked_documents(documents), self.task.name, self.models, self.version, amend)

    def tag(self, texts: Iterable[str | Document]) -> list[list[Span]]:
        return [result.spans for result in self.results(texts)]

    def __repr__(self) -> str:
        return f"<{self.task.name} {self.version}>"


def stage_tasks(task: Task, find: Callable[[str], Task | None]) -> dict[str, Task]:
    """The task and its stages, to any depth. Refuses a cycle, and a stage that cannot be found."""
    found = {task.name: staged(task)}
    _visit([task.name], found, find)
    for name in set(task.items or ()) - (found.keys() - {task.name}):
        raise InputError(f"{task.name} lists {name} among its items, but has no such stage")
    return found


def _visit(path: list[str], found: dict[str, Task], find: Callable[[str], Task | None]) -> None:
    """Not a closure, whose cycle would keep a replaced model in memory until the next collection."""
    for name in found[path[-1]].stages.values():
        if name in path:
            raise InputError(f"the stages form a cycle: {' → '.join([*path, name])}")
        if name not in found:
            if not (stage := find(name)):
                raise InputError(f"{path[-1]} has a stage called {name}, for which there is no model")
            found[name] = staged(stage)
            _visit([*path, name], found, find)
