"""Token accuracy of the paper's networks on a corpus, whose attributes are extracted once for all folds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

import tagengine
from tagengine import Example
from tagengine.core.compiled import Array
from tagengine.evaluation.cross_validation import Fold
from tagengine.features.decision_list import ALL
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.methods.bayes_net import structure
from tagengine.methods.bayes_net.network import Classifier, Network
from tagengine.methods.bayes_net.states import UNKNOWN

BOUNDS = range(1, 6)
DYNAMIC = {"dynamic": True, "boundaries": True, "evidence_weight": 0.5}

Learner = tuple[structure.Search, structure.Start]


class Algorithm(NamedTuple):
    search: structure.Search
    start: structure.Start
    parents: int


class Study:
    """`codes` has a row for each attribute and a last one for the class, and a column for each token.

    `with_class` adds the previous token's true class as the first attribute.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        task: str,
        options: Mapping[str, Any] | None = None,
        with_class: bool = False,
    ) -> None:
        model = tagengine.train(examples, task, features=ALL, options=options)
        data = Labelled(examples, model.task)
        self.task, self.tokens, self.options, self.states = task, data.tokens, model.options, model.states
        self.truth, classes = _labels(data.spans, len(data.tokens)), self.states.of(data)
        self.real = classes != UNKNOWN  # not the empty tokens at a text's edges
        start = len(self.states.inside)
        self.previous = np.roll(np.where(self.real, self.states.class_of[classes], start), 1)
        given = [self.previous] * with_class
        self.codes = np.vstack([*given, model.codes(data.tokens), classes]).astype(np.int32)
        self.sizes = (*[start + 1] * with_class, *model.network.sizes)

    def accuracies(self, folds: Iterable[Fold], *learners: Learner) -> dict[Algorithm, list[float]]:
        by_fold = defaultdict(list)
        for test in map(self._held_out, folds):
            codes = np.ascontiguousarray(self.codes[:, self.real & ~test])
            for search, start in learners:
                for bound, parents in zip(BOUNDS, self._structures(codes, search, start), strict=True):
                    guesses = self._guesses(_counted(parents, codes, self.sizes), test)
                    by_fold[Algorithm(search, start, bound)].append(self._accuracy(guesses, test))
        return dict(by_fold)

    def majority(self) -> float:
        return float(100 * np.bincount(1 + self.truth[self.real]).max() / self.real.sum())

    def rules(self) -> float:
        found = tagengine.train([], self.task, "rules").find(self.tokens)
        return self._accuracy(_labels(found, len(self.tokens)), np.ones_like(self.real))

    def _held_out(self, fold: Fold) -> Array:
        texts = {example.text for example in fold.test}
        return np.array([text in texts for text in self.tokens.texts])[self.tokens.owners]

    def _structures(
        self, codes: Array, search: structure.Search, start: structure.Start
    ) -> Iterator[structure.Parents]:
        def learn(bound: int) -> structure.Parents:
            return structure.learn(codes, self.sizes, search, start, bound, self.options.alpha)

        if search == "b" or start == "markov":
            return map(learn, BOUNDS)
        largest = learn(max(BOUNDS))  # K2 is greedy at each node, so a lower bound only stops it earlier
        return (tuple(above[:bound] for above in largest) for bound in BOUNDS)

    def _guesses(self, network: Network, test: Array) -> Array:
        """Each test token's label, or -1 for the wrapper."""
        options, codes, train = self.options, self.codes[:, test], self.real & ~test
        if not options.dynamic:
            return Classifier(network, options.alpha, options.backoff).posteriors(codes).argmax(axis=1) - 1
        likelihoods = Classifier(
            network, options.alpha, options.backoff, without=[len(codes) - 1]
        ).posteriors(codes)
        steps = np.full((len(self.states.inside) + 1, len(self.states)), options.alpha)
        np.add.at(steps, (self.previous[train], self.codes[-1, train]), 1)
        runs = self.states.decode(
            options.evidence_weight * np.log(likelihoods),
            np.log(steps / steps.sum(axis=1, keepdims=True)),
            np.flatnonzero(np.diff(self.tokens.owners[test], prepend=-1, append=-1)),
        )
        return _labels(runs, test.sum())

    def _accuracy(self, guesses: Array, test: Array) -> float:
        return float(100 * (guesses == self.truth[test])[self.real[test]].mean())


def _counted(parents: structure.Parents, codes: Array, sizes: tuple[int, ...]) -> Network:
    """`Network.counted` without its sorting, which attributes with so few values do not need."""
    tables = []
    for node, above in enumerate(parents):
        shape = [sizes[member] for member in (*above, node)]
        counts = np.bincount(np.ravel_multi_index(codes[[*above, node]], shape))
        seen = np.flatnonzero(counts)
        tables.append(np.array([*np.unravel_index(seen, shape), counts[seen]], np.int32))
    return Network(parents, sizes, tuple(tables))


def _labels(found: TokenSpans, tokens: int) -> Array:
    labels = np.full(tokens, -1)
    for first, last, label, _ in zip(*found, strict=True):
        labels[first : last + 1] = label
    return labels
