"""Undoes what line breaks and ligatures did to a field's text."""

from __future__ import annotations

import re

_BREAK = re.compile(r"([-‐–\u00ad])(?<=\S.)[ \t]*+\r?\n\s*+(?=([^\W\d_]*+))")
_LETTERS = re.compile(r"[^\W\d_]*+")
_LONGEST_WORD = 60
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
        text = _BREAK.sub(_hyphen, text).replace("\n", " ")
    text = expanded(text)
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def expanded(text: str) -> str:
    """Without ligatures and soft hyphens."""
    return text if text.isascii() else _TYPESET.sub(lambda match: _PLAIN[match[0]], text)


def _hyphen(match: re.Match[str]) -> str:
    """What is left of one at a line's end."""
    (hyphen, after), text, at = match.groups(), match.string, match.start()
    before = _LETTERS.match(text[max(0, at - _LONGEST_WORD) : at][::-1])[0][::-1]  # type: ignore[index]
    if not (before and after) or hyphen == "–":
        return hyphen + " " * (hyphen == "\u00ad")
    one_word = (after[0].islower() and not before.isupper()) or (before.isupper() and after.isupper())
    start, end = at - len(before), match.end() + len(after)
    in_compound = "-" in (text[start - 1 : start], text[end : end + 1])
    first, second = before.lower(), after.lower()
    is_compound = (
        first in _KEEP_THEIR_HYPHEN
        or (second in _SECOND_HALVES and first not in _PREFIXES)
        or f"{first}-{second}" in _COMPOUNDS
    )
    return "" if one_word and not in_compound and not is_compound else hyphen
