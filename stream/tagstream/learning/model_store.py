"""The `models` log: files in checksummed chunks."""

from __future__ import annotations

import hashlib
import struct
import zlib
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any
from weakref import WeakValueDictionary

import msgspec

import tagengine
from tagengine import InputError, Model
from tagstream.learning.store import Store, now
from tagstream.runtime.settings import TooLarge

CHUNK_BYTES = 512 * 2**10
LEAST_CHUNK_BYTES = 16 * 2**10
MAX_FILE_BYTES = 256 * 2**20
ABANDONED_AFTER_MS = 600_000

_FORMAT = 1
_HEADER = struct.Struct(">HIQ")  # format, checksum of the chunk, time
_in_use = WeakValueDictionary[str, Model[Any]]()


class File(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    sha256: str
    chunks: int
    position: int
    """Where to start looking."""
    chunk_bytes: int = CHUNK_BYTES


def _keys(sha256: str, chunks: int, chunk_bytes: int) -> list[str]:
    """Chunks of another size never replace those that an earlier release of the same file names."""
    size = "" if chunk_bytes == CHUNK_BYTES else f"/{chunk_bytes}"
    return [f"{sha256}/{index}{size}" for index in range(chunks)]


class Unavailable(InputError):
    """A file is missing, partial or corrupt."""


class ModelStore:
    def __init__(self, store: Store, loaded: Iterable[Model[Any]] = ()) -> None:
        _in_use.update((model.version, model) for model in loaded)
        self.store, self._position = store, -1
        self._written: dict[str, int] = {}

    def put(self, name: str, content: bytes) -> File:
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"{name} has {len(content):,} bytes; the limit is {MAX_FILE_BYTES:,}.")
        sha256, size = hashlib.sha256(content).hexdigest(), CHUNK_BYTES
        while True:
            chunks = [content[start : start + size] for start in range(0, len(content), size)]
            records = {
                key: _HEADER.pack(_FORMAT, zlib.crc32(chunk), now()) + chunk
                for key, chunk in zip(_keys(sha256, len(chunks), size), chunks, strict=True)
            }
            try:
                # One goes ahead, so that a refusal costs one chunk and not the file.
                position = self.store.append("models", dict(islice(records.items(), 1)))
                if len(records) > 1:
                    self.store.append("models", dict(islice(records.items(), 1, None)))
                return File(name, sha256, len(chunks), position, size)
            except TooLarge:
                if (size := size // 2) < LEAST_CHUNK_BYTES:
                    raise

    def get(self, file: File) -> bytes:
        chunks = dict.fromkeys(_keys(file.sha256, file.chunks, file.chunk_bytes), b"")
        for _, key, value in self.store.read("models", file.position):
            if key in chunks and value and len(value) > _HEADER.size:
                if _HEADER.unpack_from(value)[1] == zlib.crc32(value[_HEADER.size :]):
                    chunks[key] = value[_HEADER.size :]
                if (
                    all(chunks.values())
                    and hashlib.sha256(content := b"".join(chunks.values())).hexdigest() == file.sha256
                ):
                    return content
        raise Unavailable(f"{file.name} is missing, partial or corrupt.")

    def model(self, file: File) -> Model[Any]:
        """Those who use it in one process share one copy."""
        content = self.get(file)
        if not (model := _in_use.get(file.name)):
            model = _in_use[file.name] = tagengine.from_bytes(content, file.name)
        return model

    def prune(self, keep: Collection[File], released: Collection[File]) -> None:
        """Removes released files that are not kept, and in time those that were never released."""
        for self._position, key, value in self.store.read("models", self._position + 1):  # noqa: B020
            if value is None:
                self._written.pop(key, None)
            else:
                self._written[key] = _HEADER.unpack_from(value.ljust(_HEADER.size, b"\0"))[2]
        kept, known = ({file.sha256 for file in files} for files in (keep, released))
        unwanted = [
            key
            for key, written in self._written.items()
            if (file := key.partition("/")[0]) not in kept
            and (file in known or written < now() - ABANDONED_AFTER_MS)
        ]
        if unwanted:
            self.store.append("models", dict.fromkeys(unwanted))
