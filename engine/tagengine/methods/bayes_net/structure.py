"""Learns a network's arrows by hill climbing on the Bayesian score (the paper's 3.1 to 3.3).

Data is an array of nodes by rows, of value codes. The class is the last node.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Literal

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features.keys import mix

Parents = tuple[tuple[int, ...], ...]
Search = Literal["k2", "b"]
Start = Literal["naive", "empty", "markov"]

_TIE = 1e-6


def learn(
    codes: Array,
    sizes: Sequence[int],
    search: Search = "k2",
    start: Start = "naive",
    max_parents: int = 2,
    alpha: float = 0.5,
    class_is_root: bool = False,
) -> Parents:
    """From `naive`, one parent gives naive Bayes, two a TAN and more a BAN; from `empty`, a GBN.

    `markov` is a GBN with every node then brought into the class's Markov blanket. K2 takes the class first,
    and the others in their order.
    """
    last = len(sizes) - 1
    parents = [
        [last] if start == "naive" and max_parents and node != last else [] for node in range(last + 1)
    ]

    def gains(node: int) -> Array:
        """What each other node would add as a further parent."""
        allowed = [last, *range(node)] if search == "k2" else range(last + 1)
        if len(parents[node]) >= max_parents or (node == last and (search == "k2" or class_is_root)):
            allowed = []
        candidates = np.array([other for other in allowed if other not in (node, *parents[node])], np.int64)
        gains = np.zeros(last + 1)
        if len(candidates):
            gains[candidates] = _gains(
                codes, np.array(sizes), node, np.array(parents[node], np.int64), candidates, alpha
            )
        return gains

    # K2's order rules out cycles, so its climb at each node is the same as one climb over all arrows.
    table = np.array([gains(node) for node in range(last + 1)])
    order = np.roll(np.arange(last + 1), 1)  # ties go to the class, and then to the earlier node
    while (best := (open_gains := np.where(_ancestry(parents).T, 0, table)).max()) > _TIE:
        node, place = np.argwhere(open_gains[:, order] >= best - _TIE)[0]
        parents[node].append(int(order[place]))
        table[node] = gains(node)
    if start == "markov":
        _complete_blanket(parents)
    return tuple(map(tuple, parents))


def _ancestry(parents: Sequence[Sequence[int]]) -> Array:
    """`[a, b]` is whether b is a, or an ancestor of a."""
    reaches = np.eye(len(parents), dtype=bool)
    for node, above in enumerate(parents):
        reaches[node, list(above)] = True
    for via in range(len(parents)):
        reaches |= reaches[:, via, None] & reaches[via]
    return reaches


def has_cycle(parents: Parents) -> bool:
    try:
        TopologicalSorter(dict(enumerate(parents))).prepare()
    except CycleError:
        return True
    return False


def markov_blanket(parents: Sequence[Sequence[int]]) -> set[int]:
    """The class's parents, its children, and their parents."""
    last = len(parents) - 1
    return {
        member for node, above in enumerate(parents) if last in (node, *above) for member in (node, *above)
    } - {last}


def _complete_blanket(parents: list[list[int]]) -> None:
    last = len(parents) - 1
    for node in range(last):
        if node not in markov_blanket(parents):
            child, parent = (last, node) if _ancestry(parents)[last, node] else (node, last)
            parents[child].append(parent)


@kernel
def _gains(codes: Array, sizes: Array, node: int, parents: Array, candidates: Array, alpha: float) -> Array:
    """Only combinations that occur are counted, so the cost does not grow with the number of parents."""
    rows = codes.shape[1]
    given, joint, spare = np.zeros(rows, np.int32), np.empty(rows, np.int32), np.empty(rows, np.int32)
    count = 1
    for parent in parents:
        count = len(_refine(given, count, codes[parent], sizes[parent], given))
    joint_counts = _refine(given, count, codes[node], sizes[node], joint)
    given_counts = _refine(given, count, np.zeros(rows, np.int32), 1, spare)
    current = _evidence(joint_counts, alpha) - _evidence(given_counts, alpha * sizes[node])
    gains = np.empty(len(candidates))
    for index, other in enumerate(candidates):
        with_value = _evidence(_refine(joint, len(joint_counts), codes[other], sizes[other], spare), alpha)
        without = _evidence(_refine(given, count, codes[other], sizes[other], spare), alpha * sizes[node])
        gains[index] = with_value - without - current
    return gains


@kernel
def _evidence(counts: Array, prior: float) -> float:
    evidence = -len(counts) * math.lgamma(prior)
    for count in counts:
        evidence += math.lgamma(prior + count)
    return evidence


@kernel
def _refine(groups: Array, group_count: int, values: Array, size: int, refined: Array) -> Array:
    """Splits groups of rows by a column's values. Numbers the new groups, and returns their sizes."""
    capacity = 2
    while capacity < min(group_count * size, 2 * len(groups)):
        capacity *= 2
    direct = group_count * size <= capacity
    pairs, numbers = np.full(capacity, -1), np.empty(capacity, np.int32)
    counts, found = np.zeros(capacity, np.int64), 0
    for row in range(len(groups)):
        pair = np.int64(groups[row]) * size + values[row]
        at = pair if direct else np.int64(mix(np.uint64(0), np.uint64(pair)) >> np.uint64(1)) & capacity - 1
        while pairs[at] != pair:
            if pairs[at] < 0:
                pairs[at], numbers[at] = pair, found
                found += 1
            else:
                at = at + 1 & capacity - 1
        refined[row] = numbers[at]
        counts[numbers[at]] += 1
    return counts[:found]
