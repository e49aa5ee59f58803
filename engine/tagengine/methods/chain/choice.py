"""Chooses which mention is a document's answer, for the labels that a task lists as `single`.

The tagger sees a few words around each mention. This is a softmax over the candidate phrases and "none",
from the whole text. Its choice becomes the label's most confident span.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features.keys import hash_ranges
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.features.tokens import Tokens
from tagengine.methods.chain.candidates import Candidates

SURE = 0.35
"""A label whose spans are all less confident than this has no answer."""
SHAPE = (2, 1 << 17)
"""Weights and their experience, by the hash of a feature."""

_EPOCHS, _RATE, _DROPOUT = 3, 0.06, 0.3
_TRUST = 0.3  # in the tagger's own score, before anything is learned
_RUNS = 4  # averaged, since the order of so few examples shows
_HEAD_START = 0.4  # of an answer over another label's span
_STEP = 1e-4  # confidences are rounded to this


class Lesson(NamedTuple):
    rows: Array
    """Candidates by features."""
    scores: Array
    sizes: Array
    """How many candidates each question has."""
    right: Array


def rows_of(features: Array) -> Array:
    return (features.T >> np.uint64(20)).astype(np.int32) & (SHAPE[1] - 1)


def lesson(data: Labelled, found: Candidates, features: Array) -> Lesson:
    """The right answers are the labelled phrases, but for those under half as long as the longest."""
    tokens, spans = data.tokens, data.spans
    labels = data.covered.shape[1]
    asked, own = (
        tokens.owners[spans.first] * labels + spans.label,
        tokens.owners[found.first] * labels + found.label,
    )
    lengths, longest = tokens.ends[spans.last] - tokens.starts[spans.first], np.zeros(data.covered.size)
    np.maximum.at(longest, asked, lengths)
    wanted = hash_ranges(tokens.words, spans.first, spans.last + 1) + (
        asked.astype(np.uint64) << np.uint64(48)
    )
    right = np.isin(
        found.phrase + (own.astype(np.uint64) << np.uint64(48)), wanted[2 * lengths >= longest[asked]]
    )
    # With an answer that is no candidate, a near miss would be taught as worse than none.
    kept = data.covered.ravel()[own] & (np.isin(own, own[right]) | (longest[own] == 0))
    return Lesson(
        rows_of(features)[kept],
        _TRUST * found.score[kept],
        np.diff(_bounds(found.question[kept])),
        right[kept],
    )


def learned(arrays: Mapping[str, Array], lessons: Iterable[Lesson], seed: int) -> dict[str, Array]:
    state = arrays["choice"].astype(np.float32) if "choice" in arrays else np.zeros(SHAPE, np.float32)
    rows, scores, sizes, right = map(np.concatenate, zip(*lessons, strict=True))
    questions, chance = np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()]), np.random.default_rng(seed)
    states = np.repeat(state[None], _RUNS, 0)
    for own in [*states] * _EPOCHS:
        seen = chance.random((len(questions), rows.shape[1])) > _DROPOUT
        _descend(own, rows, scores, right, chance.permutation(questions), seen)
    return {"choice": states.mean(0).clip(max=np.finfo(np.float16).max).astype(np.float16)}


@kernel
def _descend(state: Array, rows: Array, scores: Array, right: Array, questions: Array, seen: Array) -> None:
    for question in range(len(questions)):
        first, end = questions[question]
        scales = seen[question] / (1 - _DROPOUT)
        shares = _shares(state[0], rows[first:end], scores[first:end], scales)
        wanted = shares * right[first:end]
        errors = wanted / max(wanted.sum(), 1e-30) - shares
        for each in np.flatnonzero(np.abs(errors) > 1e-3):
            for feature in np.flatnonzero(seen[question]):
                row = rows[first + each, feature]
                state[1, row] += errors[each] ** 2
                state[0, row] += _RATE * errors[each] / np.sqrt(1 + state[1, row])


@kernel
def _shares(weights: Array, rows: Array, scores: Array, scales: Array) -> Array:
    """Each candidate's probability. The rest is that of no answer."""
    sums = scores.copy()
    for each in range(len(rows)):
        for feature in range(rows.shape[1]):
            sums[each] += weights[rows[each, feature]] * scales[feature]
    most = max(sums.max(), 0)
    odds = np.exp(sums - most)
    return np.asarray(odds / (odds.sum() + np.exp(-most)))


def applied(
    weights: Array, tokens: Tokens, tagged: TokenSpans, found: Candidates, features: Array
) -> TokenSpans:
    """With each answer as its label's most confident span. Of two that overlap, the surer stays."""
    best, confidence = _best(
        weights,
        rows_of(features),
        _TRUST * found.score,
        _bounds(found.question),
        tokens.words,
        found.first,
        found.last,
    )
    answers = TokenSpans(found.first[best], found.last[best], found.label[best], confidence)
    ceilings = np.ones(
        (len(tokens.texts), max(answers.label.max(initial=0), tagged.label.max(initial=0)) + 1)
    )
    ceilings[tokens.owners[answers.first], answers.label] = np.maximum(confidence - 2 * _STEP, 0)
    lowered = np.minimum(tagged.confidence, ceilings[tokens.owners[tagged.first], tagged.label])
    sure = answers.where(confidence >= SURE)
    every = TokenSpans(*map(np.concatenate, zip(sure, tagged._replace(confidence=lowered), strict=True)))
    every = every.where(np.argsort(-np.append(sure.confidence + _HEAD_START, lowered), kind="stable"))
    kept = np.flatnonzero(_first_come(every.first, every.last, len(tokens)))
    return every.where(kept[np.argsort(every.first[kept])])


@kernel
def _best(
    weights: Array, rows: Array, scores: Array, bounds: Array, words: Array, first: Array, last: Array
) -> tuple[Array, Array]:
    """Each question's answer. Its confidence includes the longer and shorter forms of it."""
    best, confidence, scales = (
        np.empty(len(bounds) - 1, np.int64),
        np.zeros(len(bounds) - 1),
        np.ones(rows.shape[1]),
    )
    for question in range(len(best)):
        start, end = bounds[question : question + 2]
        shares = _shares(weights, rows[start:end], scores[start:end], scales)
        chosen = best[question] = start + shares.argmax()
        for each in range(start, end):
            if words[first[each]] == words[first[chosen]] or words[last[each]] == words[last[chosen]]:
                confidence[question] += shares[each - start] * (1 if each == chosen else 0.5)
    return best, confidence


@kernel
def _first_come(first: Array, last: Array, tokens: int) -> Array:
    taken, kept = np.zeros(tokens, np.bool_), np.zeros(len(first), np.bool_)
    for each in range(len(first)):
        kept[each] = not taken[first[each] : last[each] + 1].any()
        taken[first[each] : last[each] + 1] |= kept[each]
    return kept


def _bounds(questions: Array) -> Array:
    return np.flatnonzero(np.diff(questions, prepend=-1, append=-2))
