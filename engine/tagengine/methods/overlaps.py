"""Chooses among spans that overlap."""

from __future__ import annotations

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features.labelled import TokenSpans


def without_overlaps(found: TokenSpans, best_first: Array) -> TokenSpans:
    return found.where(first_come(found, best_first))


def first_come(found: TokenSpans, best_first: Array) -> Array:
    """The indices, in text order, of the spans that overlap no better one that is kept."""
    kept = best_first[_first_come(found.first[best_first], found.last[best_first])]
    return np.asarray(kept[np.argsort(found.first[kept])])


@kernel
def _first_come(firsts: Array, lasts: Array) -> Array:
    taken = np.zeros(lasts.max() + 1 if len(lasts) else 0, np.bool_)
    kept = np.zeros(len(firsts), np.bool_)
    for span in range(len(firsts)):
        if not taken[firsts[span] : lasts[span] + 1].any():
            taken[firsts[span] : lasts[span] + 1] = kept[span] = True
    return kept
