"""The formats that are read, and how each is recognised."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tagengine.core.documents import Document, Example
from tagengine.core.domains import Registry
from tagengine.core.errors import InputError
from tagengine.formats import xml
from tagengine.formats.reading import (
    conll,
    delimited,
    files,
    json_files,
    parquet,
    pdf,
    sgml,
    tables,
    text,
    workbooks,
)
from tagengine.formats.source import NO_HINTS, Hints, Source, Split, opened
from tagengine.formats.source import files as files_in


class InPlace(Protocol):
    """A format whose files are written back with their items tagged, corrected there, and fed back."""

    kinds: Collection[str]

    def tag(self, source: Source, pipeline: Any) -> tuple[bytes, str]:
        """The file, and a summary for its user."""

    def edits(self, source: Source, task: str | None, unchanged: bool) -> Iterator[Edit | str]:
        """The items of one task, or of all, that a person has checked; and notes on the others."""


class Edit(NamedTuple):
    line: int
    name: str
    """For a person to find it by."""
    task: str
    example: Example
    part_of: str | None


@dataclass(frozen=True)
class Reader:
    examples: Callable[[Source], Iterator[Example]]
    opening: bytes = rb"(?!)"
    """A pattern for how such input begins."""
    suffixes: tuple[str, ...] = ()
    unlabelled: Callable[[Source], Iterator[Document]] | None = None
    """Reads documents, where they are more than the examples' texts."""
    in_place: Callable[[], InPlace] | None = None
    """Imports what few runs need."""

    def documents(self, source: Source) -> Iterator[Document]:
        if self.unlabelled:
            return self.unlabelled(source)
        return (example.document for example in self.examples(source))


PROLOG = rb"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"

# An input goes to the first reader that knows its suffix or its opening. The domains' readers come first.
_OWN = {
    "xlsx": Reader(tables.examples, workbooks.OPENING, workbooks.SUFFIXES, workbooks.documents),
    "parquet": Reader(
        tables.examples, parquet.OPENING + b"|" + parquet.ARRIVING, (".parquet", ".pq"), parquet.documents
    ),
    "docx": Reader(files.examples, files.WORD_OPENING, (".docx", ".doc"), files.documents),
    "pdf": Reader(files.examples, pdf.OPENING, (".pdf",), files.documents),
    "jsonl": Reader(
        json_files.examples,
        rb'(?:\[\s*)?\{\s*"[^"]*"\s*:',
        (".jsonl", ".ndjson", ".json"),
        json_files.documents,
    ),
    "label-studio": Reader(json_files.examples, unlabelled=json_files.documents),
    "xml": Reader(xml.examples, PROLOG + rb"<documents[\s/>]|<\?xml\s(?!.*?<html[\s>])"),
    "conll": Reader(conll.examples, conll.OPENING, (".conll", ".iob", ".iob2", ".bio")),
    "csv": Reader(delimited.examples, delimited.OPENING, (".csv", ".tsv"), delimited.documents),
    "sgml": Reader(sgml.examples, suffixes=(".sgml", ".sgm")),
    "text": Reader(
        # Only where tags are expected: an e-mail that is to be tagged stays as it stands.
        lambda source: (sgml if re.match(sgml.OPENING, source.opening()) else text).examples(source),
        rb"",
        unlabelled=text.documents,
    ),
}
READERS = Registry("formats", "READERS", _OWN)


def read_documents(
    paths: Sequence[str | Path], split: Split | None = None, hints: Hints = NO_HINTS
) -> Iterator[Document]:
    """The documents of each file or folder in turn, as they arrive; "-" is standard input."""
    for path in files_in(_listed(paths)):
        with opened(path, split, hints) as source:
            yield from reader_of(source).documents(source)


def read_examples(
    paths: Sequence[str | Path], split: Split | None = None, hints: Hints = NO_HINTS
) -> Iterator[Example]:
    """The labelled examples of each file or folder in turn, as they arrive; "-" is standard input."""
    for path in files_in(_listed(paths)):
        with opened(path, split, hints) as source:
            yield from reader_of(source).examples(source)


def _listed(paths: Sequence[str | Path]) -> Sequence[str | Path]:
    if isinstance(paths, str | Path):
        raise TypeError("give a list of paths; for one file, use [path]")
    return paths


def reader_of(source: Source) -> Reader:
    if named := source.hints.format:
        if named not in READERS:
            raise InputError(f"{named!r} is not an input format; these are: {', '.join(READERS)}")
        return READERS[named]
    opening = source.opening()
    found = next(
        each
        for each in (*READERS.added.values(), *_OWN.values())
        if source.suffix in each.suffixes or re.match(each.opening, opening)
    )
    return READERS["csv"] if found is READERS["text"] and source.hints.text_column else found
