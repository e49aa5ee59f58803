"""The loop's logs in one SQLite file."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tagengine.errors import InputError
from tagstream.learning.review import RETENTION_MS
from tagstream.learning.store import Log, Record, now

FILE_NAME = "tagstream.sqlite"
SCHEMA_VERSION = 1

_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS records (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        log TEXT NOT NULL,
        key TEXT NOT NULL,
        time INTEGER NOT NULL,
        value BLOB,
        UNIQUE (log, key)
    );
    CREATE INDEX IF NOT EXISTS in_order ON records (log, position);
    PRAGMA user_version = {SCHEMA_VERSION};
    COMMIT;
"""
_EXPIRING = "(log = 'review' OR value IS NULL)"
_PAGE = 16


class StorageError(InputError):
    """The file cannot be read or written. Nothing of the failed write was kept."""


class SqliteStore:
    relays_feedback = False

    def __init__(self, folder: Path) -> None:
        self.path, self._lock = folder / FILE_NAME, threading.Lock()
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self.path.touch(0o600)
        self._database = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
        with self._transaction() as database:
            [version] = database.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise InputError(
                    f"{self.path} has format {version}, and this release reads {SCHEMA_VERSION}. Upgrade."
                )
            # Deleted text is overwritten, and a write is on the disk before it is acknowledged.
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA synchronous = FULL;"
            )
            if version < SCHEMA_VERSION:
                database.executescript(_SCHEMA)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.Error as error:
            raise StorageError(f"{self.path}: {error}") from None

    def append(self, log: Log, records: Mapping[str, bytes | None]) -> int:
        with self._transaction() as database:
            [last] = database.execute("SELECT coalesce(max(position), 0) FROM records").fetchone()
            rows = [(log, key, now(), value) for key, value in records.items()]
            database.executemany("REPLACE INTO records (log, key, time, value) VALUES (?, ?, ?, ?)", rows)
        return int(last)

    def read(self, log: Log, start: int = 0) -> Iterator[Record]:
        query = "SELECT position, key, value FROM records WHERE log = ? AND position >= ? ORDER BY 1 LIMIT ?"
        while True:
            with self._transaction() as database:
                page = database.execute(query, (log, start, _PAGE)).fetchall()
            yield from map(Record._make, page)
            if len(page) < _PAGE:
                return
            start = page[-1][0] + 1

    def tidy(self) -> None:
        with self._transaction() as database:
            database.execute(
                f"DELETE FROM records WHERE {_EXPIRING} AND time < ?",
                [now() - RETENTION_MS],
            )
        with self._transaction() as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._database.close()
