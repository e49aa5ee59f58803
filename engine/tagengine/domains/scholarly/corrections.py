"""A corrected manuscript, as examples for the tasks of its items."""

from __future__ import annotations

from bisect import bisect_right
from typing import Any

import msgspec

from tagengine.core.documents import Example, Span, shifted
from tagengine.core.errors import InputError
from tagengine.domains.scholarly import items
from tagengine.domains.scholarly.manuscript import TASKS
from tagengine.domains.scholarly.splitter.parts import Part, split
from tagengine.formats import jsonl


class _Item(msgspec.Struct):
    start: int
    end: int
    task: str


def examples(record: dict[str, Any]) -> list[tuple[str, Example]]:
    """Each with its task. Items are those of the inline XML, else of "items", else the splitter's."""
    whole = jsonl.example(record)
    wrappers = [Part(s.start, s.end, TASKS[s.label]) for s in whole.spans if s.label in TASKS]
    parts = sorted(wrappers or _listed(record, whole.text))
    if not parts:
        raise InputError("the manuscript has no items to learn from")
    starts, held = [part.start for part in parts], [list[Span]() for _ in parts]
    for span in whole.spans:
        if span.label not in TASKS:
            owner = bisect_right(starts, span.start) - 1
            if owner < 0 or span.end > parts[owner].end:
                name = f"the {span.label!r} span {span.start}-{span.end}"
                raise InputError(f'{name} does not lie within one item; add or widen one under "items"')
            held[owner] += shifted([span], -starts[owner])
    texts = [(task, whole.text[start:end]) for start, end, task in parts]
    found = [
        (task, items.Unwrapped(text).example(spans, id))
        for (task, text), spans, id in zip(texts, held, items.ids(texts), strict=True)
    ]
    for _, example in found:
        example.labels = whole.labels
    return found


def _listed(record: dict[str, Any], text: str) -> list[Part]:
    if record.get("items") is None:
        return split(text)
    try:
        parts = [
            Part(each.start, each.end, each.task) for each in msgspec.convert(record["items"], list[_Item])
        ]
    except msgspec.ValidationError as error:
        raise InputError(f'"items": {error}') from None
    position = 0
    for start, end, task in sorted(parts):
        if task not in TASKS.values():
            raise InputError(f"the task of the item at {start}-{end} must be citations or affiliations")
        if not position <= start < end <= len(text):
            raise InputError(f"the item at {start}-{end} is empty, overlaps another or lies outside the text")
        position = end
    return parts
