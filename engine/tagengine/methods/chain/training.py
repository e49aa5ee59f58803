"""Stochastic gradient descent on the likelihood of the labelled spans.

Three things matter for accuracy: features are dropped at random, a missed span must lose by a margin, and
a feature's steps shrink with its experience (AdaGrad, by row). Experience is stored with the model, so an
update moves what is well known little and what is new freely.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from tagengine.core.compiled import LANES, Array, kernel, load, scratch, splat, store, total
from tagengine.core.progress import Progress
from tagengine.core.task import Record
from tagengine.features.labelled import Labelled
from tagengine.methods.decoder import BEGIN, END, INSIDE, NEVER, ROLES, UNKNOWN, links_of, marginals
from tagengine.methods.linear import add_up

STRETCH = 60
"""Long texts are learned about this many tokens at a time."""

_FEW = 50  # stretches; so few are gone over more often, so that each one takes effect
_BLOCK = 10_000  # rows rounded at once, to spare a copy of all the weights
_FORCED = 50.0
_UNTAUGHT = -60.0  # the transitions into an added label, until an example shows it
_EXTRA_MARGIN = 2.0  # an added label has few examples, so it errs by missing spans
_CAUTION = 2_000  # over the square of the tokens seen: a few short examples cannot show what a label is not
_NEGLIGIBLE = 1e-4


class ChainOptions(Record, frozen=True):
    epochs: Annotated[int, Meta(ge=1, le=1000)] = 15
    rate: Annotated[float, Meta(gt=0, le=10)] = 0.12
    dropout: Annotated[float, Meta(ge=0, le=0.9)] = 0.4
    margin: Annotated[float, Meta(ge=0, le=10)] = 2.5


def untaught(arrays: Mapping[str, Array], labels: int) -> Array:
    """The labels added to a trained model, now or earlier, that no example has shown it yet."""
    first = arrays["transitions"][0, -1, :-1] if arrays else np.zeros(labels)
    return np.setdiff1d(np.arange(labels), np.flatnonzero(first > _UNTAUGHT / 2))


class Parameters(NamedTuple):
    weights: Array  # features by roles by padded labels; row 0, for absent features, stays zero
    experience: Array  # each feature's sum of squared gradients
    transitions: Array
    transition_experience: Array

    @classmethod
    def of(cls, arrays: Mapping[str, Array], features: int, labels: int, width: int) -> Parameters:
        """A model's stored arrays, if any, with room for more features and labels."""
        weights, experience = np.zeros((features + 1, ROLES, width), np.float32), np.ones(features + 1)
        transitions = np.array([np.zeros((labels + 1, labels + 1)), np.ones((labels + 1, labels + 1))])
        if arrays:
            known = np.append(np.arange(len(arrays["transitions"][0]) - 1), labels)  # the edge stays last
            rows = len(arrays["weights"])
            old = len(known) - 1
            weights[:rows, :, :old] = arrays["weights"][:, :, :old]
            weights[:rows, :, labels] = arrays["weights"][:, :, old]
            weights *= arrays["unit"]
            # An added label starts as a copy of no label; at zero it would win wherever the others lose.
            weights[:, :, old:labels] = weights[:, :, [labels]]
            experience[:rows] = np.maximum(np.square(arrays["experience"], dtype=np.float64), 1)
            transitions[:, known[:, None], known] = arrays["transitions"]
            transitions[0][:, untaught(arrays, labels)] = _UNTAUGHT
        return cls(weights, experience, transitions[0], np.maximum(transitions[1], 1))

    def arrays(self, keys: Array) -> dict[str, Array]:
        """Weights as bytes. Features that round to nothing are left out."""
        unit = max(self.weights.max(), -self.weights.min(), 1e-6) / 127
        weights = np.empty(self.weights.shape, np.int8)
        for start in range(0, len(weights), _BLOCK):
            weights[start : start + _BLOCK] = np.rint(self.weights[start : start + _BLOCK] / unit)
        kept = np.append(True, weights[1:].any(axis=(1, 2)))
        return {
            "keys": keys[kept[1:]],
            "weights": weights[kept],
            "unit": np.array([unit], np.float32),
            "experience": np.sqrt(self.experience[kept]).clip(max=60_000).astype(np.float16),
            "transitions": np.array([self.transitions, self.transition_experience], np.float32),
        }


class TrainingData(NamedTuple):
    rows: Array  # tokens by slots
    path: Array  # each token's label (the edge for none), and whether it begins and ends its span
    covered: Array
    groups: Array  # each feature's row in `scales`
    scales: Array  # what the decision list multiplies a step by


