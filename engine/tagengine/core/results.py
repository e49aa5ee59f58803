"""A tagged document: what every output format is written from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tagengine.core.documents import Document, Span, default_id
from tagengine.core.task import Task


@dataclass(slots=True)
class Result:
    document: Document
    task: Task
    model: str
    spans: list[Span]
    items: Sequence[Item] | None = None
    """The parts of a document that was split before tagging. `spans` then holds all of theirs."""

    @property
    def id(self) -> str:
        given = self.document.id
        return default_id(self.task.name, self.document.text) if given is None else given

    @property
    def confidence(self) -> float:
        """That of the weakest span; a half if there is none."""
        return min([span.confidence for span in self.spans], default=0.5)

    @property
    def parts(self) -> list[Result]:
        """The results that one model made: each item's, or this one."""
        return [self] if self.items is None else [item.result for item in self.items]


class Item(NamedTuple):
    start: int
    """Where the item's text begins in the whole."""
    result: Result


class Tagger(Protocol):
    """A model, or a splitter in front of models."""

    @property
    def task(self) -> Task: ...

    @property
    def version(self) -> str: ...

    def results(self, documents: Sequence[Document]) -> list[Result]: ...
