"""What a manuscript's models are not shown. It becomes spaces, so that offsets hold."""

from __future__ import annotations

import re
from itertools import pairwise

from tagengine.core.documents import Document, Range
from tagengine.core.layout import blanked

_OPENING = re.compile(r"(?m)^[ \t\f]*+(\d{1,5}+)(?:[ \t]++(?=(\S))|[ \t\r]*+$)")
_CLOSING = re.compile(r"(?m)[ \t](\d{1,5}+)()[ \t\r]*+$")
_FEWEST = 12


def legible(document: Document) -> str:
    """Without line numbers, or the addresses that a PDF's reader put in place of icons."""
    text = re.sub(r"\r(?!\n)", "\n", document.text)
    links = [(each.start, each.end) for each in document.layout if each.role == "link"]
    return blanked(text, links or _line_numbers(text))


def _line_numbers(text: str) -> list[Range]:
    """If they count most of the lines, and are not those of a list's items."""
    if (count := text.count("\n")) < _FEWEST:
        return []
    for pattern in (_OPENING, _CLOSING):
        found = list(pattern.finditer(text))
        steps = [int(b[1]) - int(a[1]) for a, b in pairwise(found)]
        if 5 * steps.count(1) < max(count, 5 * _FEWEST):
            continue
        counting = _counting(found)
        # Items begin with capitals. Lines of prose do not, and some numbered lines are empty.
        is_prose = 8 * sum(not (each[2] or "").isupper() for each in counting) > len(counting)
        if is_prose and 2 * len(counting) > sum(map(bool, map(str.strip, text.splitlines()))):
            return [each.span(1) for each in counting]
    return []


def _counting(found: list[re.Match[str]]) -> list[re.Match[str]]:
    """Those with the number before or after their own close by. Page numbers may come between."""
    numbers = [int(each[1]) for each in found]
    return [
        each
        for at, (each, number) in enumerate(zip(found, numbers, strict=True))
        if number - 1 in numbers[max(0, at - 3) : at] or number + 1 in numbers[at + 1 : at + 4]
    ]
