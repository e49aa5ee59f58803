"""The step that every method shares: adding up one row of weights for each feature of a token."""

from __future__ import annotations

import numpy as np

from tagengine.compiled import LANES, Array, kernel, load, splat, store


def summed(weights: Array, rows: Array, scale: float = 1.0) -> Array:
    """`rows` is slots by tokens. The last axis of `weights` is padded to whole vectors."""
    sums = np.empty((rows.shape[1], *weights.shape[1:]), np.float32)
    columns = weights[0].size
    add_up(
        weights.reshape(-1, columns),
        np.ascontiguousarray(rows.T),
        np.float32(scale),
        sums.reshape(-1, columns),
    )
    return sums


@kernel
def add_up(weights: Array, rows: Array, scale: np.float32, sums: Array) -> None:
    """Here `rows` is tokens by slots."""
    for token in range(len(rows)):
        for lane in range(0, weights.shape[1], LANES):
            even = odd = splat(np.float32(0))  # two sums, so that one addition need not wait for the last
            for slot in range(1, rows.shape[1], 2):
                even = even + load(weights, (rows[token, slot - 1], lane))
                odd = odd + load(weights, (rows[token, slot], lane))
            if rows.shape[1] % 2:
                even = even + load(weights, (rows[token, rows.shape[1] - 1], lane))
            store(sums, (token, lane), (even + odd) * scale)
