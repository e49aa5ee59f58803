"""Where a token stands: on its line, in its text, among punctuation, and beside its earlier mentions."""

from __future__ import annotations

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features.tokens import Kind, Tokens, mask, per_batch

GAPS = ("none", "space", "line", "blank line", "edge")
ENCLOSURES = ("nothing", "quotes", "(", "( and quotes", "[", "[ and quotes")
PUNCTUATION = mask(Kind.COMMA, Kind.DOT, Kind.STOP, Kind.UNDERSCORE, Kind.SYMBOL)
_HEADING_TOKENS = 4
_LINE, _EDGE = GAPS.index("line"), GAPS.index("edge")


@per_batch
def gap(tokens: Tokens) -> Array:
    """What separates each token from the one before, as an index into GAPS."""
    return _gaps(tokens.starts, tokens.ends, tokens.breaks, tokens.contents)


@kernel
def _gaps(starts: Array, ends: Array, breaks: Array, contents: Array) -> Array:
    gaps = np.full(len(starts), _EDGE)
    for token in range(1, len(starts)):
        if contents[token] and contents[token - 1]:
            gaps[token] = (starts[token] > ends[token - 1]) + min(breaks[token], 2)
    return gaps


@per_batch
def _lines(tokens: Tokens) -> tuple[Array, Array]:
    """Each token's line, not counting blank ones, and each line's first token."""
    return _number_lines(gap(tokens))


@kernel
def _number_lines(gaps: Array) -> tuple[Array, Array]:
    lines, heads, count = np.empty_like(gaps), np.empty(len(gaps) + 1, np.int64), 0
    for token in range(len(gaps)):
        heads[count] = token
        count += gaps[token] >= _LINE
        lines[token] = count - 1
    heads[count] = len(gaps)
    return lines, heads[: count + 1]


def line_head(tokens: Tokens, distance: int = 0) -> Array:
    """The first token of the line at a distance, or the empty token at the text's edge."""
    return _heads(*_lines(tokens), tokens.bounds, distance)


@kernel
def _heads(lines: Array, heads: Array, bounds: Array, distance: int) -> Array:
    found = np.empty_like(lines)
    for text in range(len(bounds) - 1):
        first, last = bounds[text], bounds[text + 1] - 1
        for token in range(first, last + 1):
            found[token] = heads[min(max(lines[token] + distance, lines[first]), lines[last])]
    return found


def line_length(tokens: Tokens, distance: int) -> Array:
    """Tokens on the line at a distance. Here blank lines count, since they tell of headings."""
    numbers = np.cumsum(np.maximum(tokens.breaks, gap(tokens) == _EDGE))
    lengths = np.bincount(numbers, tokens.contents != 0).take(numbers + distance, mode="clip")
    return np.where(
        (numbers[tokens.firsts] <= numbers + distance) & (numbers + distance <= numbers[tokens.lasts]),
        lengths,
        0,
    )


def line_number(tokens: Tokens) -> Array:
    """On a logarithmic scale: only the first lines are worth telling apart."""
    lines, _ = _lines(tokens)
    return np.asarray(2 * np.log2(1 + lines - lines[tokens.firsts], dtype=np.float32))


def heading(tokens: Tokens) -> Array:
    """The first token of the nearest short, capitalised line above."""
    lines, heads = _lines(tokens)
    chosen = np.zeros(len(tokens), bool)
    chosen[heads[:-1]] = (np.diff(heads) <= _HEADING_TOKENS) & (
        tokens.contents[heads[:-1]] & mask(Kind.UPPER) != 0
    )
    return np.asarray(_nearest(chosen, tokens.contents, -1)[heads[lines]])


def tenth(tokens: Tokens) -> Array:
    return _tenths(tokens.bounds)


@kernel
def _tenths(bounds: Array) -> Array:
    tenths = np.empty(bounds[-1], np.int64)
    for text in range(len(bounds) - 1):
        own = tenths[bounds[text] : bounds[text + 1]]
        for token in range(len(own)):
            own[token] = 10 * token / len(own)
    return tenths


def position(tokens: Tokens) -> Array:
    """First, mid or last. The empty token beyond each edge has that edge's position."""
    every = np.arange(len(tokens))
    return np.where(every <= tokens.firsts + 1, 0, 1 + (every >= tokens.lasts - 1))


