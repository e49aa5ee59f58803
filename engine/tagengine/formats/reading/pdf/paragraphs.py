"""Puts a PDF's printed lines back into the paragraphs, or entries of a list, that they were wrapped from."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tagengine.core.documents import Document
from tagengine.core.layout import sliced

_LABEL = re.compile(r"\[\d+\]|\d{1,3}[.)]\s|[•▪●]")
_INDENT = 0.006
_NEIGHBOURS = 40


class _Line(NamedTuple):
    text: str
    start: int
    page: int
    left: float
    right: float
    bottom: float
    height: float


def paragraphs(whole: Document, entries: bool) -> Iterator[Document]:
    """Among `entries`, a full stop ends one unless an indent shows that it goes on."""
    lines = list(_lines(whole))
    first = 0
    for index, line in enumerate(lines, 1):
        if index == len(lines) or not _goes_on(lines, first, index, entries):
            start, end, first = lines[first].start, line.start + len(line.text), index
            yield Document(whole.text[start:end], layout=sliced(whole.layout, start, end))


def _lines(whole: Document) -> Iterator[_Line]:
    for found in re.finditer(".+", whole.text):
        layout = sliced(whole.layout, *found.span())
        main = max(layout, key=lambda each: (not each.raised, each.end - each.start))
        boxes = [each.box for each in layout if each.box]
        _, top, _, bottom = main.box or boxes[0]
        yield _Line(found[0], found.start(), main.page or 0, boxes[0][0], boxes[-1][2], bottom, bottom - top)


def _goes_on(lines: list[_Line], first: int, index: int, entries: bool) -> bool:
    """Whether the line at `index` belongs to the paragraph that began at `first`."""
    last, line = lines[index - 1], lines[index]
    if line.page != last.page or abs(line.height - last.height) > 0.08 * last.height:
        return False
    if line.bottom <= last.bottom:  # the next column
        return line.text[0].islower()
    near = [
        each for each in lines[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS] if each.page == last.page
    ]
    steps = (below.bottom - above.bottom for above, below in pairwise(near))
    pitch = min((step for step in steps if step > 0.95 * last.height), default=last.height)
    if line.bottom - last.bottom > min(1.3 * pitch, 3 * last.height):
        return False
    shift, indent = line.left - last.left, last.left - lines[first].left
    if shift > _INDENT:  # a hanging indent, or the next paragraph's first line
        return first == index - 1 and _is_full(last, line, near)
    if indent > _INDENT:
        return shift > -_INDENT
    stopped = entries and last.text.endswith(".") and not _LABEL.match(lines[first].text)
    return not (stopped or _LABEL.match(line.text)) and _is_full(last, line, near)


def _is_full(line: _Line, following: _Line, near: list[_Line]) -> bool:
    """Whether the next word would not have fitted."""
    column = sorted(each.right for each in near if abs(each.left - line.left) < 0.08)
    # A header or caption may be wider than the column. Where no line is long, none shows the margin.
    margin = max(column[-1 - len(column) // 8], line.left + 0.3)
    letter = (line.right - line.left) / len(line.text)
    return line.right + letter * (len(following.text.split(" ")[0]) + 4) > margin
