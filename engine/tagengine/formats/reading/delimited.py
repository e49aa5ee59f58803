"""CSV and TSV."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from tagengine.core.documents import Document, Example
from tagengine.core.errors import InputError
from tagengine.formats.reading import tables
from tagengine.formats.source import MAX_RECORD_LENGTH, Source

_NO_SEPARATOR = "\x1f"  # a single column, whose commas need no quotes
OPENING = rb'(?i)(?=.*[,;\t])(?>(?:"?+\w*+"?+[,;\t])*?"?text\b"?)(?:[,;\t]"?+\w*+"?+)*[\r\n]'

csv.field_size_limit(MAX_RECORD_LENGTH)


def documents(source: Source) -> Iterator[Document]:
    lines = (re.sub(r"\r\n?$", "\n", line) for _, line in source.lines())
    opening = list(islice(lines, tables.HEADER_WITHIN))
    separator, header = _header(source, opening)
    return tables.documents(
        source, header, tables.filled(_rows(source, chain(opening, lines), separator)), separator
    )


def examples(source: Source) -> Iterator[Example]:
    raise source.error(
        1, "CSV holds documents to tag, not labelled examples; for CoNLL, give --input-format conll"
    )


def _header(source: Source, opening: list[str]) -> tuple[str, tables.Row]:
    """The separator that gives the best header, and that header."""
    candidates = []
    for separator in (_NO_SEPARATOR, ",", ";", "\t", "|"):
        with suppress(InputError):  # a wrong separator, or the opening ends inside a cell
            for header in tables.headers(source, tables.filled(_rows(source, opening, separator))):
                candidates.append((separator, header))
    if not candidates:
        raise tables.no_header(source)
    return max(candidates, key=lambda candidate: tables.rank(candidate[1]))


def _rows(source: Source, lines: Iterable[str], separator: str) -> Iterator[tables.Row]:
    """Each with the number of its first line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            line, f'broken CSV ({error}); a quote must close, and is "" inside a cell'
        ) from None
