"""Splits the lines of a reference list by its numbers, else its indents, blank lines or wording."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from unicodedata import normalize

from tagengine.core.documents import Range
from tagengine.domains.scholarly.splitter.cues import AUTHOR, LOOSE_AUTHOR, YEAR
from tagengine.domains.scholarly.splitter.lines import Line

MARKER = re.compile(
    r"(?:[\[［] ?(?P<bracket>\d{1,4}) ?[\]］]\.?|\((?P<round>\d{1,4})\)|(?P<half>\d{1,4})\)"
    r"|(?P<dot>\d{1,4}) ?\.(?!\d{4}/)|(?P<bare>\d{1,3})(?=\s|[A-Z](?![A-Z]))|(?P<raised>[⁰¹²³⁴-⁹]{1,4})"
    r"|(?P<key>\[[A-Z][^\]\d]{0,30}\d{2,4}[a-z]?\])|(?P<bullet>[•·▪●◦]|[-*–](?=\s)))\s*"
)

_MAX_WIDTH = 170
"""Longer lines than this were not wrapped."""

_MAX_MEAN_LENGTH = 600
"""If a layout makes items longer than this on average, it is not the list's layout."""

_CLOSED = re.compile(r"(?:\d[a-z]?|[)\]]|\w\w|[\"”’]) ?[.;]$|[)\]]$|(?:https?:|doi|10\.\d{4})\S*$")
_OPEN = re.compile(r"(?:[,:&(\-–]|\b(?:and|[Ii]n|of|the|by|for|[Ee]ds?\.|pp?\.|[Vv]ol\.)|(?<!\w)[A-Z]\.)$")
_GOES_ON = re.compile(r"[a-z\d(\[.,:;-]")
_WORD = re.compile(r"\s|(?<=[^\W\d]{2}-)")
_NUMBER_AT_END = re.compile(r"\d[)\]]? ?[.;]?$")
_TRAILER = re.compile(
    r"(?i:doi\b|https?://(?:dx\.)?doi|available\b|retrieved\b|accessed\b|pmid|\[?pubmed)|In:? "
)


def split(lines: Sequence[Line]) -> list[Range]:
    """Each item, without its number."""
    numbered = _numbered(lines)
    starts = numbered or _indented(lines) or _spaced(lines) or _worded(lines)
    items = []
    for first, after in pairwise([*starts, _end(lines, starts[-1])]):
        start, end = lines[first].start, lines[after - 1].end
        if numbered and (marker := MARKER.match(lines[first].text)):
            start += marker.end()
            if start == lines[first].end and first + 1 < after:
                start = lines[first + 1].start
        if start < end:
            items.append((start, end))
    return items


def _end(lines: Sequence[Line], last: int) -> int:
    """The last item has no next one to end it, so a gap does."""
    for position in range(last + 1, len(lines)):
        before, line = lines[position - 1 : position + 1]
        if (line.apart or len(line.text) > _MAX_WIDTH) and _CLOSED.search(before.text[-100:]):
            return position
    return len(lines)


def _fitting(lines: Sequence[Line], starts: list[int]) -> list[int]:
    """`starts`, unless many of the items that they make have the length or the years of several."""
    texts = [" ".join(line.text for line in lines[first:after]) for first, after in pairwise([*starts, None])]
    crowded = sum(len(text) > _MAX_MEAN_LENGTH or len(set(YEAR.findall(text))) > 2 for text in texts)
    return starts if 3 * crowded <= len(starts) > 1 else []


def _numbered(lines: Sequence[Line]) -> list[int]:
    markers = [(position, match) for position, line in enumerate(lines) if (match := MARKER.match(line.text))]
    if not markers or not (style := markers[0][1].lastgroup) or markers[0][0] > 0:
        return []
    markers = [(position, match) for position, match in markers if match.lastgroup == style]
    if style in ("key", "bullet"):
        return [position for position, _ in markers]
    numbers = [int(normalize("NFKC", match[style])) for _, match in markers]
    starts, last = [0], numbers[0]
    for (position, match), number, following in zip(
        markers[1:], numbers[1:], [*numbers[2:], 0], strict=False
    ):
        # A wrapped line may begin with a volume or a year; out of sequence, a number needs a second sign.
        text = lines[position].text
        named = AUTHOR.match(text, match.end()) and not 1500 < number < 2100
        resumes = following == number + 1 != last + 1 and match.end() < len(text)
        in_turn = number == last + 1 and (following != number or named)
        if in_turn or named or resumes or style == "bracket":
            starts.append(position)
            last = number
    # Items of an unnumbered list may bring a stray number along.
    authors = (
        sum(bool(AUTHOR.match(line.text)) for line in lines) if numbers[0] != 1 or len(starts) == 1 else 0
    )
    return starts if authors < len(starts) + (numbers[0] == 1) else []


