"""The step that every method shares: adding up one row of weights for each feature of a token."""

from __future__ import annotations

import numpy as np

from tagengine.core.compiled import BYTE_LANES, LANES, Array, kernel, load, prefetch, store

_SLOTS_AT_ONCE = 256  # more bytes could overflow their sum


def summed(weights: Array, rows: Array, scale: float = 1.0) -> Array:
    """`rows` is slots by tokens. A row of `weights` is whole vectors, of float32 or of bytes."""
    sums = np.empty((rows.shape[1], *weights.shape[1:]), np.float32)
    columns = weights[0].size
    add_up(
        weights.reshape(-1, columns), rows[:_SLOTS_AT_ONCE].T, np.float32(scale), sums.reshape(-1, columns)
    )
    return sums if len(rows) <= _SLOTS_AT_ONCE else sums + summed(weights, rows[_SLOTS_AT_ONCE:], scale)


@kernel
def add_up(weights: Array, rows: Array, scale: np.float32, sums: Array) -> None:
    """Here `rows` is tokens by slots. Three vectors are summed at once, so that none waits for the last."""
    flat, width = weights.reshape(-1), weights.shape[1]
    lanes = BYTE_LANES if weights.itemsize == 1 else LANES
    nothing = load(np.zeros(lanes, weights.dtype), (0,))
    for token in range(len(rows)):
        coming = min(token + 4, len(rows) - 1)
        for lane in range(0, width, 3 * lanes):
            second, third = min(lane + lanes, width - lanes), min(lane + 2 * lanes, width - lanes)
            a = b = c = nothing
            for slot in range(rows.shape[1]):
                start, later = np.int64(rows[token, slot]) * width, np.int64(rows[coming, slot]) * width
                prefetch(flat, (later + lane,))
                prefetch(flat, (later + third + lanes - 1,))
                a = a + load(flat, (start + lane,))
                b = b + load(flat, (start + second,))
                c = c + load(flat, (start + third,))
            store(sums, (token, lane), a)
            store(sums, (token, second), b)
            store(sums, (token, third), c)
        for lane in range(0, width, LANES):
            store(sums, (token, lane), load(sums, (token, lane)) * scale)
