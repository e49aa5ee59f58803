"""The values of the class node, and how a sequence of them becomes spans."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tagengine.core.compiled import Array, kernel, padded
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.methods.decoder import BEGIN, INSIDE, NEVER, ROLES, decode

UNKNOWN = -1


class States:
    """State 0 is the wrapper: a token outside every span. Then come the labels.

    With `boundaries`, a label has three states: inside its span, first in it, and wrapper after it. A state's
    class is the state itself, except that the first token of a span has the class of the rest.
    """

    def __init__(self, labels: Sequence[str], boundaries: bool) -> None:
        forms = ("{}", "first of {}", "after {}") if boundaries else ("{}",)
        self.names = ["wrapper", *(form.format(label) for label in labels for form in forms)]
        self.stride, self.boundaries = len(forms), boundaries
        states = np.arange(len(self.names))
        opens = boundaries & (states % 3 == 2)
        self.class_of = np.cumsum(~opens) - 1
        self.inside = states[~opens]
        self.first = self.inside + np.append(opens[1:], False)[self.inside]
        self.label_of = np.where((self.inside - 1) % self.stride == 0, (self.inside - 1) // self.stride, -1)

    def __len__(self) -> int:
        return len(self.names)

    def of(self, data: Labelled, knows_wrapper: bool = False) -> Array:
        """Each token's state. It is unknown at a text's edges, and outside the spans of a partial example.

        But a model that has no other way to know the wrapper has to learn it from partial examples.
        """
        tokens, (first, last, label, _) = data.tokens, data.spans
        every = np.arange(len(tokens))
        span = np.searchsorted(first, every, "right") - 1
        first, last, label = (np.append(column, -1)[span] for column in (first, last, label))
        own = 1 + self.stride * label
        wrapper = np.where(self.boundaries & (first > tokens.firsts), own + 2, 0)
        complete = np.asarray(data.covered.all(axis=1))
        if knows_wrapper or complete.any():
            wrapper[~complete[tokens.owners]] = UNKNOWN
        states = np.where(every <= last, own + (self.boundaries & (every == first)), wrapper)
        return np.where(tokens.contents == 0, UNKNOWN, states)

    def previous(self, data: Labelled, states: Array) -> Array:
        """The class before each token, where one past the last class is the start of a text."""
        classes = np.where(states == UNKNOWN, UNKNOWN, self.class_of[states])
        return np.roll(np.where(data.tokens.contents == 0, len(self.inside), classes), 1)

    def steps(self, data: Labelled, knows_wrapper: bool = False) -> Array:
        """How often each state follows each class. The last row is for the start of a text."""
        states, counts = self.of(data, knows_wrapper), np.zeros((len(self.inside) + 1, len(self)), np.int64)
        before = self.previous(data, states)
        known = (states != UNKNOWN) & (before != UNKNOWN)
        np.add.at(counts, (before[known], states[known]), 1)
        return counts

    def decode(self, evidence: Array, log_steps: Array, bounds: Array) -> TokenSpans:
        """The best sequence of states, as runs of one class: wrappers too, with label -1.

        To the decoder each class is a label, and nothing is a gap.
        """
        classes = len(self.inside)
        staying = log_steps[np.arange(classes), self.inside].astype(np.float32)
        scores = _scores(evidence, self.first, self.inside, staying, padded(classes + 1))
        transitions = np.column_stack([log_steps[:, self.first], np.zeros(classes + 1)])
        unbroken = np.flatnonzero(self.first == self.inside)
        transitions[unbroken, unbroken] = NEVER
        runs = decode(scores, transitions, bounds)
        return runs._replace(label=self.label_of[runs.label])


@kernel
def _scores(evidence: Array, first: Array, inside: Array, staying: Array, width: int) -> Array:
    scores = np.zeros((len(evidence), ROLES, width), np.float32)
    for token in range(len(evidence)):
        best = np.float32(NEVER)
        for own in range(len(inside)):
            best = max(
                best, max(evidence[token, np.uint64(first[own])], evidence[token, np.uint64(inside[own])])
            )
        for own in range(len(inside)):
            held = evidence[token, np.uint64(inside[own])] - best + staying[own]
            scores[token, INSIDE, own] = held
            scores[token, BEGIN, own] = evidence[token, np.uint64(first[own])] - best - held
        scores[token, INSIDE, len(inside)] = NEVER
    return scores
