"""Finds the line numbers in a manuscript's margins.

They stand in a strip that the text keeps out of, and they count lines. The numbers of a list or a table stand
within the text's margins, and count entries.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tagengine.core.compiled import Array

_MAX_INTRUDERS = 4
"""On a page, the lines that may reach into the strip, as running headers do."""
_MAX_STRIPS = 50
_REACH = 200
_PAGE = 1e5
"""Added to a coordinate for each page, so that one sorted array serves for all."""
_FIELDS = ("left", "right", "base", "size", "number", "angle", "start", "end")


def line_numbers(pages: Sequence[Array]) -> list[Array]:
    """For each page's runs, which of them are line numbers."""
    counts = [len(runs) for runs in pages]
    left, right, base, size, number, angle, start, end = (
        np.concatenate([runs[name] for runs in pages]) for name in _FIELDS
    )
    page = np.repeat(np.arange(len(pages)), counts)
    offset = page * _PAGE
    height = offset + base
    numeric, words = (number >= 0) & (angle == 0), (number < 0) & (angle == 0) & (end - start > 3)
    intruders = np.searchsorted(np.sort((offset + left)[words]), (offset + right)[numeric])
    intruders -= np.searchsorted(np.sort((offset + right)[words]), (offset + left)[numeric])
    clear = np.flatnonzero(numeric)[intruders <= _MAX_INTRUDERS]
    strips = [each[np.argsort(height[each])] for each in _strips(clear, left, right)]

    def counts_lines(strip: Array) -> bool:
        # Of two columns, only the nearer is counted.
        after, before = left - right[strip].max(), left[strip].min() - right
        for near in ((after > 0) & (after < _REACH), (before > 0) & (before < _REACH), True):
            rows = np.unique(height[words & near].round())
            if len(rows) > len(strip) / 3 and _in_step(number[strip], height[strip], size[strip], rows):
                return True
        return False

    strips = [each for each in strips if _step(number[each], height[each]) and counts_lines(each)]
    # Pages with no numbers, such as a cover or a wide table, may cross the strip, but they are the fewer.
    unnumbered = words & ~np.isin(page, [each for strip in strips for each in page[strip]])
    found = np.zeros(len(page), bool)
    for strip in strips:
        first, last, own_size = left[strip].min(), right[strip].max(), np.median(size[strip])
        crossing = np.count_nonzero(unnumbered & (left < last) & (right > first))
        begins_there = words & (abs(left - first) < 0.2) & (base > 55) & (base < base[strip].max())
        if crossing <= len(strip) * _step(number[strip], height[strip]) / 2 and not begins_there.any():
            found |= numeric & (left >= first) & (right <= last) & (abs(size - own_size) < 0.1)
    return np.split(found, np.cumsum(counts)[:-1])


def _strips(runs: Array, left: Array, right: Array) -> list[Array]:
    runs = runs[np.argsort(left[runs])]
    strips = np.split(runs, np.flatnonzero(left[runs][1:] > np.maximum.accumulate(right[runs])[:-1]) + 1)
    return sorted((each for each in strips if len(each) > 2), key=len)[-_MAX_STRIPS:]


def _step(numbers: Array, heights: Array) -> int:
    """The usual step from one number to the next, or 0 if line numbers would not go so."""
    steps = np.diff(numbers)[np.diff(heights) < _PAGE / 2]
    step = int(np.median(steps)) if len(steps) > 1 else 0
    return step if step in (1, 2, 5, 10) and numbers.min() < 1000 else 0


def _in_step(numbers: Array, heights: Array, sizes: Array, rows: Array) -> bool:
    """Whether as many rows of text lie between the numbers as they say. A chart's axis has none."""
    step, between = _step(numbers, heights), np.diff(np.searchsorted(rows, heights - sizes / 2))
    counted = (np.diff(numbers) == step) & (between >= step // 2) & (between <= step + step // 2)
    return bool(counted[np.diff(heights) < _PAGE / 2].mean() >= 0.7)
