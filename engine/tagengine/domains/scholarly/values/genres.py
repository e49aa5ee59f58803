"""The kind of work that a reference points to."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

from tagengine.core.documents import Span

Genre = Literal[
    "article", "paper", "chapter", "book", "thesis", "report", "preprint", "dataset", "software", "patent",
    "webpage",
]  # fmt: skip

# The patterns are for text in lower case, which is quicker than ignoring case.
_EVENTS = r"conf(?:[eé]r[eê]n|\b)|symp(?:os|\b)|workshop|congr[eè]s|meeting|colloqu|tagung"
_EVENT = re.compile(rf"\d|{_EVENTS}")
MEETING = re.compile(rf"proc(?:eedings)?\b|{_EVENTS}")
_OF_BOOKS = ("publisher", "editors", "series")
_SERVER = re.compile(r"r[xχ]iv|preprint|^corr$|ssrn|research square|^res\.? sq")
_SIGNS: dict[Genre, str] = {
    "thesis": r"thesis|diss(?:ertat|ertaç|\b)|thèse|tes[ei]s?\b|ph\.? ?d\b|doctoral|proefschrift|дис(?:с|\.)"
    r"|(?:master|diplom|bachelor|magister|doktor)arbeit|habilitation|(?<=\[)d\]",
    "patent": r"patent\b|brevet\b|пат\.|(?<=\[)p\]",
    "dataset": r"data ?(?:set|file)s?\b|datensatz|dryad|figshare|dataverse|pangaea|mendeley data|icpsr"
    r"|gene expression omnibus|data (?:repository|archive)|(?<=\[)d[sb][\]/]",
    "software": r"software\b|computer program|source code|(?:r|python) package|git(?:hub|lab)\.com"
    r"|pypi\.org|r-project\.org|statistical computing|v(?:ersion |\.?)\d+\.\d|(?<=\[)cp[\]/]",
    "preprint": r"[a-z]{0,8}rxiv|preprint|ssrn|research square|10\.1101/(?:20\d\d\.|\d{6}\b)|10\.21203/",
    "report": r"report\b|tech(?:nical|\.)? ?(?:rep|note|memo)|(?:working|discussion|white|policy) paper"
    r"|(?:forschungs|arbeits)?bericht\b|arbeitspapier|rapport\b|informe\b|relatório|rfc\b|(?<=\[)r[\]/]",
}
_SIGN = re.compile(r"\b(?:{})".format("|".join(f"(?P<{kind}>{sign})" for kind, sign in _SIGNS.items())))
_FREE_TEXT = ("author", "editor", "title", "booktitle")
_ASIDE = re.compile(r"[(\[][^()\[\]]{1,80}[)\]]?$|\b(?:r package|version \d)[^()]{0,30}$")


def genre(text: str, fields: Sequence[Span], values: Mapping[str, Any], start: int, end: int) -> Genre | None:
    journal = values.get("journal")
    if journal and _is_preprint_server(journal):
        return "preprint"
    if journal and "volume" in values and "publisher" not in values:  # as most are
        return "article"
    is_located = "volume" in values or "first_page" in values
    is_published = "publisher" in values and ("location" in values or not is_located)
    if journal and is_located and (not is_published or "issue" in values):
        return "article"
    is_serial = "volume" in values and "first_page" in values and values.keys().isdisjoint(_OF_BOOKS)
    # Some journals are called Proceedings; a meeting's have a number, a year or the meeting's name.
    if is_serial and ("issue" in values or not _EVENT.search(values.get("booktitle", "").lower())):
        return "article"
    container = values.get("booktitle") or journal or ""
    is_in_edited = "editors" in values and "authors" in values and "first_page" in values
    is_part = "booktitle" in values and ("title" in values or is_in_edited)
    if MEETING.search(container.lower()) and not journal:
        return "paper"
    remarks = _remarks(text, fields, start, end)
    signs = {match.lastgroup for match in _SIGN.finditer(remarks)} | {"arxiv" in values and "preprint"}
    if sign := next((kind for kind in _SIGNS if kind in signs), None):
        return "article" if journal and sign == "preprint" and "doi" not in values else sign
    if journal and is_published:
        return "chapter" if "title" in values and "first_page" in values else "book"
    if journal:
        is_page = "url" in values and "doi" not in values and "issue" not in values
        return "webpage" if is_page else "article"
    if is_part and ("url" not in values or is_located or "publisher" in values or "editors" in values):
        return "chapter"
    if MEETING.search(remarks):
        return "paper"
    if "publisher" in values or "editors" in values or "series" in values or "isbn" in remarks:
        return "book"
    if "doi" not in values and ("url" in values or "accessed" in values or "http" in remarks):
        return "webpage"
    if "institution" in values or "report" in values.get("title", container).lower():
        return "report"
    if container or "location" in values:
        return "book"
    if is_located or "doi" in values or "pmid" in values:
        return "article"
    return "book" if "title" in values and "authors" in values else None


@lru_cache(maxsize=4096)
def _is_preprint_server(journal: str) -> bool:
    return bool(_SERVER.search(journal.lower()))


def _remarks(text: str, fields: Sequence[Span], start: int, end: int) -> str:
    """The text without names and titles, whose words say nothing of the kind, unless they are an aside."""
    pieces = []
    for span in fields:
        if span.label in _FREE_TEXT:
            aside = "title" in span.label and _ASIDE.search(
                text[max(span.start, span.end - 80) : span.end].lower()
            )
            pieces += [text[start : span.start], aside[0] if aside else ""]
            start = span.end
    return " ".join([*pieces, text[start:end]]).lower()
