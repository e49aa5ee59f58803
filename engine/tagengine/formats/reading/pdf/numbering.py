"""Finds the line numbers in a manuscript's margins.

They stand in a strip that the text keeps out of, and they count lines. The numbers of a list or a table stand
within the text's margins, and count entries.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tagengine.core.compiled import Array

_MAX_INTRUDERS = 0.03
"""The share of the text's rows that may reach into the strip, as wide tables and running headers do."""
_MAX_STRIPS = 50


def line_numbers(pages: Sequence[Array]) -> list[Array]:
    """For each page's runs, which of them are line numbers."""
    counts = [len(runs) for runs in pages]
    left, right, base, size, number, angle, start, end = (
        np.concatenate([runs[name] for runs in pages])
        for name in ("left", "right", "base", "size", "number", "angle", "start", "end")
    )
    page = np.repeat(np.arange(len(pages)), counts)
    height = page * 1e5 + base
    found = np.zeros(len(page), bool)
    numeric, words = (number >= 0) & (angle == 0), (number < 0) & (angle == 0) & (end - start > 3)
    # Left-hand and right-hand pages may have different margins.
    for side in (page % 2 == 0, page % 2 == 1):
        text = np.flatnonzero(words & side)
        rows = np.unique(height[text].round())
        lefts, rights = np.sort(left[text]), np.sort(right[text])
        own = np.flatnonzero(numeric & side)
        intruders = np.searchsorted(lefts, right[own]) - np.searchsorted(rights, left[own])
        own = own[intruders <= _MAX_INTRUDERS * len(rows)]
        own = own[np.argsort(left[own])]
        strips = np.split(own, np.flatnonzero(left[own][1:] > np.maximum.accumulate(right[own])[:-1]) + 1)
        for strip in sorted(strips, key=len, reverse=True)[:_MAX_STRIPS]:
            strip = strip[np.argsort(height[strip])]
            if len(strip) >= 3 and _counts_lines(number[strip], height[strip], size[strip], rows):
                found[strip] = True
    return np.split(found, np.cumsum(counts)[:-1])


def _counts_lines(numbers: Array, heights: Array, sizes: Array, rows: Array) -> bool:
    on_one_page = np.diff(heights) < 5e4
    steps = np.diff(numbers)[on_one_page]
    between = np.diff(np.searchsorted(rows, heights - sizes / 2))[on_one_page]
    if len(steps) < 2 or (step := np.median(steps)) not in (1, 2, 5, 10):
        return False
    # Every fifth line has its number: the marks on a chart's axis have no text between them.
    counted = (steps == step) & (between <= (1 if step == 1 else 2 * step + 1)) & (between >= step // 2)
    return bool(counted.mean() >= 0.7)
