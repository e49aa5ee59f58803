"""The order in which a page's lines are read.

Typesetters mostly draw text in that order, so it is kept except where the geometry contradicts it.
"""

from __future__ import annotations

import numpy as np

from tagengine.core.compiled import Array, kernel

_LEFT, _TOP, _RIGHT, _BOTTOM = range(4)
_HEAD, _BODY, _FOOT, _TURNED = range(4)
_MARGIN = 0.11
"""The share of a page's height in which running headers and footers stand."""
_MAX_BLOCKS = 1000
_LINE_HEIGHT, _COLUMN_WIDTH = 11, 150
"""In points: the tallest line of a body's text, and the narrowest column."""


@kernel
def reading_order(lines: Array, height: float) -> Array:
    zones = _zones(lines, height)
    order, count = np.empty(len(lines), np.int64), 0
    for zone in (_HEAD, _BODY, _FOOT, _TURNED):
        own = np.flatnonzero(zones == zone)
        starts, boxes = _blocks(lines[own])
        for block in np.arange(len(boxes)) if zone == _TURNED else _sorted(boxes, zone != _BODY):
            for place in range(starts[block], starts[block + 1]):
                order[count] = own[place]
                count += 1
    return order


@kernel
def _zones(lines: Array, height: float) -> Array:
    """A header or footer lies in the margin, and a clear strip across the page parts it from the body."""
    lengths = np.zeros(360, np.int64)
    for line in lines:
        lengths[line["angle"]] += line["length"]
    angle = lengths.argmax()
    head, foot = -np.inf, np.inf
    for line in lines:
        top, base = line["base"] - line["size"], line["base"]
        if angle == 0 and line["angle"] == 0 and not _MARGIN * height < base < (1 - _MARGIN) * height:
            clear_above = clear_below = True
            for other in lines:
                if other["angle"] == 0:
                    clear_below &= not base < other["base"] < base + 1.8 * other["size"]
                    clear_above &= not top - 0.8 * line["size"] < other["base"] < base
            if base < height / 2 and clear_below:
                head = max(head, base)
            elif base > height / 2 and clear_above:
                foot = min(foot, base)
    zones = np.full(len(lines), _BODY)
    for index, line in enumerate(lines):
        if line["angle"] != angle:
            zones[index] = _TURNED
        elif not head < line["base"] < foot:
            zones[index] = _HEAD if line["base"] <= head else _FOOT
    return zones


@kernel
def _blocks(lines: Array) -> tuple[Array, Array]:
    """Lines that are drawn in turn, each close below the last: where each block starts, and its box."""
    starts, boxes, count = np.empty(len(lines) + 1, np.int64), np.empty((len(lines), 4)), 0
    for index, line in enumerate(lines):
        box, before = boxes[max(count - 1, 0)], lines[index - 1]
        if not (
            count
            and 0 < line["base"] - before["base"] < 2.6 * min(line["size"], before["size"])
            and line["left"] < box[_RIGHT]
            and line["right"] > box[_LEFT]
            and abs(line["size"] - before["size"]) < 0.1 * line["size"]
        ):
            box, starts[count] = boxes[count], index
            box[_LEFT], box[_TOP], box[_RIGHT] = (
                line["left"],
                line["base"] - 0.7 * line["size"],
                line["right"],
            )
            count += 1
        box[_LEFT], box[_RIGHT] = min(box[_LEFT], line["left"]), max(box[_RIGHT], line["right"])
        box[_BOTTOM] = line["base"]
    starts[count] = len(lines)
    return starts, boxes[:count]


@kernel
def _precedes(one: Array, other: Array, in_rows: bool) -> bool:
    """It stands above the other, or is a column of like width to its left."""
    width, other_width = one[_RIGHT] - one[_LEFT], other[_RIGHT] - other[_LEFT]
    shared = min(one[_RIGHT], other[_RIGHT]) - max(one[_LEFT], other[_LEFT])
    if one[_BOTTOM] <= other[_TOP]:
        return bool(in_rows or shared > 0.2 * min(width, other_width))
    alike = in_rows or min(width, other_width) > max(0.75 * max(width, other_width), 100)
    return bool(alike and one[_RIGHT] <= other[_LEFT] and one[_TOP] < other[_BOTTOM])


@kernel
def _sorted(boxes: Array, in_rows: bool) -> Array:
    """Each time, the first drawn of the blocks that wait for the fewest others."""
    order, waiting = np.arange(len(boxes)), np.zeros(len(boxes), np.int64)
    if len(boxes) > _MAX_BLOCKS:  # a map or a chart
        return order
    for one in range(len(boxes)):
        for other in range(len(boxes)):
            waiting[other] += _precedes(boxes[one], boxes[other], in_rows)
    # Some programs draw row by row, or in no useful order. Then each line of prose is a block.
    lone = (boxes[:, _BOTTOM] - boxes[:, _TOP] < _LINE_HEIGHT) & (
        boxes[:, _RIGHT] - boxes[:, _LEFT] > _COLUMN_WIDTH
    )
    scrambled, chosen = lone.sum() > max(0.7 * len(boxes), 10), -1
    for place in range(len(boxes)):
        below = _below(boxes, chosen, waiting) if place and scrambled else -1
        order[place] = chosen = below if below >= 0 else int(waiting.argmin())
        waiting[chosen] = 3 * _MAX_BLOCKS
        for other in range(len(boxes)):
            waiting[other] -= _precedes(boxes[chosen], boxes[other], in_rows)
    return order


@kernel
def _below(boxes: Array, block: int, waiting: Array) -> int:
    box = boxes[block]
    for index, other in enumerate(boxes):
        close = 0 < other[_TOP] - box[_BOTTOM] < 3 * _LINE_HEIGHT and abs(other[_LEFT] - box[_LEFT]) < 25
        if close and waiting[index] == 0:
            return index
    return -1
