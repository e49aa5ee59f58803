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

_TOO_BIG = f"the PDF is damaged, or needs more than {MAX_MEMORY >> 20} MiB of memory to read"
_LAYOUT = msgspec.msgpack.Decoder(list[Stretch])


class _Parser:
    """One child, which reads one file at a time, so that threads do not multiply the memory."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: Child | None = None

    def parse(self, content: bytes) -> tuple[str, bytes]:
        with self._lock:
            if not (self._child and self._child.alive):
                self._child = Child(environment={"OPENBLAS_NUM_THREADS": "1"})
                self._child.call(_prepare, MAX_MEMORY)
            try:
                return self._child.call(_parse, content, MAX_SECONDS)
            except MemoryError:
                self._child.close()
                raise InputError(_TOO_BIG) from None
            except Killed as killed:
                if killed.signal == signal.SIGPROF:
                    raise InputError(f"the PDF takes more than {MAX_SECONDS} seconds to read") from None
                if killed.signal in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):  # not the file's doing
                    raise
                raise InputError(_TOO_BIG) from None


_parser = _Parser()
os.register_at_fork(after_in_child=lambda: _Parser.__init__(_parser))


def read(content: bytes) -> Document:
    text, layout = _parser.parse(content)
    return Document(text, layout=_LAYOUT.decode(layout))


def _prepare(memory: int) -> None:
    from tagengine.formats.reading.pdf import text

    text.warm()
    for limit, most in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_CORE, 0)):
        resource.setrlimit(limit, (most, resource.getrlimit(limit)[1]))


def _parse(content: bytes, seconds: float) -> tuple[str, bytes]:
    from tagengine.formats.reading.pdf import text

    signal.setitimer(signal.ITIMER_PROF, seconds)  # the signal ends the process
    whole, layout = text.extract(content)
    return whole, msgspec.msgpack.encode(layout)
