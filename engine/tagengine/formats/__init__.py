"""Every format that is read or written: one module each, listed here."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagengine.documents import Document, Example
from tagengine.formats import jsonl, text, xml
from tagengine.formats.source import Source, Split, opened
from tagengine.formats.writers import WRITERS

__all__ = ["READERS", "WRITERS", "Split", "read_documents", "read_examples"]


@dataclass(frozen=True)
class Reader:
    documents: Callable[[Source], Iterator[Document]]
    examples: Callable[[Source], Iterator[Example]]
    opening: bytes
    """A pattern for how such input begins."""
    suffixes: tuple[str, ...] = ()


# An input goes to the first reader that knows its suffix or its opening.
READERS = (
    Reader(jsonl.documents, jsonl.examples, rb'(\[\s*)?\{\s*"', (".jsonl", ".ndjson", ".json")),
    Reader(xml.documents, xml.examples, rb"<\?xml|<!--|<!DOCTYPE|<documents\b"),
    Reader(text.documents, text.examples, rb""),
)


def read_documents(paths: Sequence[str | Path], split: Split | None = None) -> Iterator[Document]:
    """The documents of each file in turn, as they arrive; "-" is standard input."""
    for path in paths:
        with opened(path, split or "lines") as source:
            yield from reader_of(source).documents(source)


def read_examples(paths: Sequence[str | Path], split: Split | None = None) -> Iterator[Example]:
    """The labelled examples of each file in turn, as they arrive; "-" is standard input."""
    for path in paths:
        with opened(path, split or "lines") as source:
            yield from reader_of(source).examples(source)


def reader_of(source: Source) -> Reader:
    suffix = Path(source.name).suffix.lower()
    opening = source.stream.peek().removeprefix(BOM_UTF8).lstrip()
    return next(
        reader for reader in READERS if suffix in reader.suffixes or re.match(reader.opening, opening)
    )
