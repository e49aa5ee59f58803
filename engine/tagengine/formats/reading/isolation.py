"""Parses a file in a child process with limits, so that no file can crash or stall this one."""

from __future__ import annotations

import os
import resource
import signal
import threading
from collections.abc import Callable
from contextlib import suppress

import msgspec

from tagengine.core.compiled import without_blas
from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.core.layout import Layout, Stretch
from tagengine.core.processes import Child, Killed

MAX_SECONDS = 30
"""Of processor time, so that a busy machine does not count against a file."""
MAX_MEMORY = 700 << 20

Parser = Callable[[bytes], list[tuple[str, Layout]]]
"""Gives the text and layout of each of a file's documents."""

_PARSED = msgspec.msgpack.Decoder(list[tuple[str, list[Stretch]]])


def parsed(parser: Parser, content: bytes) -> list[Document]:
    return [Document(text, layout=layout) for text, layout in _PARSED.decode(isolated(parser, content))]


def isolated(parser: Callable[[bytes], object], content: bytes) -> bytes:
    """What the parser gives, as MessagePack."""
    return _parsers.parse(parser, content)


class _Parsers:
    """Children that read one file each at a time. Two, so that a slow file holds up no other."""

    def __init__(self) -> None:
        self._turn = threading.Semaphore(2)
        self._idle: list[Child] = []

    def parse(self, parser: Callable[[bytes], object], content: bytes) -> bytes:
        with self._turn:
            # A used child may have died meanwhile, or of what an earlier file left behind.
            with suppress(IndexError, Killed):
                return self._parse_in(self._idle.pop(), parser, content)
            child = Child(environment={"OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"})
            child.call(_prepare, MAX_MEMORY)
            try:
                return self._parse_in(child, parser, content)
            except Killed as killed:
                if killed.signal in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):  # not the file's doing
                    raise
                raise InputError(
                    f"the file is damaged, or needs over {MAX_MEMORY >> 20} MiB to read"
                ) from None

    def _parse_in(self, child: Child, parser: Callable[[bytes], object], content: bytes) -> bytes:
        try:
            return child.call(_parse, parser, content, MAX_SECONDS)
        except Killed as killed:
            if killed.signal == signal.SIGPROF:
                raise InputError(f"the file takes more than {MAX_SECONDS} seconds to read") from None
            raise
        finally:
            if child.alive:
                self._idle.append(child)


_parsers = _Parsers()
os.register_at_fork(after_in_child=lambda: _Parsers.__init__(_parsers))


def _prepare(memory: int) -> None:
    from tagengine.formats.reading.pdf import text

    with without_blas():
        text.warm()
    for limit, most in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(limit, (most, most))


def _parse(parser: Callable[[bytes], object], content: bytes, seconds: float) -> bytes:
    signal.setitimer(signal.ITIMER_PROF, seconds)  # the signal ends the process
    try:
        return msgspec.msgpack.encode(parser(content))
    except MemoryError:
        os.abort()  # as PDFium does
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
