"""An open input, and its lines. Errors are given their file and line here."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from tagengine.documents import MAX_TEXT_LENGTH
from tagengine.errors import InputError

Split = Literal["lines", "paragraphs", "none"]

# Room for the longest text three times over (as text, as XML and in its spans), with markup and escapes.
MAX_RECORD_LENGTH = 32 * MAX_TEXT_LENGTH

Raw = TypeVar("Raw")
Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Source:
    name: str
    stream: io.BufferedReader
    split: Split
    """Where one document ends and the next begins, in formats that do not mark it."""

    def error(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}")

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
                try:
                    line.encode()
                except UnicodeEncodeError:
                    raise self.error(number, "this is not UTF-8 text; save the file as UTF-8") from None
                yield number, line

    def parse(self, parser: Callable[[Raw], Parsed], records: Iterable[tuple[int, Raw]]) -> Iterator[Parsed]:
        """Applies `parser` to records that come with their line numbers."""
        for line, record in records:
            try:
                yield parser(record)
            except InputError as error:
                self.reject(line, error)


@contextmanager
def opened(path: str | Path, split: Split) -> Iterator[Source]:
    if path == "-":
        # A reader of our own: Python aborts at exit if a thread is still waiting on `sys.stdin`.
        with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            yield Source("standard input", stream, split)
    else:
        with Path(path).open("rb") as stream:
            yield Source(str(path), stream, split)


def within_limit(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"the text is longer than {MAX_TEXT_LENGTH:,} characters")
    return text
