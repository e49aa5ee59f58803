"""A reference's values."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import lru_cache
from operator import attrgetter
from typing import Any

import msgspec

from tagengine.core.documents import Span
from tagengine.core.results import Result, Values
from tagengine.domains.scholarly.values import fields, identifiers, names, references
from tagengine.domains.scholarly.values.genres import Genre, genre
from tagengine.values.text import mended

_AS_WRITTEN = frozenset({
    "title", "journal", "booktitle", "series", "volume", "issue", "publisher", "location", "institution",
    "note",
})  # fmt: skip
_PEOPLE = {"author": "authors", "collaboration": "authors", "editor": "editors"}
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")
_PAGE = r"[A-Za-z]{0,3}\d{1,9}(?:[A-Za-z]|\.e\d{1,3})?|[ivxlc]{1,8}"
_ARTICLE_CUE = r"(?i:art(?:icle|ikel|\.)?|paper)\s(?:(?i:no|nr|number|id)\b[.:]?\s?)?"
_LOCATOR = r"[A-Za-z]{0,8}\d[A-Za-z\d]{0,15}+(?:\.\d{1,8})?"
ARTICLE_NUMBER = re.compile(rf"(?P<cue>{_ARTICLE_CUE})?(?P<number>{_LOCATOR})\.?")
_CUED_ARTICLE_NUMBER = re.compile(rf"\b{_ARTICLE_CUE}({_LOCATOR})|[\s,:](e\d{{3,9}})\b")
_PLAIN_PAGES = re.compile(r"([1-9][0-9]{0,8}) ?[-–]{1,2} ?([1-9][0-9]{0,8})")
_PAGES = re.compile(rf"(?:pp?\. ?)?({_PAGE})(?: ?[-‐‑‒–—―−~～]{{1,3}} ?({_PAGE}))?(?: ?ff?)?\.?")
_AFTER_URL = re.compile(r"(?i)[.,;]?\s[(\[]?(?:last |date )?(?:accessed|retrieved|visited|viewed|cited)\b")
_PAGE_COUNT = re.compile(r"\d++ ?(?:с|pp?|pages)\b(?![.\s]*\d)")  # a book's length: "248 с."


LABELS = frozenset({*_AS_WRITTEN, *_PEOPLE, "date", "pages", "url", "doi", "pubnum"})


Name = names.Name


class Citation(Values):
    type: Genre | None = None
    authors: list[Name] = []
    editors: list[Name] = []
    year: int | None = None
    title: str | None = None
    journal: str | None = None
    booktitle: str | None = None
    series: str | None = None
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    last_page: str | None = None
    publisher: str | None = None
    location: str | None = None
    institution: str | None = None
    note: str | None = None
    url: str | None = None
    doi: str | None = None
    arxiv: str | None = None
    pmid: str | None = None
    accessed: str | None = None
    references: list[Citation] = []
    """Where the item holds several: all of them. The other values are then the first's."""


def read(result: Result) -> Citation:
    text, spans = result.document.text, result.spans
    repeats = len(spans) - len({span.label for span in spans})
    if repeats < 2 or len(stretches := references.stretches(text, spans)) == 1:
        return _reference(result, spans, 0, len(text), None)
    each: list[Citation] = []
    for start, end in stretches:
        first, after = (bisect_left(spans, edge, key=attrgetter("start")) for edge in (start, end))
        each.append(_reference(result, spans[first:after], start, end, each[-1] if each else None))
    return msgspec.structs.replace(each[0], references=each)


def _reference(result: Result, spans: list[Span], start: int, end: int, before: Citation | None) -> Citation:
    """Where a label occurs twice, the first readable span counts."""
    text, found = result.document.text, dict[str, Any]()
    spans = fields.settled(text, spans, start, end)
    for span in spans:
        field, label = text[span.start : span.end], span.label
        if before and references.IBID.fullmatch(field.strip(" .,")):
            continue
        if label in _AS_WRITTEN:
            if label not in found:
                found[label] = field if field.isdigit() else mended(field)
        elif label in _PEOPLE and (named := _names(result, span)):
            found.setdefault(_PEOPLE[label], []).extend(named)
        elif label == "date" and (year := _year(field[:200])):
            found.setdefault("year", year)
        elif label == "pages" and "first_page" not in found and not _PAGE_COUNT.match(text, span.start):
            found |= pages(field)
        elif label == "url":
            found.setdefault("url", mended("".join(_AFTER_URL.split(field)[0].split())))
        elif label == "accessed" and span.text:
            found["accessed"] = span.text
    for identifier in identifiers.find(text[start:end]):
        found.setdefault(identifier.kind, identifier.value)
    if before:  # what a later reference leaves out is as in the one before
        if "editors" not in found and before.authors:
            found.setdefault("authors", before.authors)
        if "volume" in found and "booktitle" not in found and before.journal:
            found.setdefault("journal", before.journal)
    if "first_page" not in found and "journal" in found:
        journal = next((span.end for span in spans if span.label == "journal"), start)
        if number := _CUED_ARTICLE_NUMBER.search(text, journal, end):
            found["first_page"] = number[1] or number[2]
    found["type"] = genre(text, spans, found, start, end)
    return Citation(**found)


@lru_cache(maxsize=1024)
def _year(field: str) -> int | None:
    return int(year[0]) if (year := _YEAR.search(field)) else None


def _names(result: Result, span: Span) -> list[Name]:
    if span.label == "collaboration":
        return [Name(literal=mended(result.document.text[span.start : span.end]))]
    return names.listed(names.stage(result, span.start, span.end))


def pages(field: str) -> dict[str, str]:
    """ "1203-9" ends at 1209, and "S12-15" at S15. A last page before the first is not believed."""
    if field.isdecimal() and len(field) < 10:
        return {"first_page": field}
    if plain := _PLAIN_PAGES.fullmatch(field):  # as most are
        first, last = plain.groups()
        last = first[: -len(last)] + last
        return {"first_page": first, "last_page": last} if int(last) >= int(first) else {"first_page": first}
    match = _PAGES.fullmatch(field := mended(field))
    if not match:
        number = ARTICLE_NUMBER.fullmatch(field)
        return {"first_page": number["number"]} if number else {}
    first, last = match.groups()
    begins, ends = (re.fullmatch(r"(\D*)(\d+)(.*)", page or "") for page in (first, last))
    if begins and ends:
        digits = begins[2][: max(0, len(begins[2]) - len(ends[2]))] + ends[2]
        last = (ends[1] or begins[1]) + digits + ends[3] if int(digits) >= int(begins[2]) else None
    return {"first_page": first} | ({"last_page": last} if last else {})