def _indented(lines: Sequence[Line]) -> list[int]:
    """Hanging indents, or indented first lines."""
    margin = min(line.indent for line in lines)
    inset = [line.indent > margin for line in lines]
    starts = [position for position, each in enumerate(inset) if each == inset[0]]
    others = [line for line, each in zip(lines, inset, strict=True) if each != inset[0]]
    stray = 2 * sum(bool(AUTHOR.match(line.text) and YEAR.search(line.text)) for line in others) >= len(
        others
    )
    return [] if stray else _fitting(lines, starts)


def _spaced(lines: Sequence[Line]) -> list[int]:
    starts = [position for position, line in enumerate(lines) if line.apart or not position]
    if len(starts) == len(lines):  # which double-spaced lines are, too
        return []
    return _fitting(lines, starts) if 2 * len(starts) > len(_worded(lines)) else []


def _worded(lines: Sequence[Line]) -> list[int]:
    """One item a line, or wrapped with nothing but the wording and short last lines to go by."""
    texts = [line.text for line in lines]
    dated = [bool(YEAR.search(text)) for text in texts]
    if not _is_wrapped(texts, sum(dated)):
        return [position for position, text in enumerate(texts) if not (position and _TRAILER.match(text))]
    # How long each line would be with one more word. Where it surely goes on, that was too long.
    reach = [len(before) + 1 + len(_WORD.split(line, 1)[0]) for before, line in pairwise(texts)]
    too_long = sorted(each for each, line in zip(reach, texts[1:], strict=True) if _GOES_ON.match(line))
    limit = too_long[len(too_long) // 10] if too_long else max(map(len, texts))
    starts, has_year = [0], dated[0]
    for position, (before, line) in enumerate(pairwise(texts), 1):
        room = 1 - reach[position - 1] / limit
        if _signs_of_start(before[-100:], line, room, 2 * len(line) < limit, has_year) > 0:
            starts.append(position)
            has_year = False
        has_year |= dated[position]
    return starts


def _is_wrapped(texts: Sequence[str], dated: int) -> bool:
    lengths = sorted(len(text) for text in texts if " " in text) or [0]  # an address may overrun any margin
    width = lengths[len(lengths) * 29 // 30 - (len(lengths) > 9)]
    broken = sum(
        len(before) > 0.7 * width and bool(_OPEN.search(before[-9:]) or line[0].islower())
        for before, line in pairwise(texts)
    )
    undated = len(texts) - dated
    return width <= _MAX_WIDTH and (10 * (broken + undated) > len(texts)) and (broken > 0 or len(texts) < 20)


def _signs_of_start(before: str, line: str, room: float, is_short: bool, has_year: bool) -> int:
    """Points for and against, about twice the log odds that each sign has in wrapped lists of citations.

    `room` is the share of the width that the line before left unused; `has_year`, whether its item has one.
    """
    return (
        (7 if AUTHOR.match(line) else 2 if LOOSE_AUTHOR.match(line) else -bool(_GOES_ON.match(line)))
        + (17 if room > 0.15 else 10 if room > 0.05 else 4 if room > 0.02 else room > 0)
        + (5 * bool(YEAR.search(line)) if has_year else -3)
        + 3 * bool(_CLOSED.search(before))
        + 2 * before.endswith(".")
        + 6 * bool(_NUMBER_AT_END.search(before[-4:]))
        - 5 * bool(_OPEN.search(before[-9:]))
        - 7 * is_short
        - 10 * bool(_TRAILER.match(line))
        - 8
    )
