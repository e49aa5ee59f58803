"""Finds a manuscript's affiliations and references, by rules alone and in linear time."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from tagengine.core.documents import Range
from tagengine.domains.scholarly.splitter import affiliations, cues, lists
from tagengine.domains.scholarly.splitter.lines import AFFILIATIONS, REFERENCES, Line, headings, lines_of

_MAX_FRONT_LINES = 500
_FIRST = re.compile(r"[\[(]?1[\]).\s]")
_SECOND = re.compile(r"[\[(]?2[\]).\s]")
_MAX_ODD_LINES = 12
_GUESSES = 4
"""How many places are tried as the start of a list that has no heading."""


class Part(NamedTuple):
    start: int
    end: int
    label: str


def split(text: str) -> list[Part]:
    """In text order, and never overlapping."""
    lines = lines_of(text)
    cuts = headings(lines)
    front = lines[: cuts[0] if cuts else None]
    sections = [(lines[at].text, lines[at + 1 : after]) for at, after in pairwise([*cuts, len(lines)])]
    cited = [item for title, body in sections if REFERENCES.match(title) for item in _headed(text, body)]
    if not cited:
        bodies = [front, *(body for title, body in sections if not AFFILIATIONS.match(title))]
        cited = max((_unheaded(text, body) for body in bodies), key=len)
    if cited:
        front = [line for line in front if line.end <= cited[0][0]]
    blocks = [front[:_MAX_FRONT_LINES], *(body for title, body in sections if AFFILIATIONS.match(title))]
    affiliated = [
        item
        for block in blocks
        for item in affiliations.find(text, list(takewhile(lambda line: not cues.is_prose(line.text), block)))
    ]
    return sorted(
        [*(Part(*item, "affiliation") for item in affiliated), *(Part(*item, "citation") for item in cited)]
    )


def _headed(text: str, lines: Sequence[Line]) -> list[Range]:
    """The heading may be a line of a table of contents, and a remark may stand under it."""
    lines = [line for line in lines if not _is_subheading(line)]
    if lines and not lists.MARKER.match(lines[0].text):
        opening = next((n for n, line in enumerate(lines[:4]) if _FIRST.match(line.text)), 0)
        lines = lines[opening:]
    return _list(text, lines, share=0.2) or _unheaded(text, lines)


def _is_subheading(line: Line) -> bool:
    words = line.text[:60].split()
    plain = len(words) < 5 and all(word.isalpha() for word in words) and line.text[0].isupper()
    return (line.apart and plain) or not line.text.strip("-=_* ")


def _unheaded(text: str, lines: Sequence[Line]) -> list[Range]:
    for opening in islice(_openings(lines), _GUESSES):
        # A list's first items may be too odd to be recognised.
        lead = range(max(opening - _MAX_ODD_LINES, 0), opening + 1)
        start = next((position for position in reversed(lead) if _FIRST.match(lines[position].text)), opening)
        dated = any(cues.YEAR.search(line.text) for line in lines[start:opening])
        if not (dated or any(_SECOND.match(line.text) for line in lines[opening:][:_MAX_ODD_LINES])):
            start = opening
        if start in lead[1:] and lead[0] == 0 and _is_odd_citation(text, lines[:start], lines[start]):
            start = 0
        if items := _list(text, lines[start:], share=0.5):
            return items
    return []


def _is_odd_citation(text: str, lead: Sequence[Line], following: Line) -> bool:
    """As opposed to a title or an author block."""
    punctuated = any(mark in lead[0].text for mark in ",.(")
    return punctuated and not _FIRST.match(following.text) and not affiliations.find(text, lead)


def _openings(lines: Sequence[Line]) -> Iterator[int]:
    """The lines at which a citation seems to begin."""
    for position, line in enumerate(lines):
        marker = lists.MARKER.match(line.text)
        own = line.text[marker.end() if marker else 0 :]
        if cues.AUTHOR.match(own) or not own:
            rest = takewhile(_may_be_wrapped, lines[position + 1 : position + 5])
            own = " ".join([own, *(each.text for each in rest)]).strip()
        if cues.is_citation(own):
            yield position


def _may_be_wrapped(line: Line) -> bool:
    return not (line.apart or cues.ORGANISATION.search(line.text, 0, 40))


def _list(text: str, lines: Sequence[Line], share: float) -> list[Range]:
    """The items, if at least `share` of them are plainly citations."""
    items = lists.split(lines) if lines else []
    while items and _is_afterword(text[slice(*items[-1])]):
        items.pop()
    sample = items[:: len(items) // 20 + 1]
    plain = sum(cues.is_citation(" ".join(text[start:end].split())) for start, end in sample)
    return items if plain >= share * len(sample) else []


def _is_afterword(text: str) -> bool:
    return not cues.AUTHOR.match(text) and (cues.is_prose(text) or not re.search(r"[,.:\d]", text))
