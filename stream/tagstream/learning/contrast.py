"""What a correction, or another model, makes of the spans that a model is sure of."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

import msgspec

from tagengine import Example, Span
from tagengine.core.documents import flatten

SURE = 0.9
DROPPED = ""
MOVED = "another mention"
"""What became of a label's one answer, when another was chosen. That is no span left out."""

_PLACES_KEPT = 3


class Change(NamedTuple):
    old: str
    new: str
    """The same label if the span was kept, another label, `DROPPED` or `MOVED`."""

    def __str__(self) -> str:
        return f"{self.old} → {self.new or 'no label'}"


class Contrast(msgspec.Struct, frozen=True, array_like=True, gc=False):
    counts: tuple[tuple[Change, int], ...]
    places: tuple[tuple[int, int, Change], ...]
    """Of the first few spans that were not kept, to show to people."""
    dense: bool = False
    """Whether the model's spans cover most of the text, as in a reference but not in an advert."""

    def besides(self, labels: Collection[str]) -> Contrast:
        """Without the changes from or to some labels."""
        counts = tuple(
            each for each in self.counts if each[0].old not in labels and each[0].new not in labels
        )
        return Contrast(counts, self.places, self.dense)


def contrast(found: Sequence[Span], example: Example, single: Collection[str]) -> Contrast:
    """A span whose edges only moved is kept."""
    given, places = flatten(example.spans), []
    fates = {span.label: MOVED for span in given if span.label in single}
    dense = 2 * sum(span.end - span.start for span in found) > len(example.text)
    # In a familiar dense text, a model that doubts a span's label still knows that something is there.
    familiar = dense and 2 * sum(span.confidence >= SURE for span in found) >= len(found)
    for span in found:
        first = bisect_right(given, span.start, key=attrgetter("end"))
        over = given[first : bisect_left(given, span.end, key=attrgetter("start"))]
        best = max(over, key=lambda each: _fit(each, span), default=None)
        if example.covers(span.label) and (span.confidence >= SURE or (familiar and not best)):
            new = best.label if best else fates.get(span.label, DROPPED)
            places.append((span.start, span.end, Change(span.label, new)))
    changed = [place for place in places if place[2].old != place[2].new]
    counts = Counter(change for _, _, change in places)
    return Contrast(tuple(counts.items()), tuple(changed[:_PLACES_KEPT]), dense)


def _fit(other: Span, span: Span) -> tuple[bool, int]:
    return other.label == span.label, min(other.end, span.end) - max(other.start, span.start)


class Tally(Counter[Change]):
    """Of many documents' sure spans."""

    @classmethod
    def of(cls, contrasts: Iterable[Contrast]) -> Tally:
        tally = cls()
        for each in contrasts:
            for change, count in each.counts:
                tally[change] += count
        return tally

    def changes(self) -> list[tuple[Change, int]]:
        """Commonest first, without the spans that were kept."""
        return [(change, count) for change, count in self.most_common() if change.old != change.new]

    def labelled(self, label: str) -> int:
        return sum(count for change, count in self.items() if change.old == label)

    @property
    def dropped(self) -> float:
        return sum(count for change, count in self.items() if change.new == DROPPED) / max(self.total(), 1)

    @property
    def changed(self) -> float:
        return sum(count for _, count in self.changes()) / max(self.total(), 1)

    def summary(self, most: int = 3) -> str:
        return "; ".join(
            f"{change}, {'once' if count == 1 else f'{count:,} times'}"
            for change, count in self.changes()[:most]
        )
