"""Finds a task's patterns and lexicon phrases among tokens."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.core.task import Lexicon, Pattern
from tagengine.features.keys import Vocabulary, hash_ranges, look_up, mix, row_of
from tagengine.features.tokens import Tokens

PLACES = ("no", "inside", "first", "last", "whole")


class Matcher(ABC):
    @abstractmethod
    def find(self, tokens: Tokens) -> tuple[Array, Array, Array]:
        """The first token, last token and class of each match."""

    def marks(self, tokens: Tokens) -> Array:
        """For each token, the class of its match above its place in it."""
        return _mark(len(tokens), *self.find(tokens))


class PatternMatcher(Matcher):
    """A match covers the tokens that it touches, or that its last matched group does if it has one."""

    def __init__(self, pattern: Pattern) -> None:
        self.regex = re.compile(pattern.regex)

    def find(self, tokens: Tokens) -> tuple[Array, Array, Array]:
        found = [
            (offset, *match.span(match.lastindex or 0))
            for offset, text in zip(tokens.offsets.tolist(), tokens.texts, strict=False)
            for match in self.regex.finditer(text)
        ]
        offsets, starts, ends = np.array(found, np.int64).reshape(-1, 3).T
        first, last = tokens.touching(offsets + starts, offsets + ends)
        kept = (first <= last) & (starts < ends)
        return first[kept], last[kept], np.zeros(kept.sum(), np.int64)


class LexiconMatcher(Matcher):
    """Longest phrases, left to right. The lexicon is a trie whose nodes are hashes of phrase prefixes."""

    def __init__(self, lexicon: Lexicon, tokenizer: str) -> None:
        self.match_case = lexicon.match_case
        entries, classes = _parted(lexicon.entries)
        phrases = Tokens(entries, tokenizer)
        prefixes = _prefixes(self._words(phrases), phrases.bounds)
        self.nodes = Vocabulary(np.empty(0)).extended(prefixes)
        self.classes = np.full(len(self.nodes) + 1, -1, np.int32)
        self.classes[self.nodes.rows(prefixes[phrases.bounds[1:] - 2])] = classes
        self.classes[0] = -1  # an entry with no tokens
        self.goes_on = np.zeros(len(self.classes), bool)
        self.goes_on[self.nodes.rows(prefixes[:-1][(prefixes[:-1] != 0) & (prefixes[1:] != 0)])] = True

    def _words(self, tokens: Tokens) -> Array:
        if self.match_case:
            return hash_ranges(tokens.codes, tokens.starts, tokens.ends)
        return tokens.words

    def find(self, tokens: Tokens) -> tuple[Array, Array, Array]:
        return _longest_matches(self._words(tokens), self.nodes.table, self.classes, self.goes_on)


def _parted(entries: Sequence[str]) -> tuple[Sequence[str], Array]:
    """The phrases and their classes. In most lexicons all have a class or none has, which is quick to see."""
    whole = "\t".join(entries)
    if whole.count("\t") < max(len(entries), 1):
        return entries, np.zeros(len(entries), np.int32)
    if whole.count("\t") < 2 * len(entries) - 1:
        whole = "\t".join(entry if "\t" in entry else f"{entry}\t0" for entry in entries)
    fields = whole.split("\t")
    return fields[::2], np.array(list(map(int, fields[1::2])), np.int32)


@kernel
def _prefixes(words: Array, bounds: Array) -> Array:
    prefixes = np.zeros(len(words), np.uint64)
    for phrase in range(len(bounds) - 1):
        for token in range(bounds[phrase] + 1, bounds[phrase + 1] - 1):
            prefixes[token] = mix(prefixes[token - 1], words[token])
    return prefixes


@kernel
def _longest_matches(
    words: Array, nodes: Array, classes: Array, goes_on: Array
) -> tuple[Array, Array, Array]:
    firsts, lasts, found = np.empty((3, len(words) + 1), np.int64)
    heads, prefixes = np.empty(len(words), np.int32), np.empty_like(words)
    for token in range(len(words)):
        prefixes[token] = mix(np.uint64(0), words[token])
    look_up(nodes, np.uint64(0), prefixes, heads)
    count = first = 0
    while first < len(words):
        node, token, prefix = np.int64(heads[first]), first, prefixes[first]
        last, kind = first, classes[node]
        while goes_on[node] and token + 1 < len(words):
            token += 1
            prefix = mix(prefix, words[token])
            node = np.int64(row_of(nodes, prefix))
            if classes[node] >= 0:
                last, kind = token, classes[node]
        firsts[count], lasts[count], found[count] = first, last, kind
        first, count = last + 1, count + (kind >= 0)
    return firsts[:count], lasts[:count], found[:count]


@kernel
def _mark(size: int, firsts: Array, lasts: Array, classes: Array) -> Array:
    marks = np.zeros(size, np.uint64)
    for match in range(len(firsts)):
        for token in range(firsts[match], lasts[match] + 1):
            marks[token] = classes[match] << 8 | 1 + (token == firsts[match]) + 2 * (token == lasts[match])
    return marks
