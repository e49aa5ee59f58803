"""The tagger of Kamolvilassatian's thesis (2002), chapter 3.

One binary classifier for each opening and closing tag judges every insertion point. The best three tags
of each point are then matched into fillers.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from itertools import product
from typing import Annotated

import numpy as np
from msgspec import Meta

from tagengine.compiled import Array, padded
from tagengine.features.keys import Vocabulary
from tagengine.features.templates import thesis_features
from tagengine.features.tokens import Tokens
from tagengine.labelled import Found, Labelled
from tagengine.methods.linear import summed
from tagengine.methods.naive_bayes.counts import Counts
from tagengine.methods.naive_bayes.matching import Matching, Picks
from tagengine.model import Model
from tagengine.progress import Progress
from tagengine.selection.decision_list import TOKEN_AND_DISTANCE
from tagengine.task import Record, Task

Probability = Annotated[float, Meta(gt=0, lt=1)]
MAX_WINDOW = 200


class NaiveBayesOptions(Record, frozen=True):
    """A setting left at None is fitted to the training data, or takes its published value."""

    published: bool = False
    threshold: Annotated[float, Meta(gt=0, le=1e300)] | None = None
    window: Annotated[int, Meta(ge=1, le=MAX_WINDOW)] | None = None
    length_allowance: Annotated[float, Meta(ge=0, le=1000)] | None = None
    sample_size: Annotated[float, Meta(gt=0, le=1e9)] = 1.0
    prior_with_tag: Probability = 0.00002
    prior_without_tag: Probability = 0.00008


PUBLISHED = Matching(log_threshold=0.0, window=3, length_allowance=5.0)
_POWERS_OF_TEN = (0, -1, 1, -2, 2, -3, -4, 4, -6, 6, -8, 8, -12, 12, -16, 16, -24, 24, -32, 32, -48, 48)


class NaiveBayes(Model[NaiveBayesOptions]):
    method = "naive-bayes"
    options_type = NaiveBayesOptions
    default_features = thesis_features()
    default_list = TOKEN_AND_DISTANCE

    def check(self) -> None:
        self.counts.check(len(self.task.labels), len(self.extractor.templates))
        if not 1 <= self.matching.window <= MAX_WINDOW:
            raise ValueError("its matching window is out of range")

    @cached_property
    def counts(self) -> Counts:
        return Counts.of(self.arrays) if self.arrays else Counts.empty()

    @cached_property
    def matching(self) -> Matching:
        return Matching(*self.array("matching", np.float64, 3))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.counts.keys)

    @cached_property
    def weights(self) -> Array:
        """log P(feature | tag) / P(feature | no tag) from m-estimates, scaled by the decision list."""
        options, tags = self.options, self.task.tags
        with_tag, without_tag = self.counts.likelihoods(
            options.sample_size, options.prior_with_tag, options.prior_without_tag
        )
        groups, scales = self.decision_list.weights(self.extractor.templates, self.counts.keys, tags)
        weights = np.zeros((len(groups) + 1, padded(len(tags))), np.float32)
        weights[1:, : len(tags)] = np.log(with_tag / without_tag) * scales[groups]
        return weights

    def log_ratios(self, tokens: Tokens) -> Array:
        """The log of the confidence ratio, by insertion point and tag. Unseen features say nothing."""
        rows = self.vocabulary.rows(self.extractor.keys(tokens))[:, tokens.points]
        return np.asarray(summed(self.weights, rows)[:, : len(self.task.tags)] + self.counts.log_prior_odds)

    def find(self, tokens: Tokens) -> Found:
        return Picks(tokens, self.log_ratios(tokens), self.counts).match(self.matching)

    def learn(self, data: Labelled, task: Task, seed: int, progress: Progress) -> Mapping[str, Array]:
        counts = self.counts.plus(data, self.extractor.keys(data.tokens))
        matching = self.matching if self.arrays else self._fit_matching(data, seed, progress)
        return {**counts.arrays(), "matching": np.array(matching, np.float64)}

    def _fit_matching(self, data: Labelled, seed: int, progress: Progress) -> Matching:
        options = self.options
        given = (options.threshold and np.log(options.threshold), options.window, options.length_allowance)
        grids = (np.log(10) * np.array(_POWERS_OF_TEN), (3, 5, 8, 12, 20, 32, 50), (5, 2, 10, 20, 50))
        choices = [
            [value] if value is not None else [published] if options.published else grid
            for value, published, grid in zip(given, PUBLISHED, grids, strict=True)
        ]
        candidates = [Matching(*values) for values in product(*choices)]
        if len(candidates) == 1:
            return candidates[0]
        judged, rest = data.split(self.task, seed)
        counts = Counts.empty().plus(rest, self.extractor.keys(rest.tokens))
        trial = NaiveBayes(self.task, self.decision_list, counts.arrays())
        picks = Picks(judged.tokens, trial.log_ratios(judged.tokens), counts)
        scores = [judged.f1(picks.match(each)) for each in progress(candidates, "Fitting the threshold")]
        return candidates[scores.index(max(scores))]
