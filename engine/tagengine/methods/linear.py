"""The step that every method shares: adding up one row of weights for each feature of a token."""

from __future__ import annotations

import numpy as np

from tagengine.compiled import LANES, Array, kernel, load, prefetch, splat, store


def summed(weights: Array, rows: Array, scale: float = 1.0) -> Array:
    """`rows` is slots by tokens. The last axis of `weights` is padded to whole vectors."""
    sums = np.empty((rows.shape[1], *weights.shape[1:]), np.float32)
    columns = weights[0].size
    add_up(weights.reshape(-1, columns), rows.T, np.float32(scale), sums.reshape(-1, columns))
    return sums


@kernel
def add_up(weights: Array, rows: Array, scale: np.float32, sums: Array) -> None:
    """Here `rows` is tokens by slots. Three vectors are summed at once, so that none waits for the last."""
    flat, width = weights.reshape(-1), weights.shape[1]
    starts = np.empty(rows.shape[1], np.int64)
    for token in range(len(rows)):
        for slot in range(len(starts)):
            starts[slot] = np.int64(rows[token, slot]) * width
            coming = np.int64(rows[min(token + 2, len(rows) - 1), slot]) * width
            prefetch(flat, (coming,))
            prefetch(flat, (coming + width - 1,))
        for lane in range(0, width, 3 * LANES):
            second, third = min(lane + LANES, width - LANES), min(lane + 2 * LANES, width - LANES)
            a = b = c = splat(np.float32(0))
            for slot in range(len(starts)):
                a = a + load(flat, (starts[slot] + lane,))
                b = b + load(flat, (starts[slot] + second,))
                c = c + load(flat, (starts[slot] + third,))
            store(sums, (token, lane), a * scale)
            store(sums, (token, second), b * scale)
            store(sums, (token, third), c * scale)
