"""An open input, and its lines. Errors are given their file and line here."""

from __future__ import annotations

import gzip
import io
import os
import re
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from tagengine.core.documents import MAX_TEXT_LENGTH
from tagengine.core.errors import InputError
from tagengine.core.task import Task
from tagengine.formats.paths import USUAL_PATHS, Paths

Split = Literal["lines", "paragraphs", "none"]

# Room for the longest text three times over (as text, as XML and in its spans), with markup and layout.
MAX_RECORD_LENGTH = 20 * MAX_TEXT_LENGTH
MAX_WHOLE_FILE = 128_000_000
"""In bytes, for the formats that are parsed in one piece."""
MAX_INFLATION = 200
"""Text packs to about a fifth of its size; a file made to exhaust its reader, to a thousandth."""
OPENING_LENGTH = 1 << 16
STANDARD_INPUT = "standard input"
NOT_UTF8 = "this is not UTF-8 text; save the file as UTF-8"

_BAD_BYTE = re.compile("[\udc80-\udcff]")
_UTF16 = re.compile("\0?(?:[^\0]\0){3}")  # without a byte order mark, it passes for UTF-8

Raw = TypeVar("Raw")
Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Hints:
    """What a user may say about an input where its name and opening do not."""

    format: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    predictions: bool = False
    """Whether to take a tool's predictions rather than people's annotations, from a file that has both."""
    kind: str | None = None
    """The task's kind of document, for a file that holds several kinds."""
    paths: Paths = USUAL_PATHS
    stage: str | None = None
    """The task whose examples are wanted, from a message that holds several stages."""

    def about(self, task: Task) -> Hints:
        return replace(self, kind=task.kind, stage=task.name)


NO_HINTS = Hints()


@dataclass(frozen=True)
class Source:
    name: str
    stream: io.BufferedReader
    split: Split | None
    """Where one document ends and the next begins, in formats that do not mark it."""
    hints: Hints = field(default=NO_HINTS, kw_only=True)
    unit: str = field(default="line", kw_only=True)
    """What errors count, from 1."""

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def id(self) -> str | None:
        """The id of a document that is the whole file."""
        return None if self.name == STANDARD_INPUT else os.fsencode(self.name).decode(errors="replace")

    def opening(self) -> bytes:
        """As much of the beginning as has arrived. It is still there to be read."""
        return self.stream.peek().removeprefix(BOM_UTF8).lstrip()

    def whole(self) -> bytes:
        content = self.stream.read(MAX_WHOLE_FILE + 1)
        if len(content) > MAX_WHOLE_FILE:
            raise self.error(1, f"a file in this format may have {MAX_WHOLE_FILE:,} bytes; divide it")
        return content

    def error(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.name}, {self.unit} {line}: {cause}" if line else f"{self.name}: {cause}")

    def reject(self, line: int, cause: object) -> None:
        """For a bad record that leaves the next one readable. A subclass may note it and return."""
        raise self.error(line, cause) from None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines, with their line ends as they were."""
        # Bad bytes are let through as surrogates, so that the error can name their line.
        with io.TextIOWrapper(self.stream, "utf-8-sig", "surrogateescape", newline="") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_LENGTH + 1), ""), 1):
                if len(line) > MAX_RECORD_LENGTH:
                    raise self.error(number, f"the line is longer than {MAX_RECORD_LENGTH:,} characters")
                if (not line.isascii() and _BAD_BYTE.search(line)) or (number == 1 and _UTF16.match(line)):
                    raise self.error(number, NOT_UTF8)
                yield number, line

    def parse(self, parser: Callable[[Raw], Parsed], records: Iterable[tuple[int, Raw]]) -> Iterator[Parsed]:
        """Applies `parser` to records that come with their line numbers."""
        for line, record in records:
            try:
                yield parser(record)
            except InputError as error:
                self.reject(line, error)


def files(paths: Iterable[str | Path]) -> Iterator[str | Path]:
    """The paths, with each folder replaced by the files under it in order of name, hidden ones aside."""
    for path in paths:
        if path == "-" or not Path(path).is_dir():
            yield path
        elif found := list(_files_under(Path(path))):
            yield from found
        else:
            raise InputError(f"{path}: the folder holds no files")


def _files_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name.lower() in ("thumbs.db", "desktop.ini"):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _files_under(path)


@contextmanager
def opened(path: str | Path, split: Split | None, hints: Hints = NO_HINTS) -> Iterator[Source]:
    """The file, or standard input for "-", unpacked if it is gzip."""
    # A reader of our own: Python aborts at exit if a thread is still waiting on `sys.stdin`.
    name, file = (STANDARD_INPUT, sys.stdin.fileno()) if path == "-" else (str(path), path)
    raw: Any = io.FileIO(file, closefd=path != "-")
    with io.BufferedReader(raw, OPENING_LENGTH) as stream:
        yield _source(name, stream, split, hints)


def in_memory(name: str, content: bytes, split: Split | None, hints: Hints = NO_HINTS) -> Source:
    """As `opened` would give a file of that name."""
    return _source(name, io.BufferedReader(io.BytesIO(content), OPENING_LENGTH), split, hints)


def _source(name: str, stream: io.BufferedReader, split: Split | None, hints: Hints) -> Source:
    if stream.peek().startswith(b"\x1f\x8b"):
        stream = io.BufferedReader(_Unpacked(name, stream), OPENING_LENGTH)
    return Source(name, stream, split, hints=hints)


class _Counted(io.RawIOBase):
    def __init__(self, stream: io.BufferedReader) -> None:
        self.stream, self.count = stream, 0

    def readinto(self, buffer: Any) -> int:
        count = self.stream.readinto1(buffer)
        self.count += count
        return count


class _Unpacked(io.RawIOBase):
    def __init__(self, name: str, stream: io.BufferedReader) -> None:
        self.name, self.packed = name, _Counted(stream)
        self.unpacked = gzip.GzipFile(fileobj=self.packed, mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self.unpacked.readinto1(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{self.name}: the gzip data is damaged or cut short ({error})") from None
        if self.unpacked.tell() > MAX_RECORD_LENGTH + MAX_INFLATION * self.packed.count:
            raise InputError(f"{self.name}: unpacks to over {MAX_INFLATION} times its size; unpack it first")
        return count


def within_limit(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"the text is longer than {MAX_TEXT_LENGTH:,} characters")
    return text
