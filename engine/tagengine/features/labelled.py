"""Examples as arrays: their tokens, and their spans in tokens."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from tagengine.core import compounds
from tagengine.core.compiled import Array
from tagengine.core.documents import Example, flatten
from tagengine.core.errors import InputError
from tagengine.core.task import Task
from tagengine.features.tokens import Tokens


class TokenSpans(NamedTuple):
    """Spans in text order: first and last token, index of the label, and confidence."""

    first: Array
    last: Array
    label: Array
    confidence: Array

    def where(self, kept: Array) -> TokenSpans:
        return TokenSpans(*(column[kept] for column in self))

    def by_token(self, tokens: int, untagged: int) -> Array:
        """Each token's label."""
        labels = np.full(tokens, untagged)
        for first, last, label in zip(self.first, self.last, self.label, strict=True):
            labels[first : last + 1] = label
        return labels


def check_labels(example: Example, task: Task) -> None:
    for label in sorted({span.label for span in example.spans} - set(task.labels)):
        nearest = ", ".join(get_close_matches(label, task.labels, cutoff=0))
        raise InputError(f"task {task.name} has no label {label!r}; the nearest are {nearest}")


class Labelled:
    def __init__(self, examples: Sequence[Example], task: Task) -> None:
        self.examples = examples
        examples = examples or [Example("", [])]
        self.tokens = Tokens(
            [each.text for each in examples], task.tokenizer, [each.layout for each in examples]
        )
        index = {label: number for number, label in enumerate(task.labels)}
        self.covered = np.ones((len(examples), len(index)), bool)
        spans = array("q")  # a tuple for each would take several times the memory
        for number, (example, offset) in enumerate(
            zip(map(task.adapt, examples), self.tokens.offsets.tolist(), strict=False)
        ):
            check_labels(example, task)
            if any(not 0 <= span.start <= span.end <= len(example.text) for span in example.spans):
                raise InputError(f"example {example.id or number + 1} has a span outside its text")
            flat = compounds.joined(example.text, flatten(example.spans), task)
            for span in flat:
                spans.extend((offset + span.start, offset + span.end, index[span.label]))
            if example.labels is not None:
                self.covered[number] = [example.covers(label) for label in index]
        starts, ends, labels = np.array(spans, np.int64).reshape(-1, 3).T
        first, last = self.tokens.touching(starts, ends)
        # A token that spans share goes to the one that holds most of it.
        edges, owners = np.concatenate([first, last]), np.tile(np.arange(len(first)), 2)
        held = np.minimum(self.tokens.ends.take(edges, mode="clip"), ends[owners]) - np.maximum(
            self.tokens.starts.take(edges, mode="clip"), starts[owners]
        )
        winners, order = np.full(len(self.tokens) + 1, -1), np.argsort(held, kind="stable")
        winners[edges[order]] = owners[order]
        lost = (winners[edges] != owners).reshape(2, -1)
        first, last = first + lost[0], last - lost[1]
        self.spans = TokenSpans(first, last, labels, np.ones(len(first))).where(first <= last)

    def aware_of(self, label: int) -> Array:
        """Whether each example covers the label or has a span of it."""
        aware = self.covered[:, label].copy()
        aware[self.tokens.owners[self.spans.first[self.spans.label == label]]] = True
        return aware

    def judgeable(self, found: TokenSpans) -> TokenSpans:
        """The spans whose labels their examples cover."""
        return found.where(self.covered[self.tokens.owners[found.first], found.label])

    def right(self, found: TokenSpans) -> Array:
        wanted = np.full((len(self.tokens), 2), -1)
        wanted[self.spans.first] = np.column_stack([self.spans.last, self.spans.label])
        return np.asarray((wanted[found.first, 0] == found.last) & (wanted[found.first, 1] == found.label))

    def f1(self, found: TokenSpans) -> float:
        found, wanted = self.judgeable(found), self.judgeable(self.spans)
        return float(2 * self.right(found).sum() / max(len(wanted.first) + len(found.first), 1))

    def split(self, task: Task, seed: int, limit: int | None = None) -> tuple[Labelled, Labelled]:
        """A quarter to judge settings on, and the rest to learn from. A handful of examples serve as both.

        With a `limit`, they come from a sample of that many examples.
        """
        if len(self.examples) < 8:
            return self, self
        shuffled = [
            self.examples[index] for index in np.random.default_rng(seed).permutation(len(self.examples))
        ][:limit]
        judged = min(len(shuffled) // 4, 1000)
        return Labelled(shuffled[:judged], task), Labelled(shuffled[judged:], task)