SEPARATORS = ("space", ".", ",", ":", ";", "?")


def separator(tokens: Tokens) -> Array:
    """The character after each token, as an index into SEPARATORS."""
    after = (
        np.append(tokens.folded, 0)[tokens.ends]
        * (tokens.ends < tokens.ends[tokens.lasts])
        * (tokens.contents != 0)
    )
    return np.select([after == ord(mark) for mark in SEPARATORS[1:]], range(1, len(SEPARATORS)), 0)


def punctuation(tokens: Tokens, direction: int) -> Array:
    """The nearest token with punctuation, backwards (-1) or onwards (1)."""
    return _marks(tokens)[direction > 0]


@per_batch
def _marks(tokens: Tokens) -> tuple[Array, Array]:
    chosen = tokens.contents & PUNCTUATION != 0
    return _nearest(chosen, tokens.contents, -1), _nearest(chosen, tokens.contents, 1)


def next_phrase(tokens: Tokens) -> Array:
    """The token after the next punctuation. Phrases are what lies between such marks."""
    return np.asarray(np.minimum(punctuation(tokens, 1) + 1, tokens.lasts))


def phrase_length(tokens: Tokens) -> Array:
    before, after = _marks(tokens)
    return np.asarray(np.minimum(after - before - 1, 8).clip(0))


def ahead(kinds: int, tokens: Tokens) -> Array:
    """How many of the text's later tokens hold these kinds of character, up to six."""
    counts = np.cumsum(tokens.contents & kinds != 0)
    return np.asarray(np.minimum(counts[tokens.lasts] - counts, 6))


@kernel
def _nearest(chosen: Array, contents: Array, direction: int) -> Array:
    nearest = np.empty(len(chosen), np.int64)
    latest = token = 0 if direction < 0 else len(chosen) - 1
    for _ in range(len(chosen)):
        nearest[token] = latest if contents[token] else token
        if chosen[token] or not contents[token]:
            latest = token
        token -= direction
    return nearest


def enclosure(tokens: Tokens) -> Array:
    """What is open at each token, as an index into ENCLOSURES."""
    return _enclosures(tokens.folded, tokens.starts, tokens.contents)


@kernel
def _enclosures(folded: Array, starts: Array, contents: Array) -> Array:
    enclosures = np.zeros(len(starts), np.int64)
    quoted = bracket = 0
    for token in range(len(starts)):
        character = folded[starts[token]] if contents[token] else 0
        quoted = quoted ^ (character == ord('"')) if character else 0
        enclosures[token] = quoted + bracket * (character != 0)
        if character in (0, ord(")"), ord("]")):
            bracket = 0
        elif character in (ord("("), ord("[")):
            bracket = 2 if character == ord("(") else 4
    return enclosures


MENTIONS = ("only", "first of two", "second of two", "first of many", "later of many")


@per_batch
def _mentions(tokens: Tokens) -> tuple[Array, Array]:
    size = 1 << int(4 * tokens.sizes.max()).bit_length()
    return _repeats(tokens.words, tokens.contents, tokens.bounds, size)


@kernel
def _repeats(words: Array, contents: Array, bounds: Array, size: int) -> tuple[Array, Array]:
    firsts, counts, table = np.empty(len(words), np.int64), np.zeros(len(words), np.int64), np.full(size, -1)
    mentions, earlier = np.empty_like(firsts), np.empty_like(firsts)
    for text in range(len(bounds) - 1):
        start = bounds[text]
        for token in range(start, bounds[text + 1]):
            at = np.int64(words[token] >> np.uint64(8)) & size - 1
            while table[at] >= start and words[table[at]] != words[token]:
                at = at + 1 & size - 1
            firsts[token] = table[at] = table[at] if table[at] >= start else token
            counts[firsts[token]] += 1
        for token in range(start, bounds[text + 1]):
            first = firsts[token]
            mentions[token] = max(2 * min(counts[first], 3) - 3, 0) + (first < token)
            earlier[token] = first if (first < token) & (contents[token] & PUNCTUATION == 0) else start
    return mentions, earlier


def mention(tokens: Tokens) -> Array:
    """An index into MENTIONS."""
    return _mentions(tokens)[0]


def earlier_mention(tokens: Tokens) -> Array:
    """Where a repeated word first stood in its text; for any other token, the empty one at the start."""
    return _mentions(tokens)[1]
