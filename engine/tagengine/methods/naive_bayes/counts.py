"""Everything that naive Bayes knows. Counts add up, so updating equals training on everything."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features.keys import Vocabulary, mix, templates_of
from tagengine.features.labelled import Labelled


@dataclass(frozen=True)
class Counts:
    """Tag `2 * label` opens a label and the next one closes it."""

    keys: Array
    seen: Array  # by feature and label: points with the feature, in examples that cover the label
    tagged: Array  # by feature and tag: points with both
    points: Array  # by label: points in examples that cover it
    spans: Array  # by label
    lengths: Array  # by label: the words in all of its spans
    filler_keys: Array  # a hash of label and words
    filler_counts: Array

    @classmethod
    def empty(cls) -> Counts:
        keys, table, row = np.empty(0, np.uint64), np.empty((0, 0), np.int32), np.empty(0, np.int64)
        return cls(keys, table, table, row, row, row, keys, row)

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> Counts:
        return cls(*(arrays[field.name] for field in fields(cls)))

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def check(self, labels: int, templates: int) -> None:
        size, fillers = len(self.keys), self.filler_keys.shape[:1]
        shapes = [(size,), (size, labels), (size, 2 * labels), *[(labels,)] * 3, fillers, fillers]
        for (name, array), blank, shape in zip(
            self.arrays().items(), self.empty().arrays().values(), shapes, strict=True
        ):
            if array.shape != shape or array.dtype != blank.dtype or (array < 0).any():
                raise ValueError(f"its array {name!r} does not fit its task")
        if (self.tagged > np.repeat(self.seen, 2, axis=1)).any() or (self.spans > self.points).any():
            raise ValueError("its counts do not add up")
        if not np.isin(templates_of(self.keys), range(templates)).all():
            raise ValueError("it has features that its task does not")

    def plus(self, data: Labelled, keys: Array) -> Counts:
        points, labels = data.tokens.points, data.covered.shape[1]
        keys = keys[:, points]
        vocabulary = Vocabulary(self.keys).extended(keys)
        rows = vocabulary.rows(keys)
        opens, closes = (
            np.searchsorted(points, data.spans.first),
            np.searchsorted(points, data.spans.last + 1),
        )
        opens, closes, label = (column[opens < closes] for column in (opens, closes, data.spans.label))
        covered = data.covered[data.tokens.owners[points]]
        covered[opens, label] = covered[closes, label] = True

        seen = np.zeros((len(vocabulary) + 1, labels), np.int32)
        tagged = np.zeros((len(vocabulary) + 1, 2 * labels), np.int32)
        _count_rows(rows, covered.astype(np.int32), seen)
        np.add.at(tagged, (rows[:, opens], 2 * label), 1)
        np.add.at(tagged, (rows[:, closes], 2 * label + 1), 1)
        hashes = _filler_keys(data.tokens.words[points], opens, closes, label)
        fillers = Vocabulary(self.filler_keys).extended(hashes)
        new = Counts(
            vocabulary.keys,
            seen[1:],
            tagged[1:],
            covered.sum(axis=0),
            np.bincount(label, minlength=labels),
            np.bincount(label, closes - opens, labels).astype(np.int64),
            fillers.keys,
            np.bincount(fillers.rows(hashes), minlength=len(fillers) + 1)[1:],
        )
        for name, old in self.arrays().items():
            if not name.endswith("keys"):
                getattr(new, name)[tuple(map(slice, old.shape))] += old
        return new

    def likelihoods(
        self, rows: slice, sample_size: float, with_tag: float, without_tag: float
    ) -> tuple[Array, Array]:
        """m-estimates of P(feature | tag) and P(feature | no tag), given the prior estimate of each."""
        tagged, tags = self.tagged[rows], np.repeat(self.spans, 2)
        untagged, others = np.repeat(self.seen[rows], 2, axis=1) - tagged, np.repeat(self.points, 2) - tags
        return (
            (tagged + with_tag * sample_size) / (tags + sample_size),
            (untagged + without_tag * sample_size) / (others + sample_size),
        )

    @cached_property
    def priors(self) -> Array:
        return np.repeat(self.spans / np.maximum(self.points, 1), 2)

    @cached_property
    def log_prior_odds(self) -> Array:
        with np.errstate(divide="ignore"):
            return np.repeat(np.log(self.spans / np.maximum(self.points - self.spans, 1)), 2).astype(
                np.float32
            )

    @cached_property
    def fillers(self) -> tuple[Array, Array]:
        """The table that gives a filler's row, and each row's count."""
        return Vocabulary(self.filler_keys).table, np.append(0, self.filler_counts)


@kernel
def _count_rows(rows: Array, amounts: Array, counts: Array) -> None:
    for slot in range(len(rows)):
        for point in range(rows.shape[1]):
            for column in range(amounts.shape[1]):
                counts[rows[slot, point], column] += amounts[point, column]


@kernel
def filler_key(words: Array, label: int) -> np.uint64:
    key = mix(np.uint64(0), np.uint64(label))
    for word in words:
        key = mix(key, word)
    return key


@kernel
def _filler_keys(words: Array, opens: Array, closes: Array, labels: Array) -> Array:
    keys = np.empty(len(opens), np.uint64)
    for span in range(len(opens)):
        keys[span] = filler_key(words[opens[span] : closes[span]], labels[span])
    return keys
