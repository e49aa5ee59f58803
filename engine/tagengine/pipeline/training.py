"""Training, for a task given by name or by file."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tagengine.core import bundled
from tagengine.core.documents import Example
from tagengine.core.task import Task
from tagengine.methods.model import Model
from tagengine.selection import training
from tagengine.selection.learning import Selection


def train(
    examples: Iterable[Example],
    task: Task | str | Path | None = None,
    method: str | None = None,
    **settings: Any,
) -> Model[Any]:
    """A new model. The `settings` are `features`, `options`, `seed` and `progress`."""
    return training.train(examples, _task(task), method, **settings)


def select(
    examples: Iterable[Example],
    task: Task | str | Path | None = None,
    method: str | None = None,
    **settings: Any,
) -> Selection:
    """Learns which features to extract. The `settings` are those of `selection.training.select`."""
    return training.select(examples, _task(task), method, **settings)


def _task(task: Task | str | Path | None) -> Task:
    return task if isinstance(task, Task) else bundled.find(task) if task else Task(name="document")
