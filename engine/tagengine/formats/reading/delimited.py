"""CSV and TSV: a document a row, under a header that names the text's column."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from tagengine.core.documents import Document, Example
from tagengine.core.errors import InputError
from tagengine.formats.source import MAX_RECORD_LENGTH, Source, within_limit

TEXT_NAMES = (
    "citation",
    "reference",
    "affiliation",
    "posting",
    "description",
    "job description",
    "body",
    "content",
)
"""What the column may be called if none is called "text"."""
HEADER_WITHIN = 30

_NO_SEPARATOR = "\x1f"  # a single column, whose commas need no quotes
OPENING = rb'(?i)(?=.*[,;\t])(?>(?:"?+\w*+"?+[,;\t])*?"?text\b"?)(?:[,;\t]"?+\w*+"?+)*[\r\n]'

csv.field_size_limit(MAX_RECORD_LENGTH)


def documents(source: Source) -> Iterator[Document]:
    lines = (re.sub(r"\r\n?$", "\n", line) for _, line in source.lines())
    opening = list(islice(lines, HEADER_WITHIN))
    separator, header_line, header = _header(source, opening)
    keys = [_key(name) for name in header]
    text_at = _text_columns(source, header)
    if len(text_at) > 1:
        names = " or ".join(repr(header[at]) for at in text_at)
        raise source.error(header_line, f"the text could be in {names}; choose with --text-column")
    id_key = _key(source.hints.id_column or "id")
    if source.hints.id_column and id_key not in keys:
        raise source.error(header_line, f"no column is named {source.hints.id_column!r}")
    if twice := [name for name, key in zip(header, keys, strict=True) if key and keys.count(key) > 1]:
        raise source.error(header_line, f"two columns are named {twice[0]!r}")
    id_at = keys.index(id_key) if id_key in keys else None

    def document(cells: list[str]) -> Document:
        if any(cells[len(header) :]):
            raise InputError(
                f"the row has more cells than the header; a cell with {separator!r} needs quotes"
            )
        if len(cells) <= text_at[0]:
            raise InputError(f"the row ends before the column {header[text_at[0]]!r}")
        row = dict(enumerate(cells + [""] * (len(header) - len(cells))))
        text, id = row.pop(text_at[0]), None if id_at is None else row.pop(id_at, None)
        meta = {
            header[at] if keys[at] else f"column {at + 1}": cell
            for at, cell in row.items()
            if at < len(header) and (keys[at] or cell)
        }
        return Document(within_limit(text), id or None, meta=meta)

    rows = _rows(source, chain(opening, lines), separator)
    return source.parse(document, (row for row in rows if row[0] > header_line))


def examples(source: Source) -> Iterator[Example]:
    raise source.error(
        1, "CSV holds documents to tag, not labelled examples; for CoNLL, give --input-format conll"
    )


def _header(source: Source, opening: list[str]) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the widest row that names a text column and has only titles above."""
    candidates = []
    for separator in (_NO_SEPARATOR, ",", ";", "\t", "|"):
        widest = 0
        with suppress(InputError):  # a wrong separator, or the opening ends inside a cell
            for line, cells in _rows(source, opening, separator):
                width = sum(map(bool, cells))
                if (width > widest or width == widest == 1) and _text_columns(source, cells):
                    candidates.append(((width, len(cells), -line), (separator, line, cells)))
                widest = max(widest, width)
    if not candidates:
        wanted = source.hints.text_column or "text"
        raise source.error(1, f"found no header with a column named {wanted!r}; name one with --text-column")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _text_columns(source: Source, header: list[str]) -> list[int]:
    named = source.hints.text_column
    for names in [(_key(named),)] if named else [("text",), TEXT_NAMES]:
        if found := [at for at, name in enumerate(header) if _key(name) in names]:
            return found
    return []


def _rows(source: Source, lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the number of its first line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, [cell.strip(" \t") for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            line, f'broken CSV ({error}); a quote must close, and is "" inside a cell'
        ) from None


def _key(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())
