"""What can be observed about a whole line. Its words are the `fine` tokens inside it."""

from __future__ import annotations

import re
from functools import partial
from unicodedata import normalize

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features import layout
from tagengine.features.keys import hash_ranges
from tagengine.features.tokens import LETTER, Kind, Tokens, mask, per_batch

WIDTHS = ("under half", "under 80%", "under 93%", "usual", "wider")
WRAPPINGS = ("wrapped", "ragged", "ragged, with stops", "long lines")
ORDERS = ("no order", "out of order", "in order")
ALIGNMENTS = ("even", "outer", "indented")
SPACINGS = ("unknown", "even", "close", "wider", "much wider")
_KINDS = len(Kind) + 1
_NUMBER = re.compile(r"[^\w\s]? ?([0-9⁰¹²³⁴-⁹]{1,4}+)(?!\d)")  # one that counts lines, pages or references
_INDENT, _COLUMN = 0.6, 12  # in characters, or hundredths of a page
_WIDEST_PRINTED = 170
_SAME_LINE = 0.005


def of(tokens: Tokens) -> Tokens:
    """The same texts, with a token for each line."""
    return tokens if tokens.tokenizer == "lines" else _lines(tokens)


@per_batch
def _lines(tokens: Tokens) -> Tokens:
    return Tokens(tokens.texts, "lines", tokens.layouts)


@per_batch
def _own_lines(tokens: Tokens) -> Array:
    whole, owners = of(tokens), tokens.owners
    first, last = whole.bounds[owners], whole.bounds[owners + 1] - 1
    holding = whole.ends.searchsorted(tokens.starts, "right")
    return np.where(tokens.contents, holding, np.where(np.arange(len(tokens)) == tokens.firsts, first, last))


def around(tokens: Tokens, distance: int) -> Array:
    """For each token, the line at a distance from its own."""
    whole, own = of(tokens), _own_lines(tokens)
    return np.asarray((own + distance).clip(whole.firsts[own], whole.lasts[own])) if distance else own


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


def wrapping(lines: Tokens) -> Array:
    """Whether its text is wrapped or has a line for each paragraph, as an index into WRAPPINGS."""
    signs = (words(lines).contents[word(lines, -1)] == mask(Kind.DOT), width(lines) == WIDTHS.index("usual"))
    stopped, full = (np.bincount(lines.owners, each) / np.maximum(lines.sizes - 2, 1) for each in signs)
    lengths = lines.ends - lines.starts
    is_long = 4 * np.bincount(lines.owners, lengths * (lengths > _WIDEST_PRINTED)) > np.bincount(
        lines.owners, lengths
    )
    return np.asarray(np.where(is_long, 3, (full < 0.3) * (1 + (stopped > 0.6)))[lines.owners])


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


@per_batch
def _numbers(lines: Tokens) -> list[tuple[int, int, int]]:
    """The line, text and number of each line that opens with one."""
    found = map(partial(_NUMBER.match, lines.text), lines.starts.tolist(), lines.ends.tolist())
    owners = lines.owners.tolist()
    return [(at, owners[at], int(normalize("NFKC", match[1]))) for at, match in enumerate(found) if match]


def numbering(direction: int, lines: Tokens) -> Array:
    """How far it is, on a log scale, to the line with the number before (-1) or after (1) this line's.

    It tells page numbers and numbered references from each other, and from lines that open with a volume.
    """
    distances, latest = np.zeros(len(lines)), dict[tuple[int, int], int]()
    for line, text, number in _numbers(lines)[::-direction]:
        distances[line] = abs(line - latest.get((text, number + direction), line))
        latest[text, number] = line
    return np.asarray(np.ceil(np.log2(1 + distances)))


def numbered_share(lines: Tokens) -> Array:
    """Of its text's lines, those that count on from an earlier one: none, a few, many or most."""
    counted = np.bincount(lines.owners, numbering(-1, lines) > 0) / np.maximum(lines.sizes - 2, 1)
    return np.asarray(np.digitize(counted, (0.02, 0.12, 0.7))[lines.owners])


