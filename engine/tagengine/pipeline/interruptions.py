"""A stage reads on past what interrupts it, such as a running header, which it sees as spaces."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from tagengine.core.documents import Span
from tagengine.core.results import Result

_IN_BLOCK = re.compile(r"\S(?:[^\n\t]*\S)?")
_STRETCH = re.compile(r"\S+(?:\s\S+)*")


def runs(result: Result) -> list[list[Span]]:
    """Where the task has `interruptions`, spans of one label with nothing else between them go together."""
    if not (skipped := result.task.interruptions):
        return [[span] for span in result.spans]
    found, text, reached, goes_on = list[list[Span]](), result.document.text, 0, False
    for span in result.spans:
        goes_on &= not text[reached : span.start].strip()
        reached = span.end
        if span.label not in skipped:
            if not (goes_on and found[-1][0].label == span.label):
                found.append([])
            found[-1].append(span)
            goes_on = True
    return found


def joined(text: str, run: Sequence[Span]) -> str:
    """From the first span to the last, with each gap as spaces. Its last line stays, for the indent."""
    parts = [text[run[0].start : run[0].end]]
    for before, span in pairwise(run):
        gap = text[before.end : span.start]
        if gap.strip():
            ending = gap[len(gap.rstrip()) :]
            gap = ending[max(ending.rfind("\n"), 0) :].rjust(len(gap))
        parts += gap, text[span.start : span.end]
    return "".join(parts)


def around_blanks(spans: Iterable[Span], text: str) -> Iterator[Span]:
    """Each span as the real text has it: in pieces, if its stage saw part of it as spaces."""
    for span in spans:
        if text.startswith(span.text, span.start):
            yield span
            continue
        pieces, start, reached = [], span.start, span.start
        for stretch in _STRETCH.finditer(span.text):
            if text[reached : span.start + stretch.start()].strip():
                pieces.append((start, reached))
                start = span.start + stretch.start()
            reached = span.start + stretch.end()
        for first, end in (*pieces, (start, reached)):
            yield Span(first, end, span.label, text[first:end], span.confidence)


def within_blocks(spans: Iterable[Span]) -> Iterator[Span]:
    """Each span of a page, in a piece for each line or table cell."""
    for span in spans:
        if "\n" not in span.text and "\t" not in span.text:
            yield span
            continue
        for piece in _IN_BLOCK.finditer(span.text):
            if any(map(str.isalnum, piece[0])):
                yield Span(
                    span.start + piece.start(),
                    span.start + piece.end(),
                    span.label,
                    piece[0],
                    span.confidence,
                )
