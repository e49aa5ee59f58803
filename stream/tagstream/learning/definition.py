"""What the trainer must know of a task beyond its model: its declaration, and its guard examples."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec.structs import replace

from tagengine import Example, Span, Task
from tagengine.features.labelled import check_labels
from tagengine.formats import read_examples
from tagstream.learning.store import Stored

Guard = tuple[str, tuple[tuple[int, int, str], ...], tuple[str, ...] | None]


class Definition(Stored, frozen=True, kw_only=True):
    format: int = 2
    """From 2, a model follows its task's `html` and `split`."""
    task: Task
    guard: tuple[Guard, ...] = ()
    added: dict[str, int] = {}
    """The labels that the task has gained, each with the position of the examples log at the time."""

    @classmethod
    def of(cls, task: Task, guard: Iterable[Example] | None = None) -> Definition:
        """With no `guard` given, the file that the task names is read."""
        if guard is None:
            guard = read_examples([task.guard], task.split) if task.guard else ()
        packed = []
        for example in map(task.adapt, guard):
            check_labels(example, task)
            spans = tuple((span.start, span.end, span.label) for span in example.spans)
            packed.append(
                (example.text, spans, None if example.labels is None else tuple(sorted(example.labels)))
            )
        return cls(task=replace(task, guard=None), guard=tuple(packed))

    def guard_examples(self) -> list[Example]:
        return [
            Example(
                text, [Span(*span) for span in spans], labels=None if labels is None else frozenset(labels)
            )
            for text, spans, labels in self.guard
        ]
