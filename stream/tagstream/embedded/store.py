"""The loop's logs in one SQLite file."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from tagengine.core.errors import InputError, OutageError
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
_WAIT_MS = 30_000
# A few at a time and by the index, so that a long log holds up no request.
_EXPIRE = """
    DELETE FROM records WHERE time < ?
    AND position IN (SELECT position FROM records WHERE {} ORDER BY 1 LIMIT 500)
"""
_EXPIRING = ("log = 'review'", "log = 'models' AND value IS NULL")
_PAGE_BYTES = 2**20


class SqliteStore:
    relays_feedback = False

    def __init__(self, folder: Path) -> None:
        self.path, self._lock = folder / FILE_NAME, threading.Lock()
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self.path.touch(0o600)
        self._database = sqlite3.connect(self.path, timeout=_WAIT_MS / 1000, check_same_thread=False)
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
        """Nothing of a failed write is kept."""
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.Error as error:
            raise OutageError(f"{self.path}: {error}") from None

    def append(self, log: Log, records: Mapping[str, bytes | None]) -> int:
        with self._transaction() as database:
            [last] = database.execute("SELECT coalesce(max(position), 0) FROM records").fetchone()
            rows = [(log, key, now(), value) for key, value in records.items()]
            database.executemany("REPLACE INTO records (log, key, time, value) VALUES (?, ?, ?, ?)", rows)
        return int(last)

    def read(self, log: Log, start: int = 0) -> Iterator[Record]:
        query = "SELECT position, key, value FROM records WHERE log = ? AND position >= ? ORDER BY 1"
        while True:
            page, size = [], 0
            with self._transaction() as database, closing(database.execute(query, (log, start))) as rows:
                while size < _PAGE_BYTES and (row := rows.fetchone()):
                    page.append(Record(*row))
                    size += len(row[1]) + len(row[2] or b"")
            yield from page
            if size < _PAGE_BYTES:
                return
            start = page[-1].position + 1

    def tidy(self) -> bool:
        for expiring in _EXPIRING:
            deleted = True
            while deleted:
                with self._transaction() as database:
                    deleted = bool(
                        database.execute(_EXPIRE.format(expiring), [now() - RETENTION_MS]).rowcount
                    )
        with self._transaction() as database:
            # A checkpoint that waited for a reader would keep every writer waiting too.
            database.execute("PRAGMA busy_timeout = 50")
            try:
                [is_busy, *_] = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            finally:
                database.execute(f"PRAGMA busy_timeout = {_WAIT_MS}")
        return not is_busy

    def close(self) -> None:
        with self._lock:
            self._database.close()
