"""PART: a decision list, each rule of which is the largest leaf of a partial C4.5 tree.

Frank and Witten (1998), "Generating accurate rule sets without global optimization". As in C4.5,
a row that lacks a tested value goes down every branch, in proportion to the rows that have one.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.table import MISSING, Table

NEGLIGIBLE = 1e-6  # of a weight or a gain: what rounding leaves behind
GAIN_SLACK = 1e-3  # C4.5 counts a gain this close to the average as average
PRUNING_SLACK = 0.1  # and prefers a leaf that makes this many more errors than its subtree


@dataclass(frozen=True)
class TableRule:
    tests: tuple[tuple[int, int], ...]  # (column, value code)
    distribution: Array  # the weight of each class among the rows covered
    shares: tuple[float, ...] = ()  # for each test, how far a row that lacks the value passes it

    def coverage(self, codes: Array) -> Array:
        """How much of each row the rule covers, from 0 to 1."""
        covered = np.ones(len(codes))
        for (column, value), share in zip(self.tests, self.shares, strict=True):
            covered *= _passing(codes[:, column], value, share)
        return covered


def learn_rules(
    table: Table, min_leaf: int = 2, confidence: float = 0.25, max_rules: int | None = None
) -> list[TableRule]:
    """Rules in order of use. The last has no tests, and counts towards `max_rules`."""
    codes, repeats = np.unique(table.codes[table.codes[:, -1] != MISSING], axis=0, return_counts=True)
    codes, weights = np.asfortranarray(codes), repeats.astype(float)
    trees = _PartialTrees(table, codes, min_leaf, confidence)
    rules: list[TableRule] = []
    while True:
        rows = np.flatnonzero(weights > NEGLIGIBLE)
        rule = TableRule((), np.bincount(codes[rows, -1], weights[rows], len(table.values[-1])))
        if max_rules is None or len(rules) + 1 < max_rules:
            rule = trees.largest_leaf(rows, weights[rows], rule.distribution)
        rules.append(rule)
        if not rule.tests:
            return rules
        weights *= 1 - rule.coverage(codes)


def predict(rules: list[TableRule], table: Table) -> Array:
    """The class code of each row. What a rule covers of a row votes; the rest goes on to later rules."""
    codes = np.asfortranarray(table.codes)
    votes = np.zeros((len(codes), len(table.values[-1])))
    remaining = np.ones(len(codes))
    for rule in rules:
        covered = remaining * rule.coverage(codes)
        votes += np.outer(covered, rule.distribution / max(rule.distribution.sum(), NEGLIGIBLE))
        remaining -= covered
    return np.asarray(votes.argmax(axis=1))


class _PartialTrees:
    """Grows trees over weighted rows of one table.

    Each column has a run of slots, the first for its missing values, so that one `bincount`
    tallies the classes under every value of every column.
    """

    def __init__(self, table: Table, codes: Array, min_leaf: int, confidence: float) -> None:
        self.codes = codes
        self.min_leaf = min_leaf - NEGLIGIBLE
        self.confidence = confidence
        self.deviations = NormalDist().inv_cdf(1 - confidence)
        self.classes = len(table.values[-1])
        self.sizes = np.array([len(values) for values in table.values[:-1]], np.intp)
        self.slots = int((self.sizes + 1).sum())
        self.starts = np.cumsum(self.sizes + 1) - self.sizes - 1
        self.cells = np.ascontiguousarray(self.starts + codes[:, :-1] + 1 + codes[:, -1:] * self.slots)
        # A column that nearly names each row has a high gain by chance, and would lift the average.
        few_values = self.sizes < 0.3 * len(table.codes)
        self.averaged = few_values if few_values.any() else ~few_values

    def largest_leaf(self, rows: Array, weights: Array, distribution: Array) -> TableRule:
        """Expands branches, purest first, until one stays a subtree. No tests means that this is a leaf."""
        leaf = TableRule((), distribution)
        cells = self.cells.take(rows, axis=0).ravel()
        tally = np.bincount(cells, weights.repeat(len(self.sizes)), self.classes * self.slots)
        tally = tally.reshape(self.classes, self.slots)
        column = self._best_column(tally, distribution)
        if column is None:
            return leaf

        start = self.starts[column]
        known = tally[:, start + 1 : start + 1 + self.sizes[column]]
        shares = known.sum(axis=0) / known.sum()
        branches = known + tally[:, start, None] * shares
        sizes = branches.sum(axis=0)
        large = np.flatnonzero(sizes >= self.min_leaf)
        divisible = (sizes >= 2 * self.min_leaf) & (sizes - branches.max(axis=0) > NEGLIGIBLE)
        cell_values = self.codes[:, column].take(rows)
        largest, largest_size = leaf, 0.0
        for value in large[np.argsort(_information(branches[:, large]) / sizes[large], kind="stable")]:
            below = TableRule((), branches[:, value].copy())
            if divisible[value]:
                passing = weights * _passing(cell_values, value, shares[value])
                kept = np.flatnonzero(passing > 0)
                below = self.largest_leaf(rows[kept], passing[kept], below.distribution)
            if (size := below.distribution.sum()) > largest_size:
                tests = ((column, int(value)), *below.tests)
                largest = TableRule(tests, below.distribution, (float(shares[value]), *below.shares))
                largest_size = size
            if below.tests:
                return largest
        subtree_errors = sum(map(self._errors, branches.T[sizes > NEGLIGIBLE].tolist()))
        return leaf if self._errors(distribution.tolist()) <= subtree_errors + PRUNING_SLACK else largest

    def _best_column(self, tally: Array, distribution: Array) -> int | None:
        """The highest gain ratio among columns with two large branches and at least average gain."""
        total, sizes = distribution.sum(), tally.sum(axis=0)
        large = sizes >= self.min_leaf
        large[self.starts] = False
        usable = np.add.reduceat(large, self.starts) >= 2
        if not (averaged := usable & self.averaged).any():
            return None
        after = _information(tally)
        after[self.starts] = 0
        before = _information(distribution[:, None] - tally[:, self.starts])
        gains = (before - np.add.reduceat(after, self.starts)) / total
        split = np.log2(total) - np.add.reduceat(_x_log_x(sizes), self.starts) / total
        usable &= (gains > NEGLIGIBLE) & (gains >= gains[averaged].mean() - GAIN_SLACK)
        ratios = np.divide(gains, split, out=np.zeros(len(gains)), where=usable)
        return int(ratios.argmax()) if usable.any() else None

    def _errors(self, distribution: list[float]) -> float:
        """The errors expected of a leaf: the upper confidence limit of those it makes in training."""
        total = sum(distribution)
        return self._upper_limit(total - max(distribution), total)

    def _upper_limit(self, errors: float, total: float) -> float:
        if errors < 1:  # too few for the normal approximation: interpolate from the exact limit for none
            exact = total * (1 - math.pow(self.confidence, 1 / total))
            return exact + errors * (self._upper_limit(1, total) - exact)
        corrected, z = errors + 0.5, self.deviations
        if corrected >= total:
            return max(total, errors)
        spread = z * math.sqrt(corrected * (1 - corrected / total) + z * z / 4)
        return total * (corrected + z * z / 2 + spread) / (total + z * z)


def _passing(cell_values: Array, value: int, share: float) -> Array:
    return np.asarray((cell_values == value) + share * (cell_values == MISSING))


def _information(tally: Array) -> Array:
    """For each column of class weights, its entropy in bits times its total."""
    return np.asarray(_x_log_x(tally.sum(axis=0)) - _x_log_x(tally).sum(axis=0))


def _x_log_x(weights: Array) -> Array:
    return np.asarray(weights * np.log2(np.maximum(weights, 1e-300)))
