"""The phrases that may be a document's one answer for a label, each with what the whole text says of it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features import context
from tagengine.features.keys import hash_ranges, mix
from tagengine.features.tokens import Tokens
from tagengine.methods.decoder import BEGIN, END, INSIDE

_LONGEST = 14  # tokens
_MENTIONS = 30  # of each text and label
_HOPELESS, _BEHIND = -12.0, 12
_RIVAL = 1.0  # about what another label's span costs a token to open and close


class Candidates(NamedTuple):
    """Distinct phrases, by text and label, with the best first. Each has its best mention's place."""

    question: Array
    """Counts the pairs of a text and a label."""
    label: Array
    first: Array
    last: Array
    score: Array
    phrase: Array
    """A hash of its words."""


def find(tokens: Tokens, scores: Array, labels: Array, edge: int) -> Candidates:
    """The tagger's best spans, however unlikely it thinks them."""
    question, first, last, score = _mentions(scores, labels, edge, tokens.bounds, tokens.breaks)
    near = score > score[question.searchsorted(question)] - _BEHIND
    question, first, last, score = question[near], first[near], last[near], score[near]
    phrase = hash_ranges(tokens.words, first, last + 1)
    kept = np.sort(np.unique(phrase + (question.astype(np.uint64) << np.uint64(48)), return_index=True)[1])
    question = question[kept]
    return Candidates(
        question, labels[question % len(labels)], first[kept], last[kept], score[kept], phrase[kept]
    )


@kernel
def _mentions(
    scores: Array, labels: Array, edge: int, bounds: Array, breaks: Array
) -> tuple[Array, Array, Array, Array]:
    room = (len(bounds) - 1) * len(labels) * _MENTIONS
    places, best, count = np.empty((3, room), np.int64), np.empty(room), 0
    gains, rivals = np.empty(len(scores)), np.full((len(scores), 2), -np.inf, np.float32)
    for token in range(len(scores)):  # the two best scores
        for score in scores[token, INSIDE, :edge]:
            rivals[token, 1] = max(rivals[token, 1], min(rivals[token, 0], score))
            rivals[token, 0] = max(rivals[token, 0], score)
    for question in range((len(bounds) - 1) * len(labels)):
        text, label, top = question // len(labels), labels[question % len(labels)], count
        for token in range(bounds[text], bounds[text + 1]):  # beside the best that it could be instead
            own = scores[token, INSIDE, label]
            gains[token] = own - max(
                scores[token, INSIDE, edge], rivals[token, int(own == rivals[token, 0])] - _RIVAL
            )
        for first in range(bounds[text] + 1, bounds[text + 1] - 1):
            inside = scores[first, BEGIN, label]
            for last in range(first, min(first + _LONGEST, bounds[text + 1] - 1)):
                inside += gains[last]
                if inside < _HOPELESS or (last > first and breaks[last]):
                    break
                score = inside + scores[last, END, label]
                if count - top == _MENTIONS and score <= best[count - 1]:
                    continue
                count += count - top < _MENTIONS
                at = count - 1
                while at > top and best[at - 1] < score:
                    best[at], places[1, at], places[2, at] = (
                        best[at - 1],
                        places[1, at - 1],
                        places[2, at - 1],
                    )
                    at -= 1
                best[at], places[1, at], places[2, at] = score, first, last
        places[0, top:count] = question
    return places[0, :count].copy(), places[1, :count].copy(), places[2, :count].copy(), best[:count]


