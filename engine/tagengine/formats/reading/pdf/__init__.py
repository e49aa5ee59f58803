"""The text of a PDF: its printed lines in reading order.

PDFium parses in a child process, so that no file can crash or stall this one. Only the child imports the
kernels: `glyphs` fetches a page's characters, `runs` and `lines` put them together, `numbering` drops line
numbers, `order` sorts the lines, and `text` writes them out.
"""

from __future__ import annotations

import os
import resource
import signal
import threading
from contextlib import suppress

import msgspec

from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.core.layout import Stretch
from tagengine.core.processes import Child, Killed

OPENING = rb"(?:\xef\xbb\xbf)?\s*%PDF-"
MAX_PAGES = 2_000
MAX_SECONDS = 30
"""Of processor time, so that a busy machine does not count against a file."""
MAX_MEMORY = 700 << 20

_LAYOUT = msgspec.msgpack.Decoder(list[Stretch])


class _Parsers:
    """Children that read one file each at a time. Two, so that a slow file holds up no other."""

    def __init__(self) -> None:
        self._turn = threading.Semaphore(2)
        self._idle: list[Child] = []

    def parse(self, content: bytes) -> tuple[str, bytes]:
        with self._turn:
            # A used child may have died meanwhile, or of what an earlier file left behind.
            with suppress(IndexError, Killed):
                return self._parse_in(self._idle.pop(), content)
            child = Child(environment={"OPENBLAS_NUM_THREADS": "1"})
            child.call(_prepare, MAX_MEMORY)
            try:
                return self._parse_in(child, content)
            except Killed as killed:
                if killed.signal in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):  # not the file's doing
                    raise
                raise InputError(
                    f"the PDF is damaged, or needs over {MAX_MEMORY >> 20} MiB to read"
                ) from None

    def _parse_in(self, child: Child, content: bytes) -> tuple[str, bytes]:
        try:
            return child.call(_parse, content, MAX_SECONDS)
        except Killed as killed:
            if killed.signal == signal.SIGPROF:
                raise InputError(f"the PDF takes more than {MAX_SECONDS} seconds to read") from None
            raise
        finally:
            if child.alive:
                self._idle.append(child)


_parsers = _Parsers()
os.register_at_fork(after_in_child=lambda: _Parsers.__init__(_parsers))


def read(content: bytes) -> Document:
    text, layout = _parsers.parse(content)
    return Document(text, layout=_LAYOUT.decode(layout))


def _prepare(memory: int) -> None:
    from tagengine.formats.reading.pdf import text

    text.warm()
    for limit, most in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(limit, (most, most))


def _parse(content: bytes, seconds: float) -> tuple[str, bytes]:
    from tagengine.formats.reading.pdf import text

    signal.setitimer(signal.ITIMER_PROF, seconds)  # the signal ends the process
    try:
        whole, layout = text.extract(content)
        return whole, msgspec.msgpack.encode(layout)
    except MemoryError:
        os.abort()  # as PDFium does
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
