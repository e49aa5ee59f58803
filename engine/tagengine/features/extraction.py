"""Turns tokens into feature keys, computing only what the decision list can accept."""

from __future__ import annotations

from functools import lru_cache, partial

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.core.task import Task
from tagengine.features import templates
from tagengine.features.attributes import ATTRIBUTES, LAYOUT
from tagengine.features.decision_list import DecisionList
from tagengine.features.keys import TEMPLATE_SHIFT, TEXT_BITS, Vocabulary, look_up, mix
from tagengine.features.matchers import PLACES, LexiconMatcher, Matcher, PatternMatcher
from tagengine.features.tokens import Tokens

Column = tuple[str, *tuple[int, ...]]
"""An attribute's name, with a distance if the attribute measures it itself."""

_ALWAYS, _OPTIONAL = -1, -2  # slots outside a window; an optional one has no feature for content 0

_lexicon_matcher = lru_cache(maxsize=32)(LexiconMatcher)  # most models share the shipped lexicons


def matcher(task: Task, name: str) -> Matcher:
    kind, _, name = name.partition(":")
    if kind == "pattern":
        return PatternMatcher(task.patterns[name])
    return _lexicon_matcher(task.lexicons[name], task.tokenizer)


class Extractor:
    """Gives each token one key per slot. A template fills one slot, or one per place in its window."""

    def __init__(self, task: Task, decision_list: DecisionList) -> None:
        self.templates = templates.parse(task.features)
        self.accepted = decision_list.accepted(self.templates, task.tags)
        self.parts = [
            ((name, distance), 0) if name in ATTRIBUTES and ATTRIBUTES[name].measures else ((name,), distance)
            for index in self.accepted
            for name, distance in self.templates[index].parts
        ]
        self.columns: list[Column] = list(dict.fromkeys(column for column, _ in self.parts))
        self.matchers = {name: matcher(task, name) for name, *_ in self.columns if ":" in name}
        self.reads = np.array([(self.columns.index(c), shift) for c, shift in self.parts], np.int64)
        self.reads = self.reads.reshape(-1, 2)
        slots, first = [], 0
        for index in self.accepted:
            end = first + len(self.templates[index].parts)
            # As constants they would be biases, which a document that does have a layout then lacks.
            optional = self.templates[index].properties["attribute"] in LAYOUT
            counted = (
                range(first, end) if self.templates[index].window else [_OPTIONAL if optional else _ALWAYS]
            )
            slots += [(index, first, end, part) for part in counted]
            first = end
        self.slots = np.array(slots, np.int64).reshape(-1, 4)

    def _column(self, tokens: Tokens, name: str, *distance: int) -> Array:
        if name in self.matchers:
            return self.matchers[name].marks(tokens)
        return ATTRIBUTES[name].compute(tokens, *distance)

    def table(self, tokens: Tokens) -> Array:
        table = np.empty((len(self.columns), len(tokens)), np.uint64)
        for row, column in zip(table, self.columns, strict=True):
            row[:] = self._column(tokens, *column)
        return table

    def keys(self, tokens: Tokens) -> Array:
        """An array of slots by tokens."""
        return _keys(self.table(tokens), tokens.bounds, self.reads, self.slots)

    def rows(self, tokens: Tokens, vocabulary: Vocabulary, table: Array | None = None) -> Array:
        """`vocabulary.rows(self.keys(tokens))`, a slot at a time, so that the keys never leave the cache."""
        table = self.table(tokens) if table is None else table
        return _rows(table, tokens.bounds, self.reads, self.slots, vocabulary.table)

    def show(self, tokens: Tokens, table: Array, token: int, slot: int) -> str:
        """The content of a token's feature, for people."""
        _, first, end, counted = self.slots[slot]
        parts = [counted] if counted >= 0 else range(first, end)
        return " & ".join(map(partial(self._show_part, tokens, table, token), parts))

    def _show_part(self, tokens: Tokens, table: Array, token: int, part: int) -> str:
        (name, *distance), shift = self.parts[part]
        token = min(max(token + shift, tokens.firsts[token]), tokens.lasts[token])
        content = int(table[self.reads[part, 0], token])
        if name in self.matchers:
            return f"class {content >> 8}" if content >> 8 else PLACES[content]
        return ATTRIBUTES[name].show(tokens, token, content, *distance)


@kernel
def _keys(table: Array, bounds: Array, reads: Array, slots: Array) -> Array:
    keys = np.empty((len(slots), table.shape[1]), np.uint64)
    for slot in range(len(slots)):
        own, prefix, is_optional = keys[slot], _prefix(slots[slot]), slots[slot, 3] != _ALWAYS
        _fill(table, bounds, reads, slots[slot], own)
        for token in range(len(own)):
            own[token] = np.uint64(0) if is_optional and not own[token] else prefix | own[token]
    return keys


@kernel
def _rows(table: Array, bounds: Array, reads: Array, slots: Array, vocabulary: Array) -> Array:
    rows, contents = np.empty((len(slots), table.shape[1]), np.int32), np.empty(table.shape[1], np.uint64)
    for slot in range(len(slots)):
        _fill(table, bounds, reads, slots[slot], contents)
        look_up(vocabulary, _prefix(slots[slot]), contents, rows[slot])
    return rows


@kernel
def _prefix(slot: Array) -> np.uint64:
    return np.uint64(slot[0] + 1) << TEMPLATE_SHIFT


@kernel
def _fill(table: Array, bounds: Array, reads: Array, slot: Array, contents: Array) -> None:
    _, first, end, counted = slot
    if counted >= 0:
        window = np.empty((end - first, len(contents)), np.uint64)
        for part in range(first, end):
            _shift(table[reads[part, 0]], reads[part, 1], bounds, window[part - first])
        _count(window, counted - first, contents)
    else:
        _shift(table[reads[first, 0]], reads[first, 1], bounds, contents)
        for part in range(first + 1, end):
            shifted = np.empty_like(contents)
            _shift(table[reads[part, 0]], reads[part, 1], bounds, shifted)
            for token in range(len(contents)):
                contents[token] = mix(mix(np.uint64(0), contents[token]), shifted[token]) & TEXT_BITS


@kernel
def _shift(column: Array, distance: int, bounds: Array, shifted: Array) -> None:
    """Shifts the whole batch at once, and then mends the few tokens that looked past their text's edge."""
    for token in range(max(0, -distance), len(column) - max(0, distance)):
        shifted[np.uint64(token)] = column[np.uint64(token + distance)]
    for text in range(len(bounds) - 1 if distance else 0):
        first, last = bounds[text], bounds[text + 1] - 1
        edge, inwards = (first, 1) if distance < 0 else (last, -1)
        for step in range(min(abs(distance), last + 1 - first)):
            shifted[edge + inwards * step] = column[edge]


@kernel
def _count(window: Array, place: int, contents: Array) -> None:
    """What stands at `place`, with how often the window holds it; 0 if an earlier place has reported it."""
    for token in range(len(contents)):
        content, count = window[place, token], 0
        for other in range(len(window)):
            if window[other, token] == content:
                count += 1 if other >= place else -len(window)
        contents[token] = content | np.uint64(count) if content and count > 0 else 0
