"""Where the loop keeps its state: a few logs of keyed records."""

from __future__ import annotations

import hashlib
import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Protocol, Self, TypeVar

import msgspec

from tagengine.core.errors import InputError
from tagstream.runtime.settings import TooLarge

FORMAT = 2
"""The latest that this release reads. A record bears the earliest whose readers understand it."""

Log = Literal["feedback", "examples", "models", "releases", "review"]
Entry = TypeVar("Entry")

log = logging.getLogger(__name__)


class Record(NamedTuple):
    position: int
    key: str
    value: bytes | None


class Store(Protocol):
    """Safe to share between threads. In time, a record may be dropped for a later one with its key."""

    relays_feedback: bool
    """Whether corrections go to the `feedback` log, for a trainer to accept, or straight to `examples`."""

    def append(self, log: Log, records: Mapping[str, bytes | None]) -> int:
        """Returns a position at or before the first record's, once all of them are durable."""

    def read(self, log: Log, start: int = 0) -> Iterator[Record]:
        """The records from a position to the present end, in order."""

    def tidy(self) -> bool:
        """Sees to it that replaced and expired records leave the disk. False if a reader is in the way."""


def append_what_fits(store: Store, log: Log, records: Mapping[str, bytes]) -> list[str]:
    """Returns the keys of the records that are too large. Others may be written twice."""
    try:
        if records:
            store.append(log, records)
        return []
    except TooLarge:
        if len(records) == 1:
            return list(records)
    return [key for key, value in records.items() if append_what_fits(store, log, {key: value})]


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    format: int = 1


class _Versioned(msgspec.Struct):
    format: int


def encode(entry: Stored) -> bytes:
    return msgspec.json.encode(entry)


def decode(value: bytes, kind: Any) -> Any:
    """Raises `msgspec.DecodeError` for what is no record, and `InputError` for one of a later release."""
    if (format := msgspec.json.decode(value, type=_Versioned).format) > FORMAT:
        raise InputError(f"The stored state has format {format}, and this release reads {FORMAT}. Upgrade.")
    return msgspec.json.decode(value, type=kind)


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:24]


def now() -> int:
    """Milliseconds since 1970, as Kafka counts time."""
    return time.time_ns() // 1_000_000


class Fold(ABC, Generic[Entry]):
    """State that is a function of one log. Hold `lock` to read it while other threads may catch up."""

    log: ClassVar[Log]
    entry_type: ClassVar[Any]

    def __init__(self, store: Store) -> None:
        self.store, self.position, self.lock = store, -1, threading.RLock()
        self.patience = math.inf
        """Seconds after which `catch_up` leaves the rest of a long log to the next call."""
        self.is_behind = False

    def type_at(self, key: str) -> Any:
        return self.entry_type

    def catch_up(self) -> Self:
        with self.lock:
            deadline, self.is_behind = time.monotonic() + self.patience, False
            for position, key, value in self.store.read(self.log, self.position + 1):
                try:
                    entry = None if value is None else decode(value, self.type_at(key))
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    log.warning("Skipped a foreign record", extra={"log": self.log, "position": position})
                else:
                    self.apply(position, key, entry)
                self.position = position
                if time.monotonic() > deadline:
                    self.is_behind = True
                    break
        return self

    def append(self, entries: Mapping[str, Stored | None]) -> None:
        if entries:
            self.store.append(
                self.log, {key: None if entry is None else encode(entry) for key, entry in entries.items()}
            )
        self.catch_up()

    @abstractmethod
    def apply(self, position: int, key: str, entry: Entry | None) -> None: ...
