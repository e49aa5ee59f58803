"""How long work reports on itself, without the engine knowing about terminals."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

Step = TypeVar("Step")

Progress = Callable[[Sequence[Any], str], Iterable[Any]]
"""Takes the steps of a job and its description, and yields the steps; `rich.progress.track` is one."""


def silently(steps: Sequence[Step], description: str) -> Iterable[Step]:
    return steps
