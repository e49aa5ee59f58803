"""Adds elements to the source of one `mixed-citation` or `aff`, around the markup that it has."""

from __future__ import annotations

import html
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from tagengine.core.documents import Span
from tagengine.formats.inline import escape
from tagengine.formats.writing.marks import Mark, opening_tag

MARKUP = re.compile(
    r"<!--.*?-->|<\?.*?\?>|<!\[CDATA\[(?P<data>.*?)\]\]>|<!(?:[^>\"'\[]++|\"[^\"]*+\"|'[^']*+')*+[>\[]"
    r"|<(?P<closes>/)?(?P<name>[^\s/>]++)(?:[^>\"'/]++|\"[^\"]*+\"|'[^']*+')*+(?P<empty>/)?>",
    re.DOTALL,
)
ASIDES = ("xref", "fn", "target", "institution-id")
"""Elements whose text is no part of a reference or an address."""

_start = attrgetter("start")
_CHARACTER = re.compile(r"&[^;]++;|.", re.DOTALL)
_SCRIPTS = frozenset({"sub", "sup"})
_FACES = _SCRIPTS | {
    *("bold", "fixed-case", "italic", "monospace", "overline", "roman", "sans-serif", "sc", "strike"),
    "underline",
}
_STYLES = _FACES | {"styled-content", "named-content"}
_PHRASES = _STYLES | {"email", "ext-link", "uri", "xref", "inline-formula", "inline-graphic"}

# What the JATS DTD lets each element hold besides text. Those not listed hold nothing else.
_HOLDS = {
    **dict.fromkeys(
        ("article-title", "chapter-title", "data-title", "source", "collab", "comment"), _PHRASES
    ),
    "named-content": _PHRASES,
    "series": _STYLES,
    "addr-line": _STYLES,
    "label": _FACES,
    "institution": _SCRIPTS,
}
_STAND_INS = {"mixed-citation": "named-content", "aff": "addr-line"}


class _Style(NamedTuple):
    name: str
    tag: str
    position: int


class _Cell(NamedTuple):
    """What no new tag may divide: a character, a comment, or an element other than a style."""

    source: str
    text: str
    styles: tuple[_Style, ...]
    name: str | None = None


class Content:
    """The well-formed source between an item's tags."""

    def __init__(self, source: str, item: str) -> None:
        self._stand_in = _STAND_INS[item]
        self._cells = list(_cells(source, item))
        self._owners = [number for number, cell in enumerate(self._cells) for _ in cell.text]
        self.text = "".join(cell.text for cell in self._cells)

    def marked(self, spans: Sequence[Span], marks: Sequence[Mark]) -> str:
        """No style can hold a field, so one that crosses a field's edge is closed and opened again."""
        tags: dict[int, str] = {}
        marks = sorted(marks, key=_start)
        for span in spans:
            first, after = (bisect_left(marks, edge, key=_start) for edge in (span.start, span.end))
            own = [mark for mark in marks[first:after] if mark.start < mark.end <= span.end]
            for mark in self._valid(span, own):
                first, after = self._owners[mark.start], self._owners[mark.end - 1] + 1
                tags[first] = tags.get(first, "") + opening_tag(mark.tag, mark.attributes)
                tags[after] = f"</{mark.tag}>{tags.get(after, '')}"
        return "".join(self._written(tags))

    def _valid(self, span: Span, marks: list[Mark]) -> list[Mark]:
        """A field whose element cannot hold its styles gets a stand-in that can, named after its label."""
        if all(map(self._fits, marks)):
            return marks
        start, kept = span.start, []
        if len(marks) > 2 and marks[-1].tag == "etal":  # in italics, which must not cost the names
            names = [marks[0]._replace(end=max(mark.end for mark in marks[1:-1])), *marks[1:-1]]
            if all(map(self._fits, names)):
                start, kept = marks[-1].start, names
        stand_in = Mark(start, span.end, self._stand_in, {"content-type": span.label})
        return [*kept, stand_in] if self._fits(stand_in) else kept

    def _fits(self, mark: Mark) -> bool:
        cells = self._cells[self._owners[mark.start] : self._owners[mark.end - 1] + 1]
        held = {cell.name for cell in cells} | {style.name for cell in cells for style in cell.styles}
        whole = sum(len(cell.text) for cell in cells) == mark.end - mark.start
        is_marked = len(cells) == 1 and cells[0].name  # a link, say
        return whole and not is_marked and held - {None} <= _HOLDS.get(mark.tag, frozenset())

    def _written(self, tags: dict[int, str]) -> Iterator[str]:
        opened: list[_Style] = []
        seen: set[_Style] = set()
        for number, cell in enumerate([*self._cells, _Cell("", "", ())]):
            while opened and (number in tags or tuple(opened) != cell.styles[: len(opened)]):
                yield f"</{opened.pop().name}>"
            yield tags.get(number, "")
            for style in cell.styles[len(opened) :]:
                yield (
                    re.sub(r"\sid\s*=\s*(\"[^\"]*\"|'[^']*')", "", style.tag) if style in seen else style.tag
                )
                opened.append(style)
                seen.add(style)
            yield cell.source


def _cells(source: str, item: str) -> Iterator[_Cell]:
    styles: tuple[_Style, ...] = ()
    position = 0
    while match := MARKUP.search(source, position):
        yield from _characters(source[position : match.start()], styles)
        position, name = match.end(), match["name"]
        if match["data"] is not None:
            yield from _characters(escape(match["data"]), styles)
        elif match["closes"]:
            styles = styles[:-1]
        elif name in _STYLES and not (match["empty"] or source.startswith("</", position)):
            styles = (*styles, _Style(name, match[0], position))
            continue
        else:
            position = end_of(source, match).end()
            element = source[match.start() : position]
            hidden = name in ASIDES or (name == "label" and item != "aff")
            text = " " if name == "break" else "" if hidden else html.unescape(MARKUP.sub("", element))
            yield _Cell(element, text, styles, name)
        if item == "aff" and name in ("label", "sup"):
            yield _Cell("", " ", styles)  # a marker is no part of the word after it
    yield from _characters(source[position:], styles)


def _characters(source: str, styles: tuple[_Style, ...]) -> Iterator[_Cell]:
    return (_Cell(each, html.unescape(each), styles) for each in _CHARACTER.findall(source))


def end_of(source: str, opening: re.Match[str]) -> re.Match[str]:
    """The tag that closes `opening`; itself, if it is empty or a comment."""
    depth = 0
    for match in MARKUP.finditer(source, opening.start()):
        if match["name"] and not match["empty"]:
            depth += -1 if match["closes"] else 1
        if not depth:
            break
    return match
