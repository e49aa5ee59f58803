"""Whether a result differs from the newest that `tagged` holds for the same record."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec import Raw, Struct

from tagengine.formats.messages import Origin

_NONE = Raw(b"null")


class _Span(Struct, gc=False):
    start: int
    end: int
    label: str


class _Part(Struct):
    task: str
    start: int = 0
    end: int = 0
    spans: list[_Span] = []
    values: Raw = _NONE


class _Result(_Part):
    """A tagged message without versions and confidences, which change with every model."""

    text: str = ""
    items: list[_Part] = []
    stages: list[_Part] = []
    links: Raw = _NONE


class Results:
    """Digests, in a temporary database: a week's documents may be too many for memory."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE results (source PRIMARY KEY, release, digest) WITHOUT ROWID")

    def close(self) -> None:
        self._database.close()

    def add(self, messages: Iterable[bytes | None]) -> None:
        """One with no `source` is left out, so its document counts as changed."""
        for message in filter(None, messages):
            with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError, OverflowError):
                self._database.execute(
                    "INSERT INTO results VALUES (?, ?, ?) ON CONFLICT (source) DO UPDATE "
                    "SET release = excluded.release, digest = excluded.digest "
                    "WHERE excluded.release >= release",
                    _row(message),
                )

    def has(self, message: bytes) -> bool:
        source, _, digest = _row(message)
        query = "SELECT 1 FROM results WHERE source = ? AND digest = ?"
        return bool(self._database.execute(query, (source, digest)).fetchone())


def _row(message: bytes) -> tuple[str, int, bytes]:
    origin = msgspec.json.decode(message, type=Origin)
    result = msgspec.json.encode(msgspec.json.decode(message, type=_Result))
    return str(origin.source), origin.release, hashlib.sha256(result).digest()[:16]
