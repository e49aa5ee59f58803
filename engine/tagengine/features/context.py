"""Where a token stands: on its line, in its text, among punctuation, and beside its earlier mentions."""

from __future__ import annotations

import numpy as np

from tagengine.compiled import Array, kernel
from tagengine.features.tokens import Kind, Tokens, mask, per_batch

GAPS = ("none", "space", "line", "blank line", "edge")
ENCLOSURES = ("nothing", "quotes", "(", "( and quotes", "[", "[ and quotes")
_PUNCTUATION = mask(Kind.COMMA, Kind.DOT, Kind.STOP, Kind.UNDERSCORE, Kind.SYMBOL)
_HEADING_TOKENS = 4
_EDGE = GAPS.index("edge")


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
    opens = gap(tokens) >= GAPS.index("line")
    return np.cumsum(opens) - 1, np.append(np.flatnonzero(opens), len(tokens))


def line_head(tokens: Tokens, distance: int = 0) -> Array:
    """The first token of the line at a distance, or the empty token at the text's edge."""
    lines, heads = _lines(tokens)
    return np.minimum(np.maximum(heads.take(lines + distance, mode="clip"), tokens.firsts), tokens.lasts)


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
    return np.asarray(10 * (np.arange(len(tokens)) - tokens.firsts) // (tokens.lasts + 1 - tokens.firsts))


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
    return _nearest(tokens.contents & _PUNCTUATION != 0, tokens.contents, direction)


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


@per_batch
def _first_mentions(tokens: Tokens) -> Array:
    return _first_equal(tokens.words, tokens.bounds, 1 << int(2 * tokens.sizes.max()).bit_length())


@kernel
def _first_equal(words: Array, bounds: Array, size: int) -> Array:
    firsts, table = np.empty(len(words), np.int64), np.full(size, -1)
    for text in range(len(bounds) - 1):
        for token in range(bounds[text], bounds[text + 1]):
            at = np.int64(words[token] >> np.uint64(8)) & size - 1
            while table[at] >= bounds[text] and words[table[at]] != words[token]:
                at = at + 1 & size - 1
            if table[at] < bounds[text]:
                table[at] = token
            firsts[token] = table[at]
    return firsts


@per_batch
def earlier_mention(tokens: Tokens) -> Array:
    """Where a repeated word first stood in its text; for any other token, the empty one at the start."""
    first = _first_mentions(tokens)
    return np.where(
        (first < np.arange(len(tokens))) & (tokens.contents & _PUNCTUATION == 0), first, tokens.firsts
    )


MENTIONS = ("only", "first of two", "second of two", "first of many", "later of many")


def mention(tokens: Tokens) -> Array:
    first = _first_mentions(tokens)
    count = np.minimum(np.bincount(first)[first], 3)
    return np.asarray(np.maximum(2 * count - 3, 0) + (first < np.arange(len(tokens))))
