"""Turns what a font calls its glyphs into the characters that a reader would type."""

from __future__ import annotations

import re
import unicodedata

from tagengine.formats.reading.symbols import SYMBOL

ACCENTS = dict(
    zip(
        "`´ˊˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
"""The combining mark for each accent that is a glyph of its own."""

_PLAIN = (
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u2028\u2029", " ")
    | {chr(code): character for code, character in SYMBOL.items()}
)
# Where TeX's two encodings keep their ligatures. A font with no table of characters gives only the place.
_TEX = dict(
    zip("\x0b\x0c\x0d\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True)
)
_ODD = re.compile("[\x01-\x09\x0b-\x1f\u2010\u2011\u2028\u2029\uf020-\uf0fe\ufb00-\ufb06]")
_BEARERS = {
    "´": "aeiouı",
    "¨": "aeiouıAOU",
    "ˆ": "aeiouı",
    "˜": "nao",
    "ˇ": "cszreCSZR",
    "¸": "csCS",
    "˚": "auA",
}
_LOOSE_ACCENT = re.compile(f"[{''.join(_BEARERS)}]")


def plain(text: str) -> str:
    text = _ODD.sub(_replacement, text)
    if _LOOSE_ACCENT.search(text):
        for accent, letters in _BEARERS.items():
            mark = ACCENTS[accent]
            text = re.sub(f"{accent}(?<=[{letters}].)", mark, text)
            if accent != "´":  # which, before a vowel, is as often an apostrophe
                text = re.sub(f"{accent}([{letters}])", rf"\1{mark}", text)
    return unicodedata.normalize("NFC", re.sub("ı(?=[\u0300-\u030c])", "i", text))


def _replacement(found: re.Match[str]) -> str:
    before, after = found.string[found.start() - 1], found.string[found.end() : found.end() + 1]
    if found[0] in _TEX and ("a" <= before <= "z" or "a" <= after <= "z"):
        return _TEX[found[0]]
    return _PLAIN.get(found[0], "\ufffd")
