"""What the scholarly formats all ask of a result."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from tagengine.core.results import Result
from tagengine.domains.scholarly.values import affiliations

Genre = Literal["article", "paper", "chapter", "thesis", "report", "book", "preprint", "webpage", "other"]

_MEETING = re.compile(r"\b(?:proc(?:eedings)?|conf(?:erence)?|symp(?:osium)?|workshop|congress)\b", re.I)
_THESIS = re.compile(r"\b(?:thesis|dissertation|thèse|ph\.? ?d)\b", re.I)
_REPORT = re.compile(r"\b(?:report|tech\.? ?rep|working paper)\b", re.I)


class Stretch(NamedTuple):
    start: int
    end: int
    result: Result
    """With only the spans of this stretch."""


def parts(result: Result, kind: str) -> list[Result]:
    """The citations or the affiliations of a manuscript; of anything else, itself if it is one."""
    return [part for part in result.parts if part.task.root == kind]


def affiliation_stretches(result: Result) -> Iterator[Stretch]:
    """Each affiliation in a string. Together they cover all of it, unless it holds none."""
    text = result.document.text
    groups = affiliations.groups(text, result.spans)
    cuts = [0, *(group[0].start for group in groups[1:]), len(text)]
    return map(Stretch, cuts, cuts[1:], (replace(result, spans=group) for group in groups))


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
