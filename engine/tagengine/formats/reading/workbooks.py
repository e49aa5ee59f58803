"""Excel and OpenDocument workbooks. Each visible sheet with a text column is a table."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import msgspec

from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.formats.reading import isolation, tables
from tagengine.formats.source import Source

MAX_BYTES = 64 << 20
SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_ENTRY = rb"PK\x03\x04.{26}"  # of a ZIP archive, up to its name
# A Word file may hold a workbook, so the first entry of either kind decides.
OPENING = (
    rb"(?=PK\x03\x04)(?s:(?>.*?%b(?:xl|word)/)(?<=xl/)|%bmimetypeapplication/vnd\.oasis\.opendocument\.spreadsheet)"
    % (_ENTRY, _ENTRY)
)

Sheets = dict[str, list[tables.Row]]


def documents(source: Source) -> Iterator[Document]:
    source = replace(source, unit="row")
    try:
        if len(content := source.stream.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(f"a workbook may have {MAX_BYTES:,} bytes; save it as CSV, which has no limit")
        # The library sets aside memory for every cell between a sheet's corners, however small the file.
        sheets: Sheets = msgspec.msgpack.decode(isolation.isolated(_sheets, content), type=Sheets)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    found, columns = [], {}
    for name, rows in sheets.items():
        opening = takewhile(lambda row: row[0] <= tables.HEADER_WITHIN, rows)
        if header := max(tables.headers(source, opening), key=tables.rank, default=None):
            sheet = replace(source, name=f"{source.name}, sheet {name!r}")
            column = header[1][tables.text_column(sheet, header)]
            columns[tables.key(column)] = f"{column!r} of the sheet {name!r}"
            found.append((name, tables.documents(sheet, header, rows)))
    if not found:
        raise tables.no_header(source, 0)
    if len(columns) > 1:
        names = " or ".join(columns.values())
        raise InputError(f"{source.name}: the text could be in {names}; choose with --text-column")
    for name, own in found:
        for document in own:
            if len(found) > 1:
                document.meta.setdefault("sheet", name)
            yield document


def _sheets(content: bytes) -> Sheets:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    sheets = {}
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            for each in book.sheets_metadata:
                if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible:
                    rows = book.get_sheet_by_name(each.name).to_python(skip_empty_area=False)
                    texts = (list(map(tables.as_text, row)) for row in rows)
                    sheets[each.name] = list(tables.filled(enumerate(texts, 1)))
    except MemoryError:
        raise
    except BaseException as error:  # a panic in the library is no Exception
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError("the workbook has a password; save it without one") from None
        cause = f"this is not a workbook, or is damaged or too large ({str(error)[:200]})"
        raise InputError(cause if content else "the file is empty") from None
    return sheets
