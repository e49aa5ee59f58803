"""Lets aiokafka read a record whose header name is not UTF-8, with U+FFFD in it as Java clients do.

Brokers accept such a record, and aiokafka raises while unpacking it, which would block its partition.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy


def tolerate() -> None:
    fetcher.MemoryRecords = _Records


class _Records(_MemoryRecordsPy):  # type: ignore[misc]
    def next_batch(self) -> _Batch:
        packed = self._next_slice
        return _Batch(super().next_batch(), packed)


class _Batch:
    def __init__(self, compiled: Any, packed: memoryview) -> None:
        self._compiled = compiled
        self._packed = packed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._compiled, name)

    def __next__(self) -> Any:
        return next(self._compiled)

    def __iter__(self) -> Iterator[Any]:
        try:
            yield from self._compiled
        except UnicodeDecodeError:
            # Start over with the plain Python reader; the fetcher skips the offsets that it has had.
            plain = _DefaultRecordBatchPy(self._packed)
            plain._maybe_uncompress()
            plain._buffer = _Lenient(plain._buffer)
            yield from plain


class _Lenient(bytearray):
    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return _Lenient(part) if isinstance(index, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
