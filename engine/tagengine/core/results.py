"""A tagged document: what every output format is written from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple, Self

import msgspec

from tagengine.core.documents import Document, Example, Span, default_id
from tagengine.core.task import Task
from tagengine.core.unwrapping import Unwrapped


class Values(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What a document says, normalised. What cannot be read is left out, never guessed."""

    def shifted(self, by: int) -> Self:
        """With any offsets counted from elsewhere."""
        return self


class ItemLink(msgspec.Struct, frozen=True):
    """Between two items or stages of one result, by their ids."""

    kind: str
    source: str
    target: str


@dataclass(slots=True)
class Result:
    document: Document
    task: Task
    model: str
    spans: list[Span]
    stages: Sequence[Item] = ()
    """What other tasks made of its spans, in text order."""
    items: Sequence[Item] | None = None
    """Where the task lists `items`: those results. `spans` are then theirs, and the task's own is a stage."""
    links: Sequence[ItemLink] = ()
    values: Values | None = None
    """Filled in by `tagengine.values.interpreted`."""
    given: Document | None = None
    """The document as it came, if some of `document` is blanked."""

    @property
    def id(self) -> str:
        given = self.document.id
        return default_id(self.task.name, self.document.text) if given is None else given

    @property
    def confidence(self) -> float:
        """The probability that every span is right; a half if there is none."""
        return round(prod([span.confidence for span in self.spans]), 4) if self.spans else 0.5

    @property
    def parts(self) -> list[Result]:
        """Each item's result, or this one."""
        return [self] if self.items is None else [item.result for item in self.items]

    def walk(self, start: int = 0) -> Iterator[Item]:
        """Each result that one model made, outer first, with its offset in the whole text."""
        if self.items is None:
            yield Item(start, self)
        for offset, stage in self.stages:
            yield from stage.walk(start + offset)

    def inner(self) -> Sequence[Item]:
        """The `walk` of its stages."""
        for _, stage in self.stages:
            if stage.stages or stage.items is not None:
                return [each for start, result in self.stages for each in result.walk(start)]
        return self.stages

    def as_seen(self, whole: Result) -> Example:
        """The text as this stage's model saw it, which is what a correction must be made of."""
        example = Example(self.document.text, self.spans, self.id, layout=self.document.layout)
        is_unwrapped = self.task.split == "lines" and self.document is not whole.document
        return Unwrapped(example.text).example(example) if is_unwrapped else example


class Item(NamedTuple):
    start: int
    """Where the item's text begins in the text around it."""
    result: Result

    @property
    def end(self) -> int:
        return self.start + len(self.result.document.text)
