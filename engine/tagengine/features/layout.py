"""How each token looked in its source. Every number is 0 where the source does not say."""

from __future__ import annotations

from itertools import chain

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.layout import Stretch
from tagengine.features import context
from tagengine.features.keys import hash_text
from tagengine.features.tokens import Tokens, fold, per_batch

SIZES = ("unknown", "much smaller", "smaller", "usual", "larger", "much larger", "huge")
RANKS = ("unknown", "one of many", "smaller", "nearly", "largest")
CHANGES = ("unknown", "less", "same", "more")
SHIFTS = ("unknown", "far left", "left", "same", "right", "far right")
GAPS = ("unknown", "above", "same line", "close", "apart", "far")
_LAST_PAGE = 5
_FIELDS = np.dtype(
    [(name, float) for name in ("page", "size", "bold", "italic", "raised", "left", "top", "right", "bottom")]
)


@per_batch
def _stretches(tokens: Tokens) -> tuple[list[Stretch], Array, Array]:
    """The batch's stretches, and each token's first and commonest. The last, -1, says nothing."""
    stretches = [each for layout in tokens.layouts for each in layout]
    first, commonest = np.full((2, len(tokens)), -1)
    if stretches:
        texts = np.repeat(np.arange(len(tokens.layouts)), list(map(len, tokens.layouts)))
        ranges = np.array([[each.start for each in stretches], [each.end for each in stretches]])
        starts, ends = ranges.clip(0, np.diff(tokens.offsets)[texts]) + tokens.offsets[texts]
        low, high = tokens.touching(starts, ends)
        counts = np.maximum(high + 1 - low, 0) * (starts < ends)
        stretch = np.repeat(np.arange(len(stretches)), counts)
        token = np.arange(len(stretch)) + (low + counts - counts.cumsum())[stretch]
        shared = np.minimum(tokens.ends[token], ends[stretch]) - np.maximum(
            tokens.starts[token], starts[stretch]
        )
        order = np.argsort(shared, kind="stable")
        first[token[::-1]], commonest[token[order]] = stretch[::-1], stretch[order]
    return [*stretches, Stretch(0, 0)], first, commonest


@per_batch
def _looks(tokens: Tokens) -> Array:
    """A record for each token, with NaN for the unknown. A line's start decides what a marker would show."""
    stretches, first, commonest = _stretches(tokens)
    nan, unplaced = np.nan, (np.nan,) * 4
    rows = (
        (s.page or nan, s.size or nan, s.bold, s.italic, s.raised, *(s.box or unplaced)) for s in stretches
    )
    table = np.fromiter(chain.from_iterable(rows), np.float64).view(_FIELDS)
    looks = table[commonest]
    looks["raised"], looks["left"] = table["raised"][first], table["left"][first]
    return looks


def look(name: str, tokens: Tokens) -> Array:
    return _looks(tokens)[name]


def role(tokens: Tokens, token: int) -> str:
    stretches, _, commonest = _stretches(tokens)
    return "".join(map(fold, stretches[commonest[token]].role or ""))


def roles(tokens: Tokens) -> Array:
    stretches, _, commonest = _stretches(tokens)
    hashes = {name: hash_text("".join(map(fold, name or ""))) for name in {each.role for each in stretches}}
    return np.array([hashes[each.role] for each in stretches], np.uint64)[commonest]


def _binned(values: Array, *edges: float) -> Array:
    return np.where(np.isnan(values), 0, 1 + np.digitize(values, edges))


def _change(name: str, tokens: Tokens) -> Array:
    return np.diff(_looks(tokens)[name], prepend=np.nan)


def font_size(tokens: Tokens) -> Array:
    """Beside the size that most of its text's characters have."""
    sizes, ratios = _looks(tokens)["size"].round(1), np.full(len(tokens), np.nan)
    known = np.flatnonzero(sizes > 0)
    for own in np.split(known, np.flatnonzero(np.diff(tokens.owners[known])) + 1) if len(known) else ():
        distinct, which = np.unique(sizes[own], return_inverse=True)
        ratios[own] = (
            sizes[own] / distinct[np.bincount(which, tokens.ends[own] - tokens.starts[own]).argmax()]
        )
    return _binned(ratios, 0.8, 0.96, 1.04, 1.25, 1.6)


def size_rank(tokens: Tokens) -> Array:
    """Beside the largest size in its text, unless that is hardly more than the usual one."""
    sizes = np.nan_to_num(_looks(tokens)["size"])
    largest = np.maximum.reduceat(sizes * (tokens.ends - tokens.starts > 3), tokens.bounds[:-1])[
        tokens.owners
    ]
    is_usual = font_size(tokens) <= SIZES.index("usual")
    return np.select([sizes == 0, is_usual, sizes < 0.8 * largest, sizes < 0.98 * largest], range(4), 4)


def size_change(tokens: Tokens) -> Array:
    return _binned(_change("size", tokens), -0.3, 0.3)


def page(tokens: Tokens) -> Array:
    return np.asarray(np.nan_to_num(_looks(tokens)["page"]).clip(0, _LAST_PAGE))


def new_page(tokens: Tokens) -> Array:
    return np.asarray(abs(_change("page", tokens)) > 0)


def left_shift(tokens: Tokens) -> Array:
    """Where the token's line starts, beside the line before."""
    left = _looks(tokens)["left"]
    return _binned(
        left[context.line_head(tokens)] - left[context.line_head(tokens, -1)], -0.1, -0.005, 0.005, 0.1
    )


def page_tenth(tokens: Tokens) -> Array:
    return _binned(_looks(tokens)["top"], *np.arange(1, 10) / 10)


def vertical_gap(tokens: Tokens) -> Array:
    """From the bottom of the token before, in heights of this one."""
    top, bottom = _looks(tokens)["top"], _looks(tokens)["bottom"]
    return _binned((top - np.roll(bottom, 1)) / np.maximum(bottom - top, 1e-4), -2, -0.5, 0.7, 2)
