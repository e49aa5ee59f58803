"""The rules of every table that is read: a document a row, under a header that names the text's column."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from math import isnan

import msgspec

from tagengine.core.documents import Document, Example
from tagengine.core.errors import InputError
from tagengine.formats.source import Source, within_limit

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

Row = tuple[int, list[str]]
"""Its number, and its cells."""


class OtherColumns(dict[str, str]):
    """The `meta` of a row. All rows of a table have the same keys, so they can be written as columns."""


def examples(source: Source) -> Iterator[Example]:
    raise InputError(
        f"{source.name}: a table holds documents to tag, not labelled examples; "
        "tag it, and correct the XML or JSON Lines"
    )


def documents(
    source: Source, header_row: Row, rows: Iterable[Row], separator: str = ","
) -> Iterator[Document]:
    """Those of the rows below the header."""
    line, header = header_row
    keys = [key(name) for name in header]
    text_at = text_column(source, header_row)
    id_key = key(source.hints.id_column or "id")
    paths = source.hints.paths
    task_column = None if paths.task_field == "task" else paths.task_field
    for name in filter(None, [source.hints.id_column, task_column, *paths.fields.values()]):
        if key(name) not in keys:
            raise source.error(line, f"no column is named {name!r}")
    if twice := [name for name, own in zip(header, keys, strict=True) if own and keys.count(own) > 1]:
        raise source.error(line, f"two columns are named {twice[0]!r}")
    id_at = keys.index(id_key) if id_key in keys else None

    def document(cells: list[str]) -> Document:
        if any(cells[len(header) :]):
            raise InputError(
                f"the row has more cells than the header; a cell with {separator!r} needs quotes"
            )
        if len(cells) <= text_at:
            raise InputError(f"the row ends before the column {header[text_at]!r}")
        row = dict(enumerate(cells + [""] * (len(header) - len(cells))))
        fields = paths.stated(lambda name: row[keys.index(key(name))])
        task = task_column and row[keys.index(key(task_column))]
        text, id = row.pop(text_at), None if id_at is None else row.pop(id_at, None)
        meta = OtherColumns(
            (header[at] if keys[at] else f"column {at + 1}", cell)
            for at, cell in row.items()
            if at < len(header) and (keys[at] or cell)
        )
        return Document(
            within_limit(text), id or None, task or None, meta, type=paths.text_type, fields=fields
        )

    return source.parse(document, (row for row in rows if row[0] > line))


def headers(source: Source, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that name a text column and have only titles above."""
    widest = 0
    for line, cells in rows:
        width = sum(map(bool, cells))
        if (width > widest or width == widest == 1) and _text_columns(source, cells):
            yield line, cells
        widest = max(widest, width)


def rank(header: Row) -> tuple[int, int, int]:
    """Of several `headers`, the widest is taken, and then the first."""
    line, cells = header
    return sum(map(bool, cells)), len(cells), -line


def no_header(source: Source, line: int = 1) -> InputError:
    wanted = source.hints.text_column or "text"
    return source.error(line, f"found no header with a column named {wanted!r}; name one with --text-column")


def text_column(source: Source, header_row: Row) -> int:
    line, header = header_row
    if not (found := _text_columns(source, header)):
        raise no_header(source, line)
    if len(found) > 1:
        names = " or ".join(repr(header[at]) for at in found)
        raise source.error(line, f"the text could be in {names}; choose with --text-column")
    return found[0]


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that are not empty, without spaces around their cells."""
    return ((line, [cell.strip(" \t") for cell in row]) for line, row in rows if any(map(str.strip, row)))


def as_text(value: object) -> str:
    """A typed cell as it would stand in CSV."""
    match value:
        case str():
            return value.replace("\r\n", "\n").replace("\r", "\n")
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():  # a spreadsheet has no integers, nor has a data frame's column with a gap
            return "" if isnan(value) else str(value).removesuffix(".0")
        case datetime() if value.time() == time() and not value.tzinfo:
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case bytes():
            try:
                return as_text(value.decode())
            except UnicodeDecodeError:
                return value.hex()
        case list() | dict():
            return msgspec.json.encode(value, enc_hook=str).decode()
    return str(value)


def _text_columns(source: Source, header: list[str]) -> list[int]:
    named = source.hints.text_column
    for names in [(key(named),)] if named else [("text",), TEXT_NAMES]:
        if found := [at for at, name in enumerate(header) if key(name) in names]:
            return found
    return []


def key(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())
