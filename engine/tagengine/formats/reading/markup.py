"""What the readers of other tools' labels share: from elements to spans, and tidying white space."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import cast

from lxml import etree

from tagengine.core.documents import Example, Span
from tagengine.formats.source import within_limit

Bounds = tuple[int, int, str]


def name(element: etree._Element) -> str:
    return element.tag.rpartition("}")[2]


def line(element: etree._Element) -> int:
    return cast(int, element.sourceline)


def fields(
    root: etree._Element, label_of: Callable[[etree._Element], str | None]
) -> tuple[str, list[Bounds]]:
    """The text under `root`, and where its outermost elements that have a label lie."""
    parts: list[str] = []
    found: list[Bounds] = []

    def visit(element: etree._Element, position: int, in_field: bool) -> int:
        parts.append(element.text or "")
        position += len(parts[-1])
        for child in element:
            if isinstance(child.tag, str):  # not a comment
                label = None if in_field else label_of(child)
                start, position = position, visit(child, position, in_field or bool(label))
                if label:
                    found.append((start, position, label))
            parts.append(child.tail or "")
            position += len(parts[-1])
        return position

    visit(root, 0, False)
    return "".join(parts), found


def example(text: str, found: Iterable[Bounds], id: str | None = None) -> Example:
    """An example whose spans have no white space at their ends."""
    spans = []
    for start, end, label in sorted(found):
        if core := text[start:end].strip():
            first = text.index(core, start)
            spans.append(Span(first, first + len(core), label, core))
    return Example(within_limit(text), spans, id)


def bounds(labelled: Example) -> list[Bounds]:
    return [(span.start, span.end, span.label) for span in labelled.spans]


def respaced(labelled: Example, is_layout: Callable[[str], bool] = bool) -> Example:
    """The example with one space for each run of white space that is layout, and none at its ends."""
    ends, removed = [0], [0]

    def shorten(run: re.Match[str]) -> str:
        if not is_layout(run[0]):
            return run[0]
        kept = " " if run.start() > 0 and run.end() < len(labelled.text) else ""
        ends.append(run.end())
        removed.append(removed[-1] + len(run[0]) - len(kept))
        return kept

    def moved(offset: int) -> int:
        return offset - removed[bisect_right(ends, offset) - 1]

    text = re.sub(r"\s+", shorten, labelled.text)
    return example(
        text, [(moved(start), moved(end), label) for start, end, label in bounds(labelled)], labelled.id
    )