def in_order(lines: Tokens) -> Array:
    """Whether a line is in its text's longest alphabetical sequence, as an index into ORDERS."""
    if not len(lines.codes):
        return np.zeros(len(lines))
    heads = np.minimum(lines.starts[:, None] + np.arange(3), len(lines.codes) - 1)
    keys = lines.folded[heads].astype(np.int64) @ [1 << 42, 1 << 21, 1]
    return _ordered(keys * ((lines.kinds[heads[:, 0]] == Kind.UPPER) & (lines.contents != 0)), lines.bounds)


@kernel
def _ordered(keys: Array, bounds: Array) -> Array:
    marks, before = np.zeros(len(keys), np.int64), np.full(len(keys), -1)
    tails, tail_keys = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    for text in range(len(bounds) - 1):
        length = capitals = 0
        for line in range(bounds[text], bounds[text + 1]):
            if keys[line]:
                at = np.searchsorted(tail_keys[:length], keys[line], "right")
                before[line] = tails[at - 1] if at else -1
                tails[at], tail_keys[at] = line, keys[line]
                length, capitals = max(length, at + 1), capitals + 1
        if length > 2.5 * np.sqrt(capitals):  # more than chance gives
            marks[bounds[text] : bounds[text + 1]] = 1
            line = tails[length - 1]
            while line >= 0:
                marks[line], line = 2, before[line]
    return marks


def years(lines: Tokens) -> Array:
    """Which lines hold a year, from two above to one below, as the bits of a number."""
    inner = words(lines)
    four = np.flatnonzero((inner.contents == mask(Kind.DIGIT)) & (inner.ends - inner.starts == 4))
    century = (
        (inner.folded[inner.starts[four]] - ord("0")) * 10 + inner.folded[inner.starts[four] + 1] - ord("0")
    )
    dated = np.zeros(len(lines), bool)
    dated[lines.ends.searchsorted(inner.starts[four[(century >= 18) & (century <= 20)]], "right")] = True
    near = dated[(np.arange(len(lines)) + np.arange(-2, 2)[:, None]).clip(lines.firsts, lines.lasts)]
    return np.asarray([1, 2, 4, 8] @ near)


def alignment(lines: Tokens) -> Array:
    """Where a line starts among the lines near it in its column, as an index into ALIGNMENTS."""
    left = np.where(np.isnan(on_page := layout.look("left", lines)), indent(lines), 100 * on_page)
    near = _nearby(left, lines, 4)
    near = np.where(abs(near - left) < _COLUMN, near, left)
    low, high = near.min(0), near.max(0)
    return np.where(high - low < _INDENT, 0, 1 + (left - low > np.minimum((high - low) / 2, 2 * _INDENT)))


def spacing(lines: Tokens) -> Array:
    """How far a line is below the one before, beside the closest lines near it; an index into SPACINGS."""
    top = layout.look("top", lines)
    pitch = np.where(np.isnan(top), lines.breaks, np.diff(top, prepend=np.nan))
    pitch[~(pitch > _SAME_LINE) | (lines.contents == 0) | (np.roll(lines.contents, 1) == 0)] = np.nan
    near = _nearby(pitch, lines, 5)
    least, most = np.fmin.reduce(near), np.fmax.reduce(near)
    choices = [np.isnan(pitch), most < 1.15 * least, pitch < 1.15 * least, pitch < 1.8 * least]
    return np.select(choices, range(4), 4)


def _nearby(values: Array, lines: Tokens, reach: int) -> Array:
    """A row for each distance. A text's first and last lines stand for those beyond them."""
    places = np.arange(len(lines)) + np.arange(-reach, reach + 1)[:, None]
    return np.asarray(values[places.clip(lines.firsts + 1, lines.lasts - 1)])
