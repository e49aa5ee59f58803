"""Makes aiokafka's reader safe against two batches that brokers accept, and that would block a partition.

One unpacks to more than a process can hold. The other has a header name that is not UTF-8, on which aiokafka
raises; here it gets U+FFFD, as in Java clients.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import cramjam
import numpy as np
from aiokafka.codec import snappy_decode
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import DefaultRecordBatch, _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy

MAX_BATCH_BYTES = 64 * 2**20

_HEADER_BYTES = _DefaultRecordBatchPy.HEADER_STRUCT.size
_MAGIC_AT, _CODEC_AT, _CODEC_BITS = 16, 22, 0b111
_SNAPPY = 2
_STREAMED = {1: cramjam.gzip, 3: cramjam.lz4, 4: cramjam.zstd}


class _Unread(bytes):
    pass


UNREAD = _Unread()
"""The value of each record in a batch over the limit. Only its identity tells it from an empty value."""


def install() -> None:
    fetcher.MemoryRecords = _Records


class _Records(_MemoryRecordsPy):  # type: ignore[misc]
    def next_batch(self) -> Any:
        packed = self._next_slice
        batch = super().next_batch()
        return _Batch(batch, packed) if packed[_MAGIC_AT] >= 2 else batch  # the format since Kafka 0.11


class _Placeholder(NamedTuple):
    offset: int
    timestamp: int
    timestamp_type: int
    key: None = None
    value: bytes = UNREAD
    checksum: None = None
    headers: tuple[()] = ()


class _Batch:
    def __init__(self, compiled: Any, packed: memoryview) -> None:
        self._compiled = compiled
        self._packed = packed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._compiled, name)

    def __next__(self) -> Any:
        return next(self._compiled)

    def __iter__(self) -> Iterator[Any]:
        if (unpacked := _unpacked(self._packed)) is None:
            for offset in range(self.base_offset, self.next_offset):
                yield _Placeholder(offset, self.max_timestamp, self.timestamp_type)
            return
        try:
            yield from DefaultRecordBatch(unpacked)
        except UnicodeDecodeError:
            # Start over with the plain Python reader; the fetcher skips the offsets that it has had.
            plain = _DefaultRecordBatchPy(unpacked)
            plain._buffer = _Lenient(plain._buffer)
            yield from plain


def _unpacked(batch: memoryview) -> memoryview | bytes | None:
    """The same batch without compression, or None if that is over the limit."""
    if not (codec := batch[_CODEC_AT] & _CODEC_BITS):
        return batch
    header, payload = bytearray(batch[:_HEADER_BYTES]), bytes(batch[_HEADER_BYTES:])
    header[_CODEC_AT] &= ~_CODEC_BITS
    if codec == _SNAPPY:  # which cannot expand more than 22 times
        records = snappy_decode(payload)
    else:
        room = np.empty(MAX_BATCH_BYTES, np.uint8)  # only the pages that are written take memory
        try:
            records = room[: _STREAMED[codec].decompress_into(payload, room)].data
        except cramjam.DecompressionError:  # the broker has checked that it is well formed
            return None
    return b"".join([header, records]) if len(records) <= MAX_BATCH_BYTES else None


class _Lenient(bytearray):
    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return _Lenient(part) if isinstance(index, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
