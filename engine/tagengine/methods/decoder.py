"""The best spans of a text, and how probable they are, given scores for each token.

A path gives each token a state: inside a span of some label, or in the gap after one. Gaps remember the last
label, so a transition links one span to the next across any punctuation. The last label, the edge, stands
for the start and the end of the text. A path's score is the sum of

    transitions[previous label, label] + scores[first token, BEGIN, label]      for each span
    scores[token, INSIDE, label]                                                for each of its tokens
    scores[last token, END, label]
    scores[token, INSIDE, edge]                                                 for each other token
    transitions[last label, edge]

That is a BIOES chain at the cost of one state per label. The label axis is padded to whole vectors.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tagengine.core.compiled import LANES, Array, kernel, larger, load, scratch, smaller, splat, store, total
from tagengine.features.labelled import TokenSpans

BEGIN, INSIDE, END = range(3)
ROLES = 3
NEVER = -1e9
UNKNOWN = -1
"""In place of what comes before or after some tokens, where they were cut out of a span."""


def decode(scores: Array, transitions: Array, bounds: Array) -> TokenSpans:
    """`scores` is float32, tokens by roles by padded labels; `transitions` is square, edge included."""
    edge, width = len(transitions) - 1, scores.shape[2]
    transitions, steps = transitions.astype(np.float64), np.full((edge + 1, width), NEVER)
    steps[:, :edge] = transitions[:, :edge]  # here, since numba takes seconds to compile such a copy
    return TokenSpans(*_decode(scores, transitions, steps, bounds, int(np.diff(bounds).max(initial=1))))


@kernel
def _decode(
    scores: Array, transitions: Array, steps: Array, bounds: Array, longest: int
) -> tuple[Array, Array, Array, Array]:
    edge, width = len(transitions) - 1, scores.shape[2]
    spans, confidences = np.empty((3, len(scores)), np.int64), np.empty(len(scores))
    links = links_of(transitions, width)
    work, shares = scratch(longest + 1, 3, width), scratch(longest, ROLES, width)
    count, no_steps = 0, np.empty((0, width))
    for text in range(len(bounds) - 1):
        first, end = bounds[text] + 1, bounds[text + 1] - 1
        found = _viterbi(scores[first:end], steps, transitions[:, edge], work, spans[:, count:])
        if found:
            marginals(scores[first:end], links, edge, True, work, shares, no_steps)
        for span in range(count, count + found):
            confidences[span] = _probability(shares, spans[0, span], spans[1, span], spans[2, span])
            spans[0, span] += first
            spans[1, span] += first
        count += found
    return spans[0, :count].copy(), spans[1, :count].copy(), spans[2, :count].copy(), confidences[:count]


# Rows of the work array at `token + 1`: paths on which a span opens at the token, holds it, or has closed.
OPENED, HOLDING, CLOSED = range(3)


@kernel
def _viterbi(scores: Array, steps: Array, final: Array, best: Array, spans: Array) -> int:
    """Writes the best path's spans as first token, last token and label, and returns their number."""
    edge, width = len(steps) - 1, scores.shape[2]
    best[0] = NEVER
    best[0, CLOSED, edge] = 0
    for token in range(len(scores)):
        for lane in range(0, width, LANES):
            opened = splat(NEVER)
            for previous in range(edge + 1):
                opened = larger(opened, load(steps, (previous, lane)) + best[token, CLOSED, previous])
            opened = opened + load(scores, (token, BEGIN, lane))
            holding = larger(opened, load(best, (token, HOLDING, lane))) + load(scores, (token, INSIDE, lane))
            in_gap = load(best, (token, CLOSED, lane)) + scores[token, INSIDE, edge]
            store(best, (token + 1, OPENED, lane), opened)
            store(best, (token + 1, HOLDING, lane), holding)
            store(best, (token + 1, CLOSED, lane), larger(in_gap, holding + load(scores, (token, END, lane))))

    token, count = len(scores) - 1, 0
    label = _best_before(best[token + 1, CLOSED], final)
    while token >= 0 and label != edge:
        if best[token + 1, CLOSED, label] > best[token, CLOSED, label] + scores[token, INSIDE, edge]:
            spans[1, count], spans[2, count] = token, label
            while token > 0 and best[token, HOLDING, label] > best[token + 1, OPENED, label]:
                token -= 1
            spans[0, count] = token
            count += 1
            label = _best_before(best[token, CLOSED], steps[:, label])
        token -= 1
    for row in range(3):
        for span in range(count // 2):
            spans[row, span], spans[row, count - 1 - span] = spans[row, count - 1 - span], spans[row, span]
    return count


@kernel
def _best_before(closed: Array, steps: Array) -> int:
    best = 0
    for label in range(len(steps)):
        if closed[label] + steps[label] > closed[best] + steps[best]:
            best = label
    return best


@kernel
def exponential(x: Any) -> Any:
    """exp of a vector, as exp(x / 1024) squared ten times. Clamped, so that three factors stay finite."""
    x = smaller(larger(splat(0.0) + x, -200.0), 200.0) * (1 / 1024)
    y = (((x * (1 / 24) + 1 / 6) * x + 1 / 2) * x + 1) * x + 1
    for _ in range(10):
        y = y * y
    return y


ONWARD, BACKWARD, FINAL = range(3)


@kernel
def links_of(transitions: Array, width: int) -> Array:
    """Transitions as factors: into labels, the same transposed, and (in the first row) into the edge."""
    edge = len(transitions) - 1
    links = scratch(3, edge + 1, width)
    links[:] = 0
    for previous in range(edge + 1):
        links[FINAL, 0, previous] = np.exp(transitions[previous, edge])
        for label in range(edge):
            links[ONWARD, previous, label] = np.exp(transitions[previous, label])
            links[BACKWARD, label, previous] = links[ONWARD, previous, label]
    return links


@kernel
def marginals(
    scores: Array, links: Array, before: int, ends_text: bool, ahead: Array, shares: Array, steps: Array
) -> None:
    """Forward-backward. Fills `shares`, shaped like `scores`, with the probability that a path uses each.

    The tokens follow a span labelled `before`. Unless `steps` is empty, it gains how often each transition
    is expected.
    """
    count, labels, width = len(scores), links.shape[1], scores.shape[2]
    edge = labels - 1
    scales = np.empty(count)
    ahead[0] = 0
    if before == UNKNOWN:
        ahead[0, HOLDING, :edge] = ahead[0, CLOSED, :labels] = 1
    else:
        ahead[0, CLOSED, before] = 1
    scale = 1.0
    for token in range(count):
        mass = splat(0.0)
        for lane in range(0, width, LANES):
            for role in range(ROLES):
                store(shares, (token, role, lane), exponential(load(scores, (token, role, lane))))
        for lane in range(0, width, LANES):
            opened = splat(0.0)
            for previous in range(labels):
                opened = opened + load(links, (ONWARD, previous, lane)) * ahead[token, CLOSED, previous]
            inside = load(shares, (token, INSIDE, lane)) * scale
            opened = opened * load(shares, (token, BEGIN, lane)) * inside
            holding = load(ahead, (token, HOLDING, lane)) * inside + opened
            in_gap = load(ahead, (token, CLOSED, lane)) * (scale * shares[token, INSIDE, edge])
            closed = holding * load(shares, (token, END, lane)) + in_gap
            store(ahead, (token + 1, OPENED, lane), opened)
            store(ahead, (token + 1, HOLDING, lane), holding)
            store(ahead, (token + 1, CLOSED, lane), closed)
            mass = mass + holding + closed
        scales[token] = scale
        scale = 1 / max(total(mass), 1e-300)

    behind = scratch(1, 3, width)[0]
    behind[:] = 0
    whole = 1e-300
    for label in range(labels):
        behind[CLOSED, label] = links[FINAL, 0, label] if ends_text else 1.0
        whole += behind[CLOSED, label] * ahead[count, CLOSED, label]
    for label in range(labels):
        behind[CLOSED, label] /= whole
        if len(steps) and ends_text:
            steps[label, edge] += ahead[count, CLOSED, label] * behind[CLOSED, label]
    for token in range(count - 1, -1, -1):
        outside, in_gaps = shares[token, INSIDE, edge] * scales[token], splat(0.0)
        for lane in range(0, width, LANES):
            ending = load(shares, (token, END, lane)) * load(behind, (CLOSED, lane))
            future = ending + load(behind, (HOLDING, lane))
            holding = future * load(shares, (token, INSIDE, lane)) * scales[token]
            in_gap = load(behind, (CLOSED, lane)) * outside
            store(behind, (OPENED, lane), holding * load(shares, (token, BEGIN, lane)))
            store(behind, (HOLDING, lane), holding)
            store(behind, (CLOSED, lane), in_gap)
            store(shares, (token, BEGIN, lane), load(ahead, (token + 1, OPENED, lane)) * future)
            store(shares, (token, INSIDE, lane), load(ahead, (token + 1, HOLDING, lane)) * future)
            store(shares, (token, END, lane), load(ahead, (token + 1, HOLDING, lane)) * ending)
            in_gaps = in_gaps + load(ahead, (token, CLOSED, lane)) * in_gap
        shares[token, INSIDE, edge] = total(in_gaps)
        for lane in range(0, width, LANES):
            closed = load(behind, (CLOSED, lane))
            for label in range(edge):
                closed = closed + load(links, (BACKWARD, label, lane)) * behind[OPENED, label]
            store(behind, (CLOSED, lane), closed)
            for previous in range(len(steps)):
                onward = load(links, (ONWARD, previous, lane)) * ahead[token, CLOSED, previous]
                share = onward * load(behind, (OPENED, lane))
                store(steps, (previous, lane), load(steps, (previous, lane)) + share)


@kernel
def _probability(shares: Array, first: int, last: int, label: int) -> float:
    """That the span begins, goes on at each token, and ends; each step depends only on being inside."""
    probability = shares[first, BEGIN, label]
    for token in range(first, last + 1):
        ends = shares[token, END, label] / max(shares[token, INSIDE, label], 1e-300)
        probability *= ends if token == last else 1 - ends
    return float(min(probability, 1.0)) if probability > 0 else 0.0
