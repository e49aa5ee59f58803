"""The text of a Word file as it reads with all changes accepted: one line for each paragraph or note."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree
from msgspec.structs import replace

from tagengine.core.documents import Document
from tagengine.core.layout import Layout, Run, joined, superscript
from tagengine.formats.reading import isolation, symbols
from tagengine.formats.reading.docx.package import attribute, is_small, parts, value
from tagengine.formats.reading.docx.styles import ON, Lists, Notes, Styles
from tagengine.formats.source import within_limit

OPENING = b"PK\x03\x04"

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"del", "moveFrom", "pPr", "Fallback", "txbxContent", "rt"}


def read(content: bytes) -> Document:
    return _parsed(_whole, content)[0]


def paragraphs(content: bytes) -> list[Document]:
    return _parsed(_paragraphs, content)


def _parsed(parser: isolation.Parser, content: bytes) -> list[Document]:
    if is_small(content):  # it can do no harm, and is read sooner than a child would start
        return [Document(text, layout=layout) for text, layout in parser(content)]
    return isolation.parsed(parser, content)


def _whole(content: bytes) -> list[tuple[str, Layout]]:
    lines = _Reader(content).lines(numbers=True)
    text, layout = joined([run for runs in lines for run in (("\n", None), *runs)][1:])
    return [(within_limit(text), layout)]


def _paragraphs(content: bytes) -> list[tuple[str, Layout]]:
    lines = map(joined, _Reader(content).lines(numbers=False))
    return [(within_limit(text), layout) for text, layout in lines if text.strip()]


class _Reader:
    def __init__(self, content: bytes) -> None:
        found = parts(content)
        self._body, self._styles = found["document"], Styles(found["styles"])
        self._lists = Lists(found["numbering"], self._styles)
        self._notes = {kind: Notes(kind, found) for kind in ("footnote", "endnote")}
        self._cited = {kind: list[tuple[str, etree._Element]]() for kind in self._notes}

    def lines(self, numbers: bool) -> Iterator[list[Run]]:
        runs: list[Run] = []
        for paragraph in _shown_paragraphs(self._body):
            runs += self._runs(paragraph)
            # Deleting a paragraph's mark joins it to the next.
            if any(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{x}") is not None for x in ("del", "moveFrom")):
                continue
            if numbers and runs:
                look = self._styles.look(paragraph, value(paragraph, "pPr/pStyle"))
                runs.insert(0, (self._lists.label(paragraph), look))
            yield runs
            yield from self._note_lines("footnote")
            runs = []
        if runs:
            yield runs
        yield from self._note_lines("footnote")
        yield from self._note_lines("endnote")

    def _runs(self, paragraph: etree._Element) -> Iterator[Run]:
        style, marking = value(paragraph, "pPr/pStyle"), None
        for text, element, run in _pieces(paragraph):
            if text:
                look = self._styles.look(run, style)
                yield text, replace(look, raised=True) if run is marking else look
            elif notes := self._notes.get(kind := etree.QName(element).localname.removesuffix("Reference")):
                # A mark of the writer's own choice is ordinary text, here and in the note.
                mark = "" if attribute(element, "customMarkFollows") in ON else superscript(notes.next_mark())
                if (note := notes.unread.pop(attribute(element, "id"), None)) is not None:
                    self._cited[kind].append((mark, note))
                marking = run
                yield mark, replace(self._styles.look(run, style), raised=True)

    def _note_lines(self, kind: str) -> Iterator[list[Run]]:
        for mark, note in self._cited[kind]:
            runs: list[Run] = []
            for paragraph in _shown_paragraphs(note):
                look = self._styles.look(paragraph, value(paragraph, "pPr/pStyle"))
                runs += [(" ", None) if runs else (mark, replace(look, raised=True)), *self._runs(paragraph)]
            yield runs
        self._cited[kind].clear()


def _shown_paragraphs(owner: etree._Element) -> Iterator[etree._Element]:
    for paragraph in owner.iter("{*}p"):
        if next(paragraph.iterancestors("{*}Fallback", "{*}del", "{*}moveFrom"), None) is None:
            yield paragraph


def _pieces(element: etree._Element) -> Iterator[tuple[str, etree._Element, etree._Element]]:
    """Each piece's text, element and run. Field codes are left out by not being `t` elements."""
    for child in element.iterchildren("{*}*"):
        name = etree.QName(child).localname
        if name == "t":
            fonts = element.find("{*}rPr/{*}rFonts")
            text = symbols.decoded(child.text or "", None if fonts is None else attribute(fonts, "ascii"))
            yield (
                superscript(text) if value(element, "rPr/vertAlign") == "superscript" else text,
                child,
                element,
            )
        elif name == "sym":
            code = re.fullmatch(
                "(?!000|001|D[89A-F]|FFF[EF])[0-9A-F]{4}", (attribute(child, "char") or "").upper().zfill(4)
            )
            yield (
                symbols.decoded(chr(int(code[0], 16)) if code else "", attribute(child, "font")),
                child,
                element,
            )
        elif name in _CHARACTERS or name in ("footnoteReference", "endnoteReference"):
            yield _CHARACTERS.get(name, ""), child, element
        elif name not in _UNREAD and value(child, "rPr/vanish", "true") in (None, "0", "false"):
            yield from _pieces(child)
