"""What can be observed about a token that is a whole line. Its words are the `fine` tokens inside it."""

from __future__ import annotations

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features.keys import hash_ranges
from tagengine.features.tokens import LETTER, Kind, Tokens, mask, per_batch

WIDTHS = ("under half", "under 80%", "under 93%", "usual", "wider")
_KINDS = len(Kind) + 1
_DIGITS = 4  # in a number that counts lines, pages or references


@per_batch
def words(lines: Tokens) -> Tokens:
    return Tokens(lines.texts, "fine")


@per_batch
def _extents(lines: Tokens) -> tuple[Array, Array]:
    first, last = words(lines).touching(lines.starts, lines.ends)
    return first, np.where(lines.contents != 0, last + 1 - first, 0)


def word(lines: Tokens, place: int) -> Array:
    """Each line's word at a place, which counts from the end if negative; else 0, an empty token."""
    first, count = _extents(lines)
    return np.where((-count <= place) & (place < count), first + place + count * (place < 0), 0)


def word_from_nearer_end(lines: Tokens, place: int) -> Array:
    """So that a window over both ends of a short line holds each word once."""
    return np.asarray(word(lines, place) * (abs(2 * place + 1) < _extents(lines)[1] + (place >= 0)))


def heading(lines: Tokens) -> Array:
    """The last word of the nearest line, here or above, that is a few words with a capital and no stop."""
    short = (_extents(lines)[1] <= 3) & (lines.ends - lines.starts > 5) & (recurrence(lines) == 0)
    plain = lines.contents & mask(Kind.UPPER, Kind.COMMA, Kind.DOT, Kind.SYMBOL) == mask(Kind.UPPER)
    chosen = (short & plain) | (lines.contents == 0)
    return np.asarray(word(lines, -1)[np.maximum.accumulate(np.arange(len(lines)) * chosen)])


def width(lines: Tokens) -> Array:
    """Beside the line that holds its text's median character, as an index into WIDTHS."""
    lengths = lines.ends - lines.starts
    ordered = lengths[np.lexsort((lengths, lines.owners))]
    total = ordered.cumsum()
    usual = ordered[total.searchsorted((total[lines.firsts] + total[lines.lasts] + 1) // 2)]
    return np.asarray(np.digitize(lengths / np.maximum(usual, 1), (0.5, 0.8, 0.93, 1.15)))


def indent(lines: Tokens) -> Array:
    return _indents(
        lines.kinds, lines.starts, np.where(lines.contents, lines.starts[lines.firsts], lines.starts)
    )


@kernel
def _indents(kinds: Array, starts: Array, floors: Array) -> Array:
    indents = np.zeros(len(starts), np.int64)
    for line, start in enumerate(starts):
        while indents[line] < min(8, start - floors[line]) and kinds[start - indents[line] - 1] == Kind.SPACE:
            indents[line] += 1
    return indents


@per_batch
def _counts(lines: Tokens) -> Array:
    return _count_kinds(lines.kinds, lines.starts, lines.ends)


@kernel
def _count_kinds(kinds: Array, starts: Array, ends: Array) -> Array:
    counts = np.zeros((_KINDS, len(starts)), np.int64)
    for line in range(len(starts)):
        for kind in kinds[starts[line] : ends[line]]:
            counts[kind, line] += 1
    return counts


def _share(kinds: int, reach: int, lines: Tokens) -> Array:
    counts = np.array([_counts(lines)[kinds >> np.arange(_KINDS) & 1 == 1].sum(0), lines.ends - lines.starts])
    each, totals = np.arange(len(lines)), counts.cumsum(1)
    some, whole = (
        totals[:, np.minimum(each + reach, lines.lasts)]
        - totals[:, np.maximum(each - reach - 1, lines.firsts)]
    )
    return np.asarray(some / np.maximum(whole, max(1, 80 * reach)))  # a few short lines prove little


def share(kinds: int, reach: int, lines: Tokens) -> Array:
    """Of some kinds of character, within `reach` lines each way: 0 to 10, in finer steps near 0."""
    return np.asarray(np.ceil(10 * np.sqrt(_share(kinds, reach, lines))))


def from_densest(lines: Tokens) -> Array:
    """Lines to the text's most punctuated part, such as a bibliography, on a log scale; below 8 if before."""
    density = (
        _share(mask(Kind.COMMA), 15, lines)
        * _share(mask(Kind.UPPER), 15, lines)
        * _share(mask(Kind.DOT), 15, lines)
    )
    away = np.arange(len(lines)) - np.lexsort((density, lines.owners))[lines.lasts]
    return np.asarray(8 + np.sign(away) * np.log2(1 + abs(away) // 8).astype(int).clip(max=7))


@per_batch
def recurrence(lines: Tokens) -> Array:
    """How many lines of the text have the same letters, on a log scale. Running headers differ in digits."""
    inner, (first, count) = words(lines), _extents(lines)
    kept = np.flatnonzero(inner.contents & LETTER)
    starts, ends = kept.searchsorted(first), kept.searchsorted(first + count)
    hashes = hash_ranges(inner.words[kept], starts, ends) << np.uint64(16)
    _, same, counts = np.unique(
        hashes + lines.owners.astype(np.uint64), return_inverse=True, return_counts=True
    )
    return np.asarray(np.ceil(np.log2(counts[same])).clip(max=4) * (starts < ends))


def numbering(direction: int, lines: Tokens) -> Array:
    """How far it is, on a log scale, to the line with the number before (-1) or after (1) this line's.

    It tells page numbers and numbered references from each other, and from lines that open with a volume.
    """
    inner, first, second = words(lines), word(lines, 0), word(lines, 1)
    at = np.where(inner.contents[first] == mask(Kind.SYMBOL), second, first)
    numbered = np.flatnonzero(
        (inner.contents[at] == mask(Kind.DIGIT)) & (inner.ends[at] - inner.starts[at] <= _DIGITS)
    )
    ranges = zip(inner.starts[at[numbered]].tolist(), inner.ends[at[numbered]].tolist(), strict=True)
    distances, latest = np.zeros(len(lines)), dict[tuple[int, int], int]()
    found = zip(numbered.tolist(), lines.owners[numbered].tolist(), ranges, strict=True)
    for line, text, (start, end) in list(found)[::-direction]:
        number = int(inner.text[start:end])
        distances[line] = abs(line - latest.get((text, number + direction), line))
        latest[text, number] = line
    return np.asarray(np.ceil(np.log2(1 + distances)))
