"""A feature's identity in 64 bits, and the table that numbers features.

    | template: 16 bits | hash of its text: 40 bits | its number, such as a length or a count: 8 bits |

The lower 48 bits are the feature's content. Key 0 stands for no feature.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from tagengine.core.compiled import Array, kernel, prefetch

TEMPLATE_SHIFT = np.uint64(48)
TEXT_BITS = np.uint64(0xFFFF_FFFF_FF00)
NUMBER_BITS = np.uint64(0xFF)
MAX_TEMPLATES = 2_000
MAX_FEATURES = 2**24 - 1

_AHEAD = 16
_ROW_BITS = np.uint64(MAX_FEATURES)
_MULTIPLIER = np.uint64(0x9E37_79B9_7F4A_7C15)


@kernel
def mix(state: np.uint64, value: np.uint64) -> np.uint64:
    product = (state + value + np.uint64(1)) * _MULTIPLIER
    return product ^ (product >> np.uint64(29))


@kernel
def hash_ranges(codes: Array, starts: Array, ends: Array) -> Array:
    hashes = np.empty(len(starts), np.uint64)
    for index in range(len(starts)):
        state, start, end = np.uint64(0), np.uint64(starts[index]), np.uint64(ends[index])
        for at in range(start, end):
            state = mix(state, np.uint64(codes[at]))
        hashes[index] = state & TEXT_BITS
    return hashes


def hash_text(text: str) -> np.uint64:
    codes = np.array([ord(character) for character in text], np.uint32)
    return np.uint64(hash_ranges(codes, np.array([0]), np.array([len(codes)]))[0])


def templates_of(keys: Array) -> Array:
    return (keys >> TEMPLATE_SHIFT).astype(np.int64) - 1


class Vocabulary:
    """Numbers distinct keys from 1, in the order given. Any other key gets row 0."""

    def __init__(self, keys: Array) -> None:
        self.keys = np.array(keys, np.uint64)
        self.table = _build(self.keys, 1 << (3 * len(keys) + 1).bit_length())

    def __len__(self) -> int:
        return len(self.keys)

    def rows(self, keys: Array) -> Array:
        rows = np.empty(keys.shape, np.int32)
        look_up(self.table, np.uint64(0), np.ravel(keys), rows.reshape(-1))
        return rows

    def extended(self, keys: Array, min_count: int = 1) -> Vocabulary:
        """This vocabulary, followed by those of `keys` that it lacks, commonest first."""
        return self.extended_by_batch([keys], min_count, MAX_FEATURES)

    def extended_by_batch(self, batches: Iterable[Array], min_count: int, limit: int) -> Vocabulary:
        """Like `extended`, for more keys than memory should hold at once, and up to a `limit` on its size."""
        found, tallies = [], []
        for keys in batches:
            distinct, counts = np.unique(keys, return_counts=True)
            new = (self.rows(distinct) == 0) & (distinct != 0)
            found.append(distinct[new])
            tallies.append(counts[new])
        distinct, places = np.unique(np.concatenate(found), return_inverse=True)
        totals = np.bincount(places, np.concatenate(tallies))
        by_count = distinct[np.argsort(-totals, kind="stable")[: np.sum(totals >= min_count)]]
        return Vocabulary(np.concatenate([self.keys, by_count])[: min(limit, MAX_FEATURES)])


@kernel
def _scrambled(key: np.uint64) -> np.uint64:
    """One round leaves a key's top bits out of the low ones, and a word's templates would all collide."""
    return mix(mix(np.uint64(0), key), np.uint64(0))


# An entry holds 40 bits of the key's hash above its row, so that a look-up reads one word of memory.
@kernel
def _build(keys: Array, size: int) -> Array:
    table = np.zeros(size, np.uint64)
    last = np.uint64(size - 1)
    for row, key in enumerate(keys):
        hashed = _scrambled(key)
        at = hashed & last
        while table[at]:
            at = (at + np.uint64(1)) & last
        table[at] = (hashed & ~_ROW_BITS) | np.uint64(row + 1)
    return table


@kernel
def row_of(table: Array, key: np.uint64) -> np.uint64:
    return _probe(table, _scrambled(key))


@kernel
def _probe(table: Array, hashed: np.uint64) -> np.uint64:
    last = np.uint64(len(table) - 1)
    at = hashed & last
    # One branch for both tests, since whether a key is known cannot be predicted.
    while min(table[at], table[at] ^ hashed) > _ROW_BITS:
        at = (at + np.uint64(1)) & last
    return np.uint64(table[at] & _ROW_BITS)


@kernel
def look_up(table: Array, prefix: np.uint64, contents: Array, rows: Array) -> None:
    """The rows of the keys `prefix | contents`."""
    last, hashes = np.uint64(len(table) - 1), np.empty(len(contents) + _AHEAD, np.uint64)
    hashes[len(contents) :] = 0
    for index in range(len(contents)):
        hashes[index] = _scrambled(prefix | contents[index])
    for index in range(len(contents)):
        prefetch(table, (hashes[index + _AHEAD] & last,))
        rows[index] = _probe(table, hashes[index])
