"""Lays out labelled paragraphs as an author's manuscript: in Word, as a PDF or as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from training.manuscripts.papers import Paper, merged

from tagengine import Example, Span
from tagengine.core.layout import Stretch, superscript

_ROLES = {
    "title": ("Title", "Normal", "heading 1", "Article Title"),
    "heading": ("heading 1", "heading 1", "heading 2", "Normal"),
    "reference": ("Bibliography", "EndNote Bibliography", "List Paragraph", "Normal", "References"),
    "note": ("footnote text", "Normal", "Affiliation"),
    "text": ("Normal", "Normal", "Body Text", "First Paragraph"),
}


class Piece(NamedTuple):
    text: str
    label: str = ""
    raised: bool = False


class Paragraph(NamedTuple):
    zone: str
    pieces: Sequence[Piece]
    kind: str = "text"
    """A key of `_ROLES`."""


def typeset(paragraphs: Sequence[Paragraph], chance: Random) -> Paper:
    return _Typesetter(chance).paper(paragraphs)


class _Typesetter:
    def __init__(self, chance: Random) -> None:
        self.chance, self.form = chance, chance.choice(["word", "pdf", "pdf", "paragraphs", "lines", "lines"])
        self.width = chance.randint(55, 125) if self.form in ("pdf", "lines") else 10**6
        self.raises = self.form in ("word", "pdf") or chance.random() < 0.3
        self.size, self.title_scale = chance.choice([10, 11, 12]), chance.choice([1, 1.17, 1.3, 1.5, 2])
        self.is_bold, self.centres = chance.random() < 0.85, chance.random() < 0.5
        self.roles = {kind: chance.choice(roles) for kind, roles in _ROLES.items()}
        self.hang, self.first_indent = chance.choice([0, 0, 2, 4]), chance.choice([0, 0, 4])
        is_double = self.form == "lines" and chance.random() < 0.15
        self.newline = "\n" * (1 + is_double)
        self.margin = chance.choice([0, 0, 0, 0, 4, 7]) * (
            self.form == "lines"
        )  # as blanked line numbers leave
        self.gaps = {kind: chance.random() < (0.4 if kind == "reference" else 0.6) for kind in _ROLES}
        self.pitch = chance.choice([0.018, 0.026, 0.035, 0.035])
        self.has_pages = self.form == "pdf" or (self.form == "lines" and chance.random() < 0.5)
        self.furniture = chance.choice(
            ["{page}", "{page}", "Page {page} of 31", "{short} {page}", "{short}\n{page}", ""]
        )
        self.text, self.zones, self.fields, self.layout = "", list[Span](), list[Span](), list[Stretch]()
        self.page, self.top, self.short = 1, 0.1, ""

    def paper(self, paragraphs: Sequence[Paragraph]) -> Paper:
        self.short = " ".join(paragraphs[0].pieces[0].text.upper().split()[:5])
        for paragraph in paragraphs:
            reached = len(self.fields)
            for number, line in enumerate(self._wrapped(paragraph)):
                if self.has_pages and self.top > 0.88:
                    self._turn_page()
                indent = self.hang * (number > 0) if paragraph.kind == "reference" else 0
                indent += self.first_indent * (
                    paragraph.zone == "body" and paragraph.kind == "text" and not number
                )
                self._line(line, paragraph, indent, reached)
            if self.gaps[paragraph.kind]:
                self.top += self.pitch * 0.6
                self.text += self.newline * (self.form != "pdf")
        fields = [span for span in self.fields if span.label]
        return Paper(Example(self.text, merged(self.zones), layout=self.layout), fields)

    def _wrapped(self, paragraph: Paragraph) -> Iterator[list[Piece]]:
        line, room = list[Piece](), self.width / (self.title_scale if paragraph.kind == "title" else 1)
        filled = 0
        for piece in paragraph.pieces:
            text = superscript(piece.text) if piece.raised and self.raises else piece.text
            if piece.raised and re.match("[a-z]", text) and piece.label == "authors":
                text = f" {text}"  # or nobody could tell it from the name
            for word in re.findall(r"\s*\S[^\s/–-]*[/–-]?|\s+", text):
                if word == "\n":
                    yield line
                    line, filled = [], 0
                    continue
                may_break = line and (word[0].isspace() or line[-1].text.endswith((" ", "/", "–", "-")))
                if may_break and word.strip() and filled + len(word) > room:
                    yield line
                    line, filled, word = [], 0, word.lstrip()
                filled += len(word)
                joins = line and line[-1][1:] == piece[1:]
                line.append(piece._replace(text=line.pop().text + word if joins else word))
        yield line

    def _line(self, line: Sequence[Piece], paragraph: Paragraph, indent: int, reached: int) -> None:
        """The paragraph's own fields begin at `reached`."""
        kind, length = paragraph.kind, sum(len(piece.text) for piece in line)
        if self.centres and paragraph.zone == "front" and kind != "text" and self.width < 200:
            indent = max(0, self.width - length) // 2
        self.text += " " * (indent + self.margin) * (self.form == "lines")
        first, size = len(self.text), self.size * {"title": self.title_scale, "note": 0.9}.get(kind, 1)
        for text, label, raised in line:
            start, end = len(self.text), len(self.text) + len(text)
            self.text += text
            if text.strip():
                goes_on = len(self.fields) > reached and self.fields[-1].label == label
                begun = self.fields.pop().start if goes_on else end - len(text.lstrip())
                self.fields.append(Span(begun, start + len(text.rstrip()), label))
            bold = self.is_bold and kind in ("title", "heading")
            if self.form == "word":
                self.layout.append(
                    Stretch(start, end, None, None, size, bold, False, raised, self.roles[kind])
                )
            elif self.form == "pdf":
                left, right = (0.12 + 0.76 * (indent + at - first) / self.width for at in (start, end))
                box = (left, self.top, right, self.top + 0.014)
                self.layout.append(
                    Stretch(start, end, self.page, box, size * (0.7 if raised else 1), bold, False, raised)
                )
        self.text = self.text.rstrip(" ") if not self.layout else self.text
        self.zones.append(Span(first, len(self.text), paragraph.zone))
        self.text += self.newline
        self.top += self.pitch

    def _turn_page(self) -> None:
        is_above, fields, self.fields = "short" in self.furniture, self.fields, []
        self.page, self.top = self.page + is_above, 0.04 if is_above else 0.94
        for line in self.furniture.format(page=self.page, short=self.short).splitlines():
            self._line([Piece(line)], Paragraph("margin", []), self.width // 2 * (not is_above), 0)
        self.page, self.top, self.fields = self.page + (not is_above), 0.1, fields
