"""CSV that a spreadsheet opens safely."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from typing import Any

from tagengine.formats.writing.columns import Cells, Column, Type

MAX_CELL_LENGTH = 32_767
"""Excel's, in UTF-16 units. The rest of a longer cell would spill into new rows, unguarded."""
CUT = " [cut]"

_FORMULA = re.compile(
    r"(?!-[0-9]+(?:\.[0-9]+)?\Z)"  # a negative number is only that
    r"(?:[\t\r]|[\s\x00-\x1f\u200b-\u200f\u2060\ufeff]*+[=+\-@＝＋－＠﹦﹢﹣﹫])"
)


def prepared(columns: Sequence[Column], cells: list[Cells]) -> list[Cells]:
    """Each row's cells as one string."""
    return [list(map(",".join, zip(*map(_written, [each.type for each in columns], cells), strict=True)))]


def _written(type: Type, cells: Cells) -> list[str]:
    if type.within:
        return [_quoted(text) if each and (text := _joined(each, "; ")) else "" for each in cells]
    if type.scalar == "text":
        return [_quoted(each) if each else "" for each in cells]
    return ["" if each is None else str(each) for each in cells]


def _joined(value: Any, separator: str) -> str:
    """Gaps are kept, so that the lists of one record's fields stay in step."""
    if isinstance(value, dict):
        parts = [f"{key}: {_joined(each, ', ')}" for key, each in value.items()]
    elif isinstance(value, list | tuple):
        parts = [each if type(each) is str else "" if each is None else _joined(each, ", ") for each in value]
    else:
        return str(value)
    return separator.join(parts) if any(parts) else ""


def _quoted(text: str) -> str:
    if _FORMULA.match(text):
        text = f"'{text}"
    if 2 * len(text) > MAX_CELL_LENGTH:
        units = text.encode("utf-16-le", "replace")
        if len(units) > 2 * MAX_CELL_LENGTH:
            text = units[: 2 * (MAX_CELL_LENGTH - len(CUT))].decode("utf-16-le", "ignore") + CUT
    return '"' + text.replace('"', '""') + '"'


class Encoder:
    def __init__(self, columns: Sequence[Column]) -> None:
        # Without the mark, Excel reads the file in the system's code page.
        self._header = BOM_UTF8 + _lines([[_quoted(each.name)] for each in columns])

    def write(self, columns: list[Cells]) -> bytes:
        return self.close() + _lines(columns)

    def close(self) -> bytes:
        header, self._header = self._header, b""
        return header


def _lines(columns: list[Cells]) -> bytes:
    text = "\r\n".join([*map(",".join, zip(*columns, strict=True)), ""])
    return text.replace("\0", "\ufffd").encode(errors="replace")  # some readers end a cell at a NUL