def introduce(
    parameters: Parameters, added: Array, given: Array, tokens: int, scales: Array, options: ChainOptions
) -> tuple[Parameters, Array, ChainOptions]:
    """Sets up a descent in which only the `added` labels move, as freely as in a blank model.

    The model is sure that their tokens are something else, which a few examples cannot outweigh. So each
    starts as a copy of the labels that its tokens are `given` now, and has only the difference to learn.
    """
    weights, experience, transitions, _ = parameters
    for label, counts in zip(added, given, strict=True):
        shares = (counts / counts.sum()).astype(np.float32)
        weights[:, :, label] = np.einsum("frl,l", weights[:, :, : len(shares)], shares)
        weights[experience > 1, INSIDE, label] -= min(_CAUTION / tokens**2, 1)
        transitions[:, label] = transitions[:, :-1] @ shares[:-1]
        transitions[label] += shares[:-1] @ transitions[:-1]
    held = np.full_like(transitions, np.inf)
    held[added] = held[:, added] = 1
    return (
        Parameters(weights, np.ones_like(experience), transitions, held),
        scales * np.isin(np.arange(weights.shape[2]), added),
        replace(options, margin=options.margin + _EXTRA_MARGIN),
    )


def descend(
    parameters: Parameters,
    data: Labelled,
    runs: Sequence[tuple[int, int]],
    rows: Callable[[int, int], Array],
    scaling: tuple[Array, Array],
    options: ChainOptions,
    seed: int,
    progress: Progress,
) -> None:
    """Goes over the `runs` of texts one at a time, so that only one run's `rows` need be in memory."""
    path, stretches = _stretches_of(data)
    random = np.random.default_rng(seed)
    epochs = options.epochs * (4 if len(stretches) < _FEW else 1) if len(stretches) else 0
    for epoch in progress(range(epochs), "Training"):
        remaining = 1 - (epoch + np.arange(len(stretches)) / len(stretches)) / epochs
        for first, end in random.permutation(runs):
            state, start = random.integers(2**63, dtype=np.uint64), data.tokens.bounds[first]
            shuffled = random.permutation(stretches[slice(*stretches[:, 0].searchsorted([first, end]))])
            shuffled[:, 1:3] -= start
            training_data = TrainingData(rows(first, end), path[start:], data.covered, *scaling)
            rates, remaining = options.rate * remaining[: len(shuffled)], remaining[len(shuffled) :]
            _epoch(parameters, training_data, shuffled, rates, options.dropout, options.margin, state)


def errors(scores: Array, transitions: Array, data: Labelled) -> Array:
    """The gradient of the loss by each of the tokens' scores, which it spoils."""
    path, stretches = _stretches_of(data)
    gradient, transitions = np.zeros_like(scores), transitions.astype(np.float64)
    longest, width = (stretches[:, 2] - stretches[:, 1]).max(initial=1), scores.shape[2]
    work, (expected, right) = scratch(longest + 1, 3, width), (scratch(longest, ROLES, width) for _ in "er")
    for text, start, end, before, ends_text in stretches.tolist():
        own = slice(start, end)
        _compare(
            scores[own], transitions, path[own], data.covered[text], before, ends_text, work, expected, right
        )
        gradient[own] = expected[: end - start] - right[: end - start]
    return gradient


def _stretches_of(data: Labelled) -> tuple[Array, Array]:
    # A span can be hundreds of lines, and one step for all of their errors would overshoot.
    anywhere = data.tokens.tokenizer == "lines"
    return _stretches(
        data.tokens.bounds, data.tokens.breaks, *data.spans[:3], data.covered.shape[1], anywhere
    )


@kernel
def _stretches(
    bounds: Array, breaks: Array, firsts: Array, lasts: Array, labels: Array, edge: int, anywhere: bool
) -> tuple[Array, Array]:
    """The right path, and stretches of it as text, start, end, label before, and whether the text ends."""
    path = np.zeros((len(breaks), 3), np.int32)
    path[:, INSIDE] = edge
    for span in range(len(firsts)):
        path[firsts[span] : lasts[span] + 1, INSIDE] = labels[span]
        path[firsts[span], BEGIN] = path[lasts[span], END] = 1
    stretches = np.empty((len(breaks), 5), np.int64)
    count = 0
    for text in range(len(bounds) - 1):
        start, end = bounds[text] + 1, bounds[text + 1] - 1
        before = latest = edge
        for token in range(start, end):
            latest = latest if path[token, INSIDE] == edge else path[token, INSIDE]
            long = token - start >= (STRETCH if breaks[token + 1] else 4 * STRETCH)
            between = path[token, INSIDE] == path[token + 1, INSIDE] == edge
            if token + 1 == end or (long and (between or anywhere)):
                ends_text = 1 if token + 1 == end else 0 if between else UNKNOWN
                for column, value in enumerate((text, start, token + 1, before, ends_text)):
                    stretches[count, column] = value
                count += 1
                start, before = token + 1, latest if between else UNKNOWN
    return path, stretches[:count]


