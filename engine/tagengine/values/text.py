"""Undoes what line breaks did to a field's text."""

from __future__ import annotations

import re

_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]++)([-‐\u00ad])[ \t]*+\r?\n\s*+([^\W\d_]++)")
_BROKEN_AT_DASH = re.compile(r"(?<=\S)([-‐–])[ \t]*+\r?\n\s*+")
_KEEP_THEIR_HYPHEN = frozenset(
    {"self", "well", "cross", "half", "long", "short", "high", "low", "large", "real"}
)


def mended(text: str) -> str:
    """On one line. A hyphen at a line's end goes if it split a word, and stays between digits or in names."""
    if "\n" in text:
        text = _BROKEN_AT_DASH.sub(r"\1", _BROKEN_WORD.sub(_joined, text))
    return " ".join(text.replace("\u00ad", "").split())


def _joined(match: re.Match[str]) -> str:
    before, hyphen, after = match.groups()
    one_word = (after[0].islower() and not before.isupper()) or (before.isupper() and after.isupper())
    in_compound = "-" in (
        match.string[match.start() - 1 : match.start()],
        match.string[match.end() : match.end() + 1],
    )
    return (
        before + after
        if one_word and not in_compound and before.lower() not in _KEEP_THEIR_HYPHEN
        else before + hyphen + after
    )
