"""A text with each run of white space as one space, which is how a task of single lines knows its input."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import partial

from tagengine.core import layout
from tagengine.core.documents import Document, Example, Span

_SPACE = re.compile(r"\s{2,}|[^\S ]")


def is_wrapped(text: str) -> bool:
    """A quick test, which most short texts fail. If so, unwrapping would change nothing."""
    return "  " in text or not text.isprintable()


class Unwrapped:
    def __init__(self, original: str) -> None:
        self.original, self.text = original, _SPACE.sub(" ", original)
        self._ends, self._short_ends = [0], [0]
        for run in _SPACE.finditer(original) if len(self.text) < len(original) else ():
            self._short_ends.append(self._short_ends[-1] + run.start() - self._ends[-1] + 1)
            self._ends.append(run.end())
        self._shorten = partial(_move, self._ends, self._short_ends, len(self.text))

    @property
    def anchors(self) -> list[tuple[int, int]]:
        """Offsets in the text, each with that in the original, from which the two run side by side."""
        return list(zip(self._short_ends, self._ends, strict=True))

    def document(self, original: Document) -> Document:
        is_as_long = len(self.text) == len(self.original)
        return Document(
            self.text, layout=original.layout if is_as_long else layout.moved(original.layout, self._shorten)
        )

    def example(self, original: Example) -> Example:
        spans = [span for span in _moved(original.spans, self._shorten, self.text) if span.text.strip()]
        return Example(
            self.text, spans, original.id, original.labels, layout.moved(original.layout, self._shorten)
        )

    def restored(self, spans: list[Span]) -> list[Span]:
        if self.text == self.original:
            return spans
        if len(self.text) == len(self.original):  # only line breaks have changed, as in most PDFs
            return [
                Span(s.start, s.end, s.label, self.original[s.start : s.end], s.confidence) for s in spans
            ]
        return _moved(spans, partial(_move, self._short_ends, self._ends, len(self.original)), self.original)


def _move(old: list[int], new: list[int], length: int, offset: int) -> int:
    run = bisect_right(old, offset)
    return min(new[run - 1] + offset - old[run - 1], new[run] if run < len(new) else length)


def _moved(spans: Iterable[Span], move: partial[int], text: str) -> list[Span]:
    bounds = ((move(span.start), move(span.end), span) for span in spans)
    return [Span(start, end, span.label, text[start:end], span.confidence) for start, end, span in bounds]
