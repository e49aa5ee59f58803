"""The words that lead up to a mention, and which cue among them is nearest."""

from __future__ import annotations

import re

_REACH = 160
_LONGEST_HEADING = 60
# Text pasted from a page often has no space after a full stop.
_SENTENCE_END = re.compile(r"[\n•|;]|(?<=[a-z)]{2})(?<!\b[Mm]in)(?<!\b[Mm]ax)[.!?] *(?=[A-Z])")


def lead(text: str, at: int, floor: int = 0) -> str:
    """The sentence up to an offset, from no earlier than `floor`."""
    return _SENTENCE_END.split(text[max(at - _REACH, floor) : at])[-1]


def heading(text: str, at: int, floor: int = 0) -> str:
    """The line above the one with this offset, if it is short and no "label: value"."""
    above = text[max(at - _REACH, floor) : at].rpartition("\n")[0].rstrip().rpartition("\n")[2]
    return above if len(above) <= _LONGEST_HEADING and ":" not in above[:-1] else ""


def nearest(cues: re.Pattern[str], words: str) -> str | None:
    """The name of the group that matches last."""
    names = [match.lastgroup for match in cues.finditer(words) if match.lastgroup]
    return names[-1] if names else None
