"""What the scholarly formats all ask of a result."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import replace
from operator import attrgetter
from typing import Literal

from tagengine.core.results import Result
from tagengine.formats.source import Source

TASKS = {"citation": "citations", "affiliation": "affiliations"}
"""The bundled task of each kind of item."""

Genre = Literal["article", "paper", "chapter", "thesis", "report", "book", "preprint", "webpage", "other"]

_MEETING = re.compile(r"\b(?:proc(?:eedings)?|conf(?:erence)?|symp(?:osium)?|workshop|congress)\b", re.I)
_THESIS = re.compile(r"\b(?:thesis|dissertation|thèse|ph\.? ?d)\b", re.I)
_REPORT = re.compile(r"\b(?:report|tech\.? ?rep|working paper)\b", re.I)


def parts(result: Result, kind: str) -> list[Result]:
    """The citations or the affiliations of a manuscript; of anything else, itself if it is one."""
    return [part for part in result.parts if part.task.kind == kind]


def only(result: Result, start: int, end: int) -> Result:
    """With just the spans of one stretch."""
    first, after = (bisect_left(result.spans, edge, key=attrgetter("start")) for edge in (start, end))
    return replace(result, spans=result.spans[first:after])


def wants(source: Source, kind: str) -> bool:
    """A JATS or TEI file may hold both citations and affiliations."""
    return source.hints.kind == kind or source.hints.kind not in TASKS


def genre(result: Result) -> Genre:
    """The kind of work that a citation points to, judged by its fields."""
    fields = {span.label: result.document.text[span.start : span.end] for span in result.spans}
    remarks = " ".join(fields.get(label, "") for label in ("note", "pubnum", "series"))
    signs: dict[Genre, object] = {
        "article": "journal" in fields,
        "paper": _MEETING.search(fields.get("booktitle", "")),
        "chapter": "booktitle" in fields and "title" in fields,
        "thesis": _THESIS.search(remarks),
        "report": _REPORT.search(remarks),
        "book": "booktitle" in fields or "publisher" in fields,
        "preprint": "arxiv" in result.document.text.lower(),
        "webpage": "url" in fields,
    }
    return next((genre for genre, sign in signs.items() if sign), "other")
