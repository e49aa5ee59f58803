"""CoNLL: a token a line with its tag in the last column, and a blank line after each sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tagengine.core.documents import Example
from tagengine.formats.reading import markup
from tagengine.formats.source import MAX_RECORD_LENGTH, Source

_TAG = re.compile(r"[Oo]|([BIESLU])[-_](.+)", re.IGNORECASE)
_ROW = rb"[ \t]*+\S++(?:[ \t]++\S++){0,9}?[ \t]++(?:O|[BIESLU]-\S++)[ \t]*+(?:[\r\n]\s*+|\Z)"
OPENING = rb"(?:#.*+\s++)*?(?:-DOCSTART-|(?:%s){3})" % _ROW

Row = tuple[str, str, str]
"""A token, the letter of its tag, and its label."""


def examples(source: Source) -> Iterator[Example]:
    return source.parse(_example, _sentences(source))


def _sentences(source: Source) -> Iterator[tuple[int, list[Row]]]:
    rows: list[Row] = []
    first, length = 0, 0
    for number, line in source.lines():
        cells = [cell.strip() for cell in line.strip().split("\t")] if "\t" in line.strip() else line.split()
        if not cells or cells[0].startswith("-DOCSTART-"):
            if rows:
                yield first, rows
            rows, length = [], 0
        elif len(cells) > 1 and (tag := _TAG.fullmatch(cells[-1])):
            first, length = first if rows else number, length + len(line)
            rows.append((cells[0], (tag[1] or "O").upper(), tag[2] or ""))
            if length > MAX_RECORD_LENGTH:
                raise source.error(first, f"the sentence is longer than {MAX_RECORD_LENGTH:,} characters")
        elif rows or not line.startswith("#"):
            raise source.error(number, "expected a token and, in the last column, a tag such as O or B-city")
    if rows:
        yield first, rows


def _example(rows: list[Row]) -> Example:
    """One rule reads IOB1, IOB2, BIOES and BILOU: I, E and L continue an open span of their label."""
    found: list[markup.Bounds] = []
    position, open_label = 0, ""
    for token, letter, label in rows:
        if label:
            start = found.pop()[0] if letter in "IEL" and label == open_label else position
            found.append((start, position + len(token), label))
        position, open_label = position + len(token) + 1, label if letter in "BI" else ""
    return markup.example(" ".join(token for token, _, _ in rows), found)
