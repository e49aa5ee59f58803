"""Turns numbers into a few bins, and samples the bins evenly (Kamolvilassatian 2002, section 5.1)."""

from __future__ import annotations

import numpy as np

from tagengine.core.compiled import Array


def cut_points(numbers: Array, max_bins: int = 4) -> Array:
    """The cuts between equal-width bins, as many bins as give the best leave-one-out likelihood.

    Bin i is `cuts[i - 1] < x <= cuts[i]`, so `np.searchsorted(cuts, x)` is the bin of x.
    Numbers that are not finite have no say.
    """
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or (low := float(numbers.min())) == (high := float(numbers.max())):
        return np.empty(0)

    def log_likelihood(cuts: Array) -> float:
        counts = np.diff([0, *(np.count_nonzero(numbers <= cut) for cut in cuts), len(numbers)])
        if counts.min() < 2:  # a number alone in its bin has no density once it is left out
            return -np.inf
        width = (high - low) / len(counts)
        return float(counts @ np.log((counts - 1) / width))

    return max(
        (np.linspace(low, high, bins + 1)[1:-1] for bins in range(1, max_bins + 1)), key=log_likelihood
    )


def stratified(classes: Array, per_class: int, rng: np.random.Generator) -> Array:
    """The indices, ascending, of `per_class` random rows of each class; all the rows of a smaller class."""
    chosen = np.zeros(len(classes), bool)
    for value in np.unique(classes):
        rows = np.flatnonzero(classes == value)
        chosen[rng.choice(rows, min(per_class, len(rows)), replace=False)] = True
    return np.flatnonzero(chosen)
