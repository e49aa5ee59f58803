"""Writes XML as strings, which keeps text exactly and is quicker than building trees."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tagengine.formats.inline import escape, quote

Attributes = Mapping[str, str]
Element = tuple[str, Attributes]

_NONE: Attributes = {}


class Mark(NamedTuple):
    """An element around a stretch of text."""

    start: int
    end: int
    tag: str
    attributes: Attributes = _NONE


def marked(text: str, marks: Iterable[Mark], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with the tags of `marks`, which nest properly and come in order, outer first."""
    escaped = str if escape(own := text[start:end]) == own else escape
    parts, unclosed = list[str](), [(sys.maxsize, "")]
    for first, last, tag, attributes in (*marks, (start + len(own), 0, "", _NONE)):
        while unclosed[-1][0] <= first:
            closes, closed = unclosed.pop()
            parts.append(f"{escaped(text[start:closes])}</{closed}>")
            start = closes
        parts += escaped(text[start:first]), opening_tag(tag, attributes) if attributes else f"<{tag}>"
        unclosed.append((last, tag))
        start = first
    return "".join(parts[:-1])


def element(tag: str, markup: str = "", attributes: Attributes = _NONE) -> str:
    return f"{opening_tag(tag, attributes)}{markup}</{tag}>"


def leaf(tag: str, value: object, attributes: Attributes = _NONE) -> str:
    """An element that holds a value, or nothing if there is no value."""
    return element(tag, escape(str(value)), attributes) if value else ""


def lines(tag: str, children: Iterable[str], attributes: Attributes = _NONE) -> str:
    """An element with a line for each child, or nothing if there is none."""
    content = "\n".join(filter(None, children))
    return content and element(tag, f"\n{content}\n", attributes)


def opening_tag(tag: str, attributes: Attributes) -> str:
    for name, value in attributes.items():
        tag = f"{tag} {name}={quote(value)}"
    return f"<{tag}>"
