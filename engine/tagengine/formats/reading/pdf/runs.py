"""A page's glyphs as runs: neighbours in one font on one baseline, with no wide gap between them."""

from __future__ import annotations

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.formats.reading.pdf.characters import ACCENTS

BOLD, ITALIC, LINK = 1, 2, 4
"""The bits of a `style`."""
RUN = np.dtype(
    [(name, np.int32) for name in ("start", "end", "style", "angle", "spaced", "number", "line", "raised")]
    + [(name, np.float32) for name in ("left", "right", "base", "size")]
)
"""`start` and `end` are places in the page's characters. `number` is the run's value, or -1."""

SPACE = 0.17
"""A gap of this many ems is a space."""
_WIDE = 0.7
_WIDE_AT_NUMBER = 0.45
_TIGHT_SPACE = 0.14
_MIN_SPREAD = 7

_ACCENTS = np.zeros(0x370, np.int32)
_ACCENTS[0x300:] = np.arange(0x300, 0x370)
_ACCENTS[list(map(ord, ACCENTS))] = list(map(ord, ACCENTS.values()))
_ACCENT_REACH = 160
"""In glyphs: an accent may be drawn after the rest of its line."""


@kernel
def runs_of(glyphs: Array) -> tuple[Array, Array]:
    """The runs in the order of drawing, and their characters."""
    marks = _accents(glyphs)
    _respace(glyphs)
    runs, codes = np.empty(len(glyphs), RUN), np.empty(3 * len(glyphs), np.uint32)
    count = length = latest = 0
    for index in range(len(glyphs)):
        glyph = glyphs[index]
        code, size = glyph["code"], glyph["size"]
        if code == 0:
            continue
        run, before, digit = runs[max(count - 1, 0)], glyphs[latest], 48 <= code <= 57
        gap = (glyph["left"] - run["right"]) / size
        if is_right_to_left(code) or is_right_to_left(before["code"]):
            gap = max(glyph["left"] - before["right"], before["left"] - glyph["right"]) / size
        elif glyph["left"] < before["left"] - 0.5 * size:
            gap = np.inf
        if (
            count == 0
            or gap > (_WIDE_AT_NUMBER if digit or run["number"] >= 0 else _WIDE)
            or glyph["style"] != run["style"]
            or glyph["angle"] != run["angle"]
            or abs(size - run["size"]) > 0.03 * size
            or abs(glyph["base"] - run["base"]) > 0.1 * size
        ):
            run = runs[count]
            count += 1
            run["start"], run["number"], run["line"], run["raised"] = length, 0, 0, 0
            run["style"], run["angle"], run["spaced"] = glyph["style"], glyph["angle"], glyph["spaced"]
            run["left"], run["right"] = glyph["left"], glyph["right"]
            run["base"], run["size"] = glyph["base"], size
        elif glyph["spaced"] and (
            gap > 0.03 or glyph["angle"] % 90 or (before["code"] == ord("f") and glyph["style"] & ITALIC)
        ):
            codes[length], run["number"] = 32, -1
            length += 1
        codes[length] = code
        length += 1
        if marks[index]:
            codes[length] = marks[index]
            length += 1
        run["number"] = run["number"] * 10 + code - 48 if digit and 0 <= run["number"] < 10_000 else -1
        run["left"], run["right"] = min(run["left"], glyph["left"]), max(run["right"], glyph["right"])
        run["end"], latest = length, index
    return runs[:count].copy(), codes[:length].copy()


@kernel
def is_right_to_left(code: int) -> bool:
    return 0x590 <= code < 0x900 or 0xFB1D <= code < 0xFF00


@kernel
def _respace(glyphs: Array) -> None:
    """Mends PDFium's spaces: it adds them in a heading whose letters are spread, and misses tight ones."""
    first, narrowest = 0, np.inf
    for index in range(1, len(glyphs) + 1):
        if index < len(glyphs):
            before, glyph = glyphs[index - 1], glyphs[index]
            gap = (glyph["left"] - before["right"]) / glyph["size"]
            letters = 97 <= before["code"] | 32 <= 122 and 97 <= glyph["code"] | 32 <= 122
            if letters and 0.06 < gap < 1.3 and glyph["base"] == before["base"]:
                narrowest = min(narrowest, gap)
                continue
        if index - first >= _MIN_SPREAD and narrowest < _WIDE:
            for place in range(first + 1, index):
                before, glyph = glyphs[place - 1], glyphs[place]
                glyph["spaced"] = (glyph["left"] - before["right"]) / glyph["size"] > narrowest + SPACE
        elif index - first == 2 and narrowest > _TIGHT_SPACE:
            glyphs[index - 1]["spaced"] = True
        first, narrowest = index, np.inf


@kernel
def _accents(glyphs: Array) -> Array:
    """Each glyph's combining mark, from an accent that was drawn over it. That one's code becomes 0."""
    marks = np.zeros(len(glyphs), np.int32)
    for index in range(len(glyphs)):
        accent = glyphs[index]
        if accent["code"] >= len(_ACCENTS) or not _ACCENTS[accent["code"]]:
            continue
        middle, best, least = (accent["left"] + accent["right"]) / 2, -1, np.inf
        if accent["code"] >= 0x300 and accent["right"] - accent["left"] < 0.15 * accent["size"]:
            middle -= 0.2 * accent["size"]  # it has no width, and hangs over what came before
        for other in range(max(index - _ACCENT_REACH, 0), min(index + _ACCENT_REACH, len(glyphs))):
            letter = glyphs[other]
            off = abs(middle - (letter["left"] + letter["right"]) / 2)
            if (
                off < min(least, (letter["right"] - letter["left"]) / 2)
                and abs(letter["base"] - accent["base"]) < 0.5 * letter["size"]
                and letter["code"] >= ord("A")
                and not (letter["code"] < len(_ACCENTS) and _ACCENTS[letter["code"]])
            ):
                best, least = other, off
        if best >= 0 and not marks[best]:
            marks[best], accent["code"] = _ACCENTS[accent["code"]], 0
            if index + 1 < len(glyphs) and accent["spaced"]:
                glyphs[index + 1]["spaced"] = True
    return marks
