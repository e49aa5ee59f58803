"""A paper that is labelled for every stage, and the examples that it gives each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tagengine import Document, Example, Span
from tagengine.core import bundled, layout
from tagengine.core.documents import shifted
from tagengine.core.results import Result
from tagengine.pipeline import interruptions

ZONES = bundled.find("manuscript")
_LABELS = {zone: set(bundled.find(task).labels) for zone, task in ZONES.stages.items()}


class Paper(NamedTuple):
    zones: Example
    fields: list[Span]
    """Those of its header and its reference list."""

    known: frozenset[str] | None = None
    """The labels among them that are complete, if not all are."""

    def parts(self, zone: str) -> Iterator[Example]:
        """What the zone's stage would be given."""
        text, labels = self.zones.text, self.known and self.known & _LABELS[zone]
        fields = [span for span in self.fields if span.label in (labels or _LABELS[zone])]
        for run in interruptions.runs(Result(Document(text), ZONES, "", list(self.zones.spans))):
            if run[0].label == zone and labels != frozenset():
                start, end = run[0].start, run[-1].end
                inside = shifted((s for s in fields if start <= s.start < s.end <= end), -start)
                own = layout.sliced(self.zones.layout, start, end)
                yield Example(interruptions.joined(text, run), inside, self.zones.id, labels, own)


def lines_of(text: str) -> list[tuple[int, int]]:
    return [line.span() for line in re.finditer(r"\S(?:[^\n]*\S)?", text)]


def merged(spans: Iterable[Span]) -> list[Span]:
    """Neighbours with one label as one span."""
    found = list[Span]()
    for span in spans:
        start = found.pop().start if found and found[-1].label == span.label else span.start
        found.append(Span(start, span.end, span.label))
    return found
