"""What goes into a model and what comes out. Offsets count code points, and ends are exclusive."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from tagengine.core.layout import Layout

MAX_TEXT_LENGTH = 5_000_000

Range = tuple[int, int]
TextType = Literal["plain", "html"]


class Span(msgspec.Struct, gc=False):  # tagging makes many, and a dataclass is slow to make
    start: int
    end: int
    label: str
    text: str = ""
    confidence: float = 1.0


class Link(msgspec.Struct, frozen=True):
    """The part of a text at the offset `source` belongs with those at `targets`, and no others."""

    source: int
    targets: tuple[int, ...]


@dataclass(slots=True)
class Document:
    text: str
    id: str | None = None
    task: str | None = None
    meta: Any = field(default_factory=dict)
    layout: Layout = ()
    corrected: Sequence[Span] | None = None
    """Spans to take in place of the model's. Their stages are tagged as usual."""
    type: TextType | None = None
    """If it is not stated, a task that reads HTML tells by the text."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Values that its sender knows already, by their keys."""
    embedded: Sequence[Any] = ()
    """The JSON-LD and microdata of the page that it came from."""
    links: Sequence[Link] = ()
    """To take in place of those that rules would make. Of two for one part, the later counts."""


@dataclass(slots=True)
class Example:
    """A labelled text. If it names `labels`, all others are unknown in it rather than absent."""

    text: str
    spans: Sequence[Span]
    id: str | None = None
    labels: frozenset[str] | None = None
    layout: Layout = ()
    links: Sequence[Link] = ()
    """See `links.examples`. They are remembered, and teach nothing."""

    @property
    def document(self) -> Document:
        return Document(self.text, self.id, layout=self.layout)

    def covers(self, label: str) -> bool:
        return self.labels is None or label in self.labels


def default_id(task: str, text: str) -> str:
    return hashlib.sha256(f"{task}\0{text}".encode(errors="surrogatepass")).hexdigest()[:16]


def shifted(spans: Iterable[Span], by: int) -> list[Span]:
    return [Span(each.start + by, each.end + by, each.label, each.text, each.confidence) for each in spans]


def flatten(spans: Iterable[Span]) -> list[Span]:
    """The spans in text order, with the longer kept wherever two overlap."""
    longest_first = sorted(spans, key=lambda span: (span.start - span.end, span.start, span.label))
    taken = bytearray(max((span.end for span in longest_first), default=0))
    kept = []
    for span in longest_first:
        # Whatever is already kept is at least as long, so an overlap must cover one of this span's ends.
        if span.end > span.start and not (taken[span.start] or taken[span.end - 1]):
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)
