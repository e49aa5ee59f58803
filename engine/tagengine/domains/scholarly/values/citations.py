"""A reference's values."""

from __future__ import annotations

import re
from typing import Any

from tagengine.core.documents import Span
from tagengine.core.results import Result, Values
from tagengine.domains.scholarly.values import identifiers, names
from tagengine.values.text import mended

_AS_WRITTEN = frozenset({
    "title", "journal", "booktitle", "series", "volume", "issue", "publisher", "location", "institution",
    "note",
})  # fmt: skip
_PEOPLE = {"author": "authors", "collaboration": "authors", "editor": "editors"}
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")
_PAGE = r"[A-Za-z]{0,3}\d{1,9}(?:[A-Za-z]|\.e\d{1,3})?|[ivxlc]{1,8}"
_PAGES = re.compile(rf"(?:pp?\. ?)?({_PAGE})(?: ?[-‐‑‒–—―−~～]{{1,3}} ?({_PAGE}))?(?: ?ff?)?\.?")
_AFTER_URL = re.compile(r"(?i)[.,;]?\s[(\[]?(?:last |date )?(?:accessed|retrieved|visited|viewed|cited)\b")
_PAGE_COUNT = re.compile(r"\d+ ?(?:с|pp?|pages)\b(?![.\s]*\d)")  # a book's length: "248 с."


LABELS = frozenset({*_AS_WRITTEN, *_PEOPLE, "date", "pages", "url", "doi", "pubnum"})


Name = names.Name


class Citation(Values):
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


def read(result: Result) -> Citation:
    """Where a label occurs twice, the first readable span counts."""
    text, found = result.document.text, dict[str, Any]()
    for span in result.spans:
        field = text[span.start : span.end]
        if span.label in _AS_WRITTEN:
            found.setdefault(span.label, mended(field))
        elif span.label in _PEOPLE and (named := _names(result, span)):
            found.setdefault(_PEOPLE[span.label], []).extend(named)
        elif span.label == "date" and (year := _YEAR.search(field)):
            found.setdefault("year", int(year[0]))
        elif span.label == "pages" and "first_page" not in found and not _PAGE_COUNT.match(text, span.start):
            found |= pages(field)
        elif span.label == "url":
            found.setdefault("url", "".join(_AFTER_URL.split(field)[0].split()))
    for identifier in identifiers.find(text):
        found.setdefault(identifier.kind, identifier.value)
    return Citation(**found)


def _names(result: Result, span: Span) -> list[Name]:
    if span.label == "collaboration":
        return [Name(literal=mended(result.document.text[span.start : span.end]))]
    return names.listed(names.stage(result, span.start, span.end))


def pages(field: str) -> dict[str, str]:
    """ "1203-9" ends at 1209, and "S12-15" at S15. A last page before the first is not believed."""
    match = _PAGES.fullmatch(mended(field))
    if not match:
        return {}
    first, last = match.groups()
    begins, ends = (re.fullmatch(r"(\D*)(\d+)(.*)", page or "") for page in (first, last))
    if begins and ends:
        digits = begins[2][: max(0, len(begins[2]) - len(ends[2]))] + ends[2]
        last = (ends[1] or begins[1]) + digits + ends[3] if int(digits) >= int(begins[2]) else None
    return {"first_page": first} | ({"last_page": last} if last else {})