@kernel
def _epoch(
    parameters: Parameters,
    training_data: TrainingData,
    stretches: Array,
    rates: Array,
    dropout: float,
    margin: float,
    state: np.uint64,
) -> None:
    weights, _, transitions, transition_experience = parameters
    labels, width = len(transitions), weights.shape[2]
    longest = 1
    for _, start, end, _, _ in stretches:
        longest = max(longest, end - start)
    rows = np.empty((longest, training_data.rows.shape[1]), np.int32)
    scores, work = np.empty((longest, ROLES, width), np.float32), scratch(longest + 1, 3, width)
    expected, right = scratch(longest, ROLES, width), scratch(longest, ROLES, width)
    for index in range(len(stretches)):
        text, start, end, before, ends_text = stretches[index]
        count, path = end - start, training_data.path[start:end]
        state = _drop_some(training_data.rows[start:end], rows, np.uint64(dropout * 2**32), state)
        add_up(
            weights.reshape(len(weights), -1),
            rows[:count],
            np.float32(1 / (1 - dropout)),
            scores.reshape(longest, -1),
        )
        for token in range(count):
            scores[token, BEGIN, path[token, INSIDE]] -= margin * path[token, BEGIN]
            scores[token, END, path[token, INSIDE]] -= margin * path[token, END]

        steps = _compare(
            scores[:count],
            transitions,
            path,
            training_data.covered[text],
            before,
            ends_text,
            work,
            expected,
            right,
        )
        _step(parameters, training_data, rows[:count], expected, right, rates[index])
        for previous in range(labels):
            for label in range(labels):
                gradient = steps[0, previous, label] - steps[1, previous, label]
                if abs(gradient) > _NEGLIGIBLE:
                    transition_experience[previous, label] += gradient**2
                    transitions[previous, label] -= (
                        rates[index] * gradient / np.sqrt(transition_experience[previous, label])
                    )


@kernel
def _compare(
    scores: Array,
    transitions: Array,
    path: Array,
    covered: Array,
    before: int,
    ends_text: int,
    work: Array,
    expected: Array,
    right: Array,
) -> Array:
    """The gradient is what the model expects, less what it expects of paths that agree with the labels.

    Fills in both for a stretch's tokens, and returns both for the transitions. It spoils the scores.
    """
    last, width = len(scores) - 1, scores.shape[2]
    links, steps = links_of(transitions, width), np.zeros((2, len(transitions), width))
    for side, shares in enumerate((expected, right)):
        if ends_text == UNKNOWN:  # the last span may go on, so nothing is learned about its end
            scores[last, END] = 0
        marginals(scores, links, before, ends_text == 1, work, shares, steps[side])
        if ends_text == UNKNOWN:
            shares[last, END] = 0
        if side == 0:
            _allow_only(path, covered, scores)
    return steps


@kernel
def _drop_some(rows: Array, kept: Array, threshold: np.uint64, state: np.uint64) -> np.uint64:
    for token in range(len(rows)):
        for slot in range(rows.shape[1]):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            kept[token, slot] = rows[token, slot] * (state >> np.uint64(32) >= threshold)
    return state


@kernel
def _allow_only(path: Array, covered: Array, scores: Array) -> None:
    """Rules out what the labels deny. Outside their spans, a label that is not covered stays possible."""
    edge = len(covered)
    for token in range(len(path)):
        label = path[token, INSIDE]
        for other in range(edge + 1):
            if other != label and (label != edge or covered[other]):
                scores[token, INSIDE, other] = NEVER
        if label != edge:
            scores[token, BEGIN, label] = _FORCED if path[token, BEGIN] else NEVER
            scores[token, END, label] = _FORCED if path[token, END] else NEVER


@kernel
def _step(
    parameters: Parameters,
    training_data: TrainingData,
    rows: Array,
    expected: Array,
    right: Array,
    rate: float,
) -> None:
    weights, experience, scales = parameters.weights, parameters.experience, training_data.scales
    gradient = np.empty(weights.shape[1:], np.float32)
    for token in range(len(rows)):
        squares = splat(0.0)
        for role in range(ROLES):
            for lane in range(0, weights.shape[2], LANES):
                difference = load(expected, (token, role, lane)) - load(right, (token, role, lane))
                store(gradient, (role, lane), difference + 1 - 1)  # rounds off denormals, which are slow
                squares = squares + difference * difference
        size = total(squares)
        if not _NEGLIGIBLE < size < np.inf:
            continue
        for slot in range(rows.shape[1]):
            row = rows[token, slot]
            if row:
                experience[row] += size
                length, group = rate / np.sqrt(experience[row]), training_data.groups[row]
                for role in range(ROLES):
                    for lane in range(0, weights.shape[2], LANES):
                        step = load(gradient, (role, lane)) * load(scales, (group, role, lane)) * length
                        store(weights, (row, role, lane), load(weights, (row, role, lane)) - step)
