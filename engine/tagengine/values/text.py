"""Undoes what line breaks and ligatures did to a field's text."""

from __future__ import annotations

import re

_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]++)([-‐\u00ad])[ \t]*+\r?\n\s*+([^\W\d_]++)")
_BROKEN_AT_DASH = re.compile(r"(?<=\S)([-‐–])[ \t]*+\r?\n\s*+")
_PLAIN = {"\u00ad": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_TYPESET = re.compile(f"[{''.join(_PLAIN)}]")
_KEEP_THEIR_HYPHEN = frozenset(
    {"self", "well", "cross", "half", "long", "short", "high", "low", "large", "real"}
)
_SECOND_HALVES = frozenset({
    "associated", "aware", "based", "dependent", "derived", "driven", "efficient", "free", "induced", "level",
    "mediated", "oriented", "related", "resistant", "scale", "specific", "term",
})  # fmt: skip
_COMPOUNDS = frozenset({"full-time", "part-time", "on-site"})
_PREFIXES = frozenset(
    {"co", "down", "in", "inter", "macro", "micro", "multi", "nano", "non", "sub", "un", "up"}
)


def mended(text: str) -> str:
    """On one line. A hyphen at a line's end goes if it split a word, and stays between digits or in names."""
    if text.isascii() and text.isprintable() and "  " not in text:  # as most are
        return text.strip()
    if "\n" in text:
        text = _BROKEN_AT_DASH.sub(r"\1", _BROKEN_WORD.sub(_joined, text))
    return " ".join(expanded(text).split())


def expanded(text: str) -> str:
    """Without ligatures and soft hyphens."""
    return text if text.isascii() else _TYPESET.sub(lambda match: _PLAIN[match[0]], text)


def _joined(match: re.Match[str]) -> str:
    before, hyphen, after = match.groups()
    one_word = (after[0].islower() and not before.isupper()) or (before.isupper() and after.isupper())
    in_compound = "-" in (
        match.string[match.start() - 1 : match.start()],
        match.string[match.end() : match.end() + 1],
    )
    first, second = before.lower(), after.lower()
    is_compound = (
        first in _KEEP_THEIR_HYPHEN
        or (second in _SECOND_HALVES and first not in _PREFIXES)
        or f"{first}-{second}" in _COMPOUNDS
    )
    return before + after if one_word and not in_compound and not is_compound else before + hyphen + after
