"""The formats that are read, and how each is recognised."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagengine.core.documents import Document, Example
from tagengine.core.errors import InputError
from tagengine.domains.scholarly.formats import anystyle, jats_reading, tei_reading
from tagengine.formats import xml
from tagengine.formats.reading import conll, delimited, docx, json_files, sgml, text
from tagengine.formats.source import NO_HINTS, Hints, Source, Split, files, opened


@dataclass(frozen=True)
class Reader:
    examples: Callable[[Source], Iterator[Example]]
    opening: bytes = rb"(?!)"
    """A pattern for how such input begins."""
    suffixes: tuple[str, ...] = ()
    unlabelled: Callable[[Source], Iterator[Document]] | None = None
    """Reads documents, where they are more than the examples' texts."""

    def documents(self, source: Source) -> Iterator[Document]:
        if self.unlabelled:
            return self.unlabelled(source)
        return (Document(example.text, example.id) for example in self.examples(source))


_PROLOG = rb"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
_JATS_ROOT = (
    rb"<(?:ref-list|ref|mixed-citation|element-citation|aff|contrib-group|article-meta|front|front-stub|back|book-part)[\s>]"
    # HTML has articles too.
    rb"|<(?:article|book)(?:\s[^>]*?(?:dtd-version|article-type|xmlns:xlink)|[\s>].*?<(?:front|back|ref-list|aff)[\s/>])"
)

# An input goes to the first reader that knows its suffix or its opening.
READERS = {
    "docx": Reader(docx.examples, docx.OPENING, (".docx", ".doc", ".pdf"), docx.documents),
    "jsonl": Reader(
        json_files.examples,
        rb'(?:\[\s*)?\{\s*"[^"]*"\s*:',
        (".jsonl", ".ndjson", ".json"),
        json_files.documents,
    ),
    "label-studio": Reader(json_files.examples, unlabelled=json_files.documents),
    "jats": Reader(jats_reading.examples, _PROLOG + rb"(?:%s)" % _JATS_ROOT, (".nxml", ".jats")),
    "tei": Reader(tei_reading.examples, _PROLOG + rb"<(?:TEI|tei|teiCorpus|listBibl)[\s>]", (".tei",)),
    "anystyle": Reader(anystyle.examples, _PROLOG + rb"<dataset[\s>]"),
    "xml": Reader(xml.examples, _PROLOG + rb"<documents[\s/>]|<\?xml\s(?!.*?<html[\s>])"),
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


def read_documents(
    paths: Sequence[str | Path], split: Split | None = None, hints: Hints = NO_HINTS
) -> Iterator[Document]:
    """The documents of each file or folder in turn, as they arrive; "-" is standard input."""
    for path in files(paths):
        with opened(path, split, hints) as source:
            yield from reader_of(source).documents(source)


def read_examples(
    paths: Sequence[str | Path], split: Split | None = None, hints: Hints = NO_HINTS
) -> Iterator[Example]:
    """The labelled examples of each file or folder in turn, as they arrive; "-" is standard input."""
    for path in files(paths):
        with opened(path, split, hints) as source:
            yield from reader_of(source).examples(source)


def reader_of(source: Source) -> Reader:
    if named := source.hints.format:
        if named not in READERS:
            raise InputError(f"{named!r} is not an input format; these are: {', '.join(READERS)}")
        return READERS[named]
    opening = source.opening()
    found = next(
        each for each in READERS.values() if source.suffix in each.suffixes or re.match(each.opening, opening)
    )
    return READERS["csv"] if found is READERS["text"] and source.hints.text_column else found
