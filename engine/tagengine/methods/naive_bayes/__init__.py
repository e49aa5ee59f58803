"""The tagger of Kamolvilassatian's thesis (2002), chapter 3.

One binary classifier for each opening and closing tag judges every insertion point. The best three tags
of each point are then matched into fillers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Annotated

import numpy as np
from msgspec import Meta

from tagengine.core.compiled import Array, kernel, padded
from tagengine.core.explanation import Evidence
from tagengine.core.progress import Progress
from tagengine.core.task import Record, Task
from tagengine.features.decision_list import TOKEN_AND_DISTANCE
from tagengine.features.discretisation import cut_points
from tagengine.features.heuristics import HEURISTICS, log_probability_ratio
from tagengine.features.keys import Vocabulary
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.features.templates import thesis_features
from tagengine.features.tokens import Tokens
from tagengine.methods.feature_model import FeatureModel
from tagengine.methods.linear import summed
from tagengine.methods.naive_bayes.counts import Counts
from tagengine.methods.naive_bayes.matching import Matching, Picks

Probability = Annotated[float, Meta(gt=0, lt=1)]
MAX_WINDOW = 200
_BLOCK = 20_000


class NaiveBayesOptions(Record, frozen=True):
    """A setting left at None is fitted to the training data, or takes its published value."""

    published: bool = False
    threshold: Annotated[float, Meta(gt=0, le=1e300)] | None = None
    window: Annotated[int, Meta(ge=1, le=MAX_WINDOW)] | None = None
    length_allowance: Annotated[float, Meta(ge=0, le=1000)] | None = None
    sample_size: Annotated[float, Meta(gt=0, le=1e9)] = 1.0
    prior_with_tag: Probability = 0.00002
    prior_without_tag: Probability = 0.00008
    heuristic: str | None = None
    top: Annotated[int, Meta(ge=1, le=1000)] = 7
    filtered: bool = False

    def __post_init__(self) -> None:
        if self.heuristic not in (None, "none", *HEURISTICS):
            raise ValueError(f"heuristic is one of none, {', '.join(HEURISTICS)}")


PUBLISHED = Matching(log_threshold=0.0, window=3, length_allowance=5.0)
_POWERS_OF_TEN = (0, -1, 1, -2, 2, -3, -4, 4, -6, 6, -8, 8, -12, 12, -16, 16, -24, 24, -32, 32, -48, 48)
_GRIDS: dict[str, Sequence[float]] = {
    "log_threshold": [power * math.log(10) for power in _POWERS_OF_TEN],
    "window": (3, 5, 8, 12, 20, 32, 50),
    "length_allowance": (5, 2, 10, 20, 50),
}


class NaiveBayes(FeatureModel[NaiveBayesOptions]):
    method = "naive-bayes"
    options_type = NaiveBayesOptions
    default_features = thesis_features()
    selected_by = "search"
    slot_cost = 0.002
    fallback_list = TOKEN_AND_DISTANCE
    searched_options = MappingProxyType(
        {"heuristic": ("none", "odds-ratio"), "sample_size": (1, 100, 10_000)}
    )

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

    def _table(self, statistic: Callable[[Array, Array, Array], Array]) -> Array:
        """A statistic of the m-estimates, by feature row and padded tag."""
        options, counts = self.options, self.counts
        table = np.zeros((len(counts.keys) + 1, padded(len(self.task.tags))), np.float32)
        for rows in range(0, len(counts.keys), _BLOCK):
            block = counts.likelihoods(
                slice(rows, rows + _BLOCK),
                options.sample_size,
                options.prior_with_tag,
                options.prior_without_tag,
            )
            table[1 + rows : 1 + rows + _BLOCK, : len(self.task.tags)] = statistic(*block, counts.priors)
        return table

    @property
    def _first_added(self) -> int:
        """The first of the labels that updates have added, or else the number of labels."""
        added = int(self.array("added", np.int64, 1)[0]) if "added" in self.arrays else 0
        return len(self.task.labels) - max(added, 0)

    @cached_property
    def weights(self) -> Array:
        """log P(feature | tag) / P(feature | no tag), scaled by the decision list."""
        tags = len(self.task.tags)
        groups, scales = self.decision_list.weights(
            self.extractor.templates, self.counts.keys, self.task.tags
        )
        weights = self._table(log_probability_ratio)
        weights[1:, :tags] *= scales[groups]
        # To an added label, a feature met only before it was added is unseen, and says nothing.
        first = self._first_added
        weights[1:, 2 * first : tags] *= np.repeat(self.counts.seen[:, first:] > 0, 2, axis=1)
        if self.options.filtered:
            ratios = self._table(HEURISTICS["odds-ratio"])
            weights *= ratios > cut_points(ratios[1:, :tags].ravel()).max(initial=-np.inf)
        return weights

    @cached_property
    def merits(self) -> Array:
        """What the heuristic makes of each feature for each tag. One that has no weight cannot be picked."""
        return np.where(self.weights != 0, self._table(HEURISTICS[str(self.options.heuristic)]), -np.inf)

    @property
    def _picks_the_best(self) -> bool:
        return self.options.heuristic in HEURISTICS and not self.options.filtered

    def log_ratios(self, tokens: Tokens) -> Array:
        """The log of the confidence ratio, by insertion point and tag. Unseen features say nothing."""
        rows, tags = self.extractor.rows(tokens, self.vocabulary)[:, tokens.points], len(self.task.tags)
        if self._picks_the_best:
            sums = _sum_the_best(
                self.weights, self.merits, np.ascontiguousarray(rows.T), tags, self.options.top
            )
        else:
            sums = summed(self.weights, rows)[:, :tags]
        return np.asarray(sums + self.counts.log_prior_odds)

    @property
    def tokens_learned(self) -> int:
        return int(self.counts.points.max(initial=0))

    def known_keys(self) -> Array:
        return self.vocabulary.keys

    def evidence(self, tokens: Tokens, keys: Array, first: int, last: int, label: int) -> Iterator[Evidence]:
        after = tokens.points[np.searchsorted(tokens.points, last + 1)]
        for point, tag in ((first, 2 * label), (after, 2 * label + 1)):
            rows = self.vocabulary.rows(keys[:, point])
            slots = (
                np.argsort(-self.merits[rows, tag], kind="stable")[: self.options.top]
                if self._picks_the_best
                else range(len(rows))
            )
            yield from (Evidence(point, slot, tag, self.weights[rows[slot], tag]) for slot in slots)

    def find(self, tokens: Tokens) -> TokenSpans:
        return Picks(tokens, self.log_ratios(tokens), self.counts).match(self.matching)

    def learn(self, data: Labelled, task: Task, seed: int, progress: Progress) -> Mapping[str, Array]:
        mostly_new = len(data.tokens.points) > self.counts.points.max(initial=-1)
        counts = self.counts.plus(data, self.extractor.keys(data.tokens))
        matching = self._fit_matching(data, task, seed) if mostly_new else self.matching
        arrays = {**counts.arrays(), "matching": np.array(matching, np.float64)}
        added = len(task.labels) - self._first_added if self.arrays else 0
        return arrays | ({"added": np.array([added])} if added else {})

    def _fit_matching(self, data: Labelled, task: Task, seed: int) -> Matching:
        """Settles one setting at a time, twice over, by F1 on examples held out from a trial run."""
        options = self.options
        log_threshold = options.threshold and math.log(options.threshold)
        values = zip(Matching._fields, (log_threshold, options.window, options.length_allowance), strict=True)
        given = {name: value for name, value in values if value is not None}
        if options.published or len(given) == len(PUBLISHED):
            return PUBLISHED._replace(**given)
        judged, rest = data.split(task, seed)
        counts = self.counts.plus(rest, self.extractor.keys(rest.tokens))
        trial = NaiveBayes(task, self.decision_list, counts.arrays())
        picks = Picks(judged.tokens, trial.log_ratios(judged.tokens), counts)
        best = PUBLISHED._replace(**{"window": 12, **given})
        for name in [name for name in _GRIDS if name not in given] * 2:
            candidates = [best._replace(**{name: value}) for value in _GRIDS[name]]
            scores = [judged.f1(picks.match(candidate)) for candidate in candidates]
            best = candidates[scores.index(max(scores))]
        return best


@kernel
def _sum_the_best(weights: Array, merits: Array, rows: Array, tags: int, top: int) -> Array:
    """For each point and tag, the weights of the `top` features with most merit; earlier slots win ties."""
    sums = np.zeros((len(rows), tags), np.float32)
    best, picked = np.empty(top + 1, np.float32), np.empty(top + 1, np.int32)
    for point in range(len(rows)):
        for tag in range(tags):
            best[:], picked[:] = -np.inf, 0
            for row in rows[point]:
                place = top
                while place and merits[row, tag] > best[place - 1]:
                    best[place], picked[place] = best[place - 1], picked[place - 1]
                    place -= 1
                best[place], picked[place] = merits[row, tag], row
            for place in range(top):
                sums[point, tag] += weights[picked[place], tag]
    return sums
