"""A corrected message of a task that has `items`, as examples for the tasks of those items."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tagengine.core import layout
from tagengine.core.documents import Example, Span, shifted
from tagengine.core.errors import InputError
from tagengine.core.task import Task
from tagengine.core.unwrapping import Unwrapped
from tagengine.formats.messages import ItemBounds
from tagengine.pipeline import steps


class _Part(NamedTuple):
    start: int
    end: int
    task: str


def of_items(
    whole: Example, listed: Sequence[ItemBounds] | None, tasks: Mapping[str, Task]
) -> list[tuple[str, Example]]:
    """`tasks` are those of the items, which are found in the inline XML, or else `listed`."""
    roots = {task.root: name for name, task in tasks.items()}
    wrappers = [_Part(span.start, span.end, roots[span.label]) for span in whole.spans if span.label in roots]
    parts = sorted(wrappers or (_Part(each.start, each.end, each.task) for each in listed or ()))
    _check(parts, whole.text, tasks)
    starts, held = [part.start for part in parts], [list[Span]() for _ in parts]
    for span in whole.spans:
        if span.label not in roots:
            owner = bisect_right(starts, span.start) - 1
            if owner < 0 or span.end > parts[owner].end:
                name = f"the {span.label!r} span {span.start}-{span.end}"
                raise InputError(f'{name} does not lie within one item; add or widen one under "items"')
            held[owner] += shifted([span], -starts[owner])
    found, ids = [], steps.ids((tasks[task], whole.text[start:end]) for start, end, task in parts)
    for (start, end, task), spans, id in zip(parts, held, ids, strict=True):
        own = Example(whole.text[start:end], spans, id, whole.labels, layout.sliced(whole.layout, start, end))
        found.append((task, Unwrapped(own.text).example(own) if tasks[task].split == "lines" else own))
    return found


def _check(parts: Sequence[_Part], text: str, tasks: Mapping[str, Task]) -> None:
    if not parts:
        raise InputError('the message has no "items" to learn from')
    position = 0
    for start, end, task in parts:
        if task not in tasks:
            raise InputError(f"the task of the item at {start}-{end} must be {' or '.join(tasks)}")
        if not position <= start < end <= len(text):
            raise InputError(f"the item at {start}-{end} is empty, overlaps another or lies outside the text")
        position = end