def features(tokens: Tokens, found: Candidates, marks: Sequence[Array]) -> Array:
    """Hashes, as features by candidates. `marks` are the matches of the task's lexicons and patterns."""
    words, gaps, first, last = tokens.words, context.gap(tokens), found.first, found.last
    opening, length = tokens.firsts[first], last - first
    closing, score = tokens.lasts[first], found.score.clip(-9, 12) // 1.5
    count, earliest, latest, firsts, lasts = _repeats(words, opening, closing, first, last)
    leader = found.question.searchsorted(found.question)
    behind = (found.score[leader] - found.score) // 0.75
    place, times = np.log2(earliest - opening) // 0.7, np.minimum(count, 6)
    columns = [
        # Beside the other candidates
        found.label, score, behind, np.log2(1 + np.arange(len(first)) - leader) // 0.6,
        *_rivals(found.question, first, last, words, count, earliest),
        # Where and how often it stands
        place, 10 * (earliest - opening) // (closing - opening), _pair(place // 2, behind // 3),
        times, _pair(times, score // 2), np.log2(firsts) // 0.7, np.log2(lasts) // 0.7,
        _pair(np.minimum(firsts - count, 4), np.minimum(length, 2)),
        _pair(gaps[earliest], gaps[earliest + length + 1]), _pair(gaps[first], gaps[last + 1]),
        # The words in and around it
        np.minimum(length, 9), words[first], words[last], words[first - 1], words[last + 1],
        *(words[at] for mention in (earliest, latest) for at in (mention - 1, mention + length + 1)),
        _pair(words[np.maximum(first - 2, opening)], words[first - 1]),
        _pair(words[np.minimum(last + 2, closing)], words[last + 1]),
        *(each[at] for each in (tokens.contents, *marks) for at in (first, last, last + 1)),
    ]  # fmt: skip
    # Each of these is a bag, in which a word counts the same at any place.
    bags = [
        [words[np.maximum(first - by, opening)] for by in range(2, 8)],
        [words[np.minimum(last + by, closing)] for by in range(2, 5)],
        [words[first + by] * (by < length) for by in np.minimum(np.arange(1, 5)[:, None], length)],
    ]
    kinds = np.repeat(np.arange(len(columns) + len(bags)), [*[1] * len(columns), *map(len, bags)])
    table = np.empty((len(kinds), len(first)), np.int64)
    for row, column in zip(table, chain(columns, *bags), strict=True):
        row[:] = column
    return _hashed(table.view(np.uint64), kinds, found.label)


def _pair(one: Array, other: Array) -> Array:
    return np.asarray(one * 99 + other)


@kernel
def _repeats(words: Array, starts: Array, ends: Array, first: Array, last: Array) -> Array:
    """Each phrase's count, its earliest and latest place, and the counts of its first and last word."""
    found = np.zeros((5, len(first)), np.int64)
    for each in range(len(first)):
        opening, closing, length = words[first[each]], words[last[each]], last[each] - first[each]
        text, openings, closings = words[starts[each] : ends[each]], 0, 0
        for at in range(len(text)):  # apart, so that it is vectorised
            openings, closings = openings + (text[at] == opening), closings + (text[at] == closing)
        found[3, each], found[4, each] = openings, closings
        for at in range(starts[each], ends[each]) if openings > 1 else range(first[each], first[each] + 1):
            if words[at] == opening:
                same = 0
                while (
                    same <= length
                    and at + same < ends[each]
                    and words[at + same] == words[first[each] + same]
                ):
                    same += 1
                if same > length:
                    found[1, each] = found[1, each] or at
                    found[0, each], found[2, each] = found[0, each] + 1, at
    return found


@kernel
def _rivals(question: Array, first: Array, last: Array, words: Array, count: Array, earliest: Array) -> Array:
    """How each stands to the better candidates: by overlap, by shared words, and by coming earlier."""
    found = np.zeros((4, len(first)), np.int64)
    for each in range(len(first)):
        other = each - 1
        while other >= 0 and question[other] == question[each]:
            size = np.sign(last[each] - first[each] - last[other] + first[other]) + 1
            opens, closes = words[first[each]] == words[first[other]], words[last[each]] == words[last[other]]
            if first[each] <= last[other] and first[other] <= last[each]:
                found[0, each] = 1 + opens + 2 * closes + 4 * size + 12 * (count[each] > count[other])
            elif opens or closes:
                found[1, each] = 1 + opens + 2 * closes + 4 * size
            else:
                found[2 + (earliest[other] < earliest[each]), each] += 1
            other -= 1
    found[2:] = np.minimum(found[2:], 3)
    return found


@kernel
def _hashed(table: Array, kinds: Array, labels: Array) -> Array:
    for row in range(len(table)):
        for each in range(len(labels)):
            table[row, each] = mix(
                mix(np.uint64(kinds[row] << 8 | labels[each]), np.uint64(0)), table[row, each]
            )
    return table
