"""Whether one approach beats another by more than the folds' noise."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

LEVEL = 0.05


class Difference(NamedTuple):
    mean: float
    p: float

    @property
    def wins(self) -> bool:
        return self.mean > 0 and self.p < LEVEL

    @property
    def loses(self) -> bool:
        return self.mean < 0 and self.p < LEVEL


def paired_t_test(ours: Sequence[float], theirs: Sequence[float], test_to_train: float = 0.0) -> Difference:
    """Two-tailed, over scores on the same folds.

    Repeated cross-validation reuses its data, so the plain test finds any difference significant in the
    end. `test_to_train`, the ratio of the two sets' sizes, applies Nadeau and Bengio's correction for that.
    """
    from scipy.stats import sem, t  # here, since it is slow to import

    differences = np.array([a - b for a, b in zip(ours, theirs, strict=True)])
    count, mean = len(differences), float(differences.mean())
    error = sem(differences) * np.sqrt(1 + count * test_to_train)  # ttest_rel lacks the correction
    return Difference(mean, float(2 * t.sf(abs(mean) / error, count - 1) if error else mean == 0))


class Rank(NamedTuple):
    name: str
    wins: int
    losses: int


def ranking(*data_sets: Mapping[str, Sequence[float]], test_to_train: float = 0.0) -> list[Rank]:
    """Each approach's significant wins and losses against the others, summed over data sets; best first."""
    ranks = []
    for name in dict.fromkeys(name for scores in data_sets for name in scores):
        tests = [
            paired_t_test(scores[name], theirs, test_to_train)
            for scores in data_sets
            if name in scores
            for theirs in scores.values()
        ]
        ranks.append(Rank(name, sum(test.wins for test in tests), sum(test.loses for test in tests)))
    return sorted(ranks, key=lambda rank: rank.losses - rank.wins)
