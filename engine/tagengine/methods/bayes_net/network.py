"""A discrete Bayesian network as counts, and the classifier that those counts give."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tagengine.core.compiled import Array, kernel, padded
from tagengine.features.keys import Vocabulary, look_up, mix
from tagengine.methods.bayes_net.structure import Parents, has_cycle


@dataclass(frozen=True)
class Network:
    """The class is the last node.

    A node's table has a column for each combination that occurred: its parents' values, its own value, and
    last a count. So a table is never larger than the data, however many parents there are.
    """

    parents: Parents
    sizes: tuple[int, ...]
    tables: tuple[Array, ...]

    @classmethod
    def counted(cls, parents: Parents, codes: Array, sizes: Sequence[int]) -> Network:
        """`codes` is nodes by rows."""
        tables = tuple(np.empty((len(above) + 2, 0), np.int32) for above in parents)
        return cls(parents, tuple(sizes), tables).plus(codes, sizes)

    def plus(self, codes: Array, sizes: Sequence[int], times: Array | int = 1) -> Network:
        """With each row of data counted so many `times`."""
        counts = np.broadcast_to(times, codes.shape[1]).astype(np.int32)
        tables = (
            _merged(np.hstack([table, np.vstack([codes[[*above, node]], counts])]))
            for node, (above, table) in enumerate(zip(self.parents, self.tables, strict=True))
        )
        return Network(self.parents, tuple(sizes), tuple(tables))

    def only(self, nodes: Sequence[int]) -> Network:
        """The network of some nodes, as if the others had never been observed."""
        places = [[at for at, parent in enumerate(self.parents[node]) if parent in nodes] for node in nodes]
        return Network(
            tuple(tuple(nodes.index(p) for p in self.parents[node] if p in nodes) for node in nodes),
            tuple(self.sizes[node] for node in nodes),
            tuple(_merged(self.tables[node][[*at, -2, -1]]) for node, at in zip(nodes, places, strict=True)),
        )

    def check(self) -> None:
        for node, (above, table) in enumerate(zip(self.parents, self.tables, strict=True)):
            family = [*above, node]
            if len(set(family)) < len(family) or not set(family) <= set(range(len(self.sizes))):
                raise ValueError("its network has an impossible arrow")
            limits = np.array([*(self.sizes[member] for member in family), 2**31])[:, None]
            if len(table) != len(limits) or (table < 0).any() or (table >= limits).any():
                raise ValueError("its network's tables do not fit its nodes")
        if has_cycle(self.parents):
            raise ValueError("its network has a cycle")

    def prior(self, node: int, alpha: float, backoff: float) -> tuple[Array, float]:
        """What a node's distributions are pulled towards, by value and class, and by how many examples.

        That is `alpha` for each value; or, with `backoff`, the node's distribution given the class alone.
        """
        size, last = self.sizes[node], len(self.sizes) - 1
        if not (backoff and len(self.parents[node]) > 1 and last in self.parents[node]):
            return np.broadcast_to(1 / size, (size, self.sizes[last])), alpha * size
        table = self.tables[node]
        counts = np.full((size, self.sizes[last]), alpha)
        np.add.at(counts, (table[-2], table[self.parents[node].index(last)]), table[-1])
        return counts / counts.sum(axis=0), backoff

    def probabilities(self, node: int, alpha: float, backoff: float = 0) -> Array:
        """The full table, with an axis for each parent and a last one for the node."""
        above, last = self.parents[node], len(self.sizes) - 1
        prior, strength = self.prior(node, alpha, backoff)
        counts = np.zeros([self.sizes[member] for member in (*above, node)])
        counts[tuple(self.tables[node][:-1])] = self.tables[node][-1]
        shape = [*(self.sizes[last] if parent == last else 1 for parent in above), -1]
        counts += strength * (prior.T if last in above else prior[:, 0]).reshape(shape)
        return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def _merged(table: Array) -> Array:
    """Equal combinations as one, in sorted order."""
    table = table[:, np.lexsort(table[-2::-1])]
    starts = np.flatnonzero(np.diff(table[:-1], prepend=-1).any(axis=0))
    return np.vstack([table[:-1, starts], np.add.reduceat(table[-1], starts)]).astype(np.int32)


class Classifier:
    """log P(attributes, class), up to a constant for each row of data, as a sum of looked-up weights.

    A smoothed probability is prior × (1 + count / (strength × prior)) × strength / (total + strength).
    Each factor is a term that reads a few attributes, and is 1 for a combination never seen.
    """

    def __init__(
        self,
        network: Network,
        alpha: float,
        backoff: float = 0,
        dtype: type = np.float64,
        without: Collection[int] = (),
    ) -> None:
        self.classes, self.network = network.sizes[-1], network
        last = len(network.sizes) - 1
        self.nodes = [
            node
            for node, above in enumerate(network.parents)
            if last in (node, *above) and node not in without
        ]
        terms = [(node, *term) for node in self.nodes for term in self._terms(node, alpha, backoff)]
        self.owners = np.array([node for node, *_ in terms], np.int64)
        self.reads = np.full((len(terms), max((len(reads) for _, reads, *_ in terms), default=0)), -1)
        keys = [np.empty(0, np.uint64)]
        for term, (_, reads, codes, _, _) in enumerate(terms):
            self.reads[term, : len(reads)] = reads
            keys.append(_hashes(np.ascontiguousarray(codes, np.int32), np.arange(len(reads)), term))
        self.vocabulary = Vocabulary(np.empty(0)).extended(np.concatenate(keys))
        self.weights: Array = np.zeros((len(self.vocabulary) + 1, padded(self.classes)), dtype)
        for hashes, (*_, classes, values) in zip(keys[1:], terms, strict=True):
            self.weights[self.vocabulary.rows(hashes), classes] = values

    def _terms(
        self, node: int, alpha: float, backoff: float
    ) -> Iterator[tuple[list[int], Array, Array, Array]]:
        """The attributes that each term reads; and its entries' values of them, classes and weights."""
        network, last = self.network, len(self.network.sizes) - 1
        family, table = [*network.parents[node], node], network.tables[node]
        prior, strength = network.prior(node, alpha, backoff)
        at = family.index(last)
        others = [place for place in range(len(family)) if place != at]
        seen = np.log1p(table[-1] / (strength * prior[table[-2], table[at]]))
        yield [family[place] for place in others], table[others], table[at], seen
        if node != last:
            totals = _merged(np.delete(table, -2, axis=0))
            yield (
                [family[place] for place in others[:-1]],
                totals[others[:-1]],
                totals[at],
                -np.log1p(totals[-1] / strength),
            )
        if any(prior.strides):
            values, classes = np.indices(prior.shape).reshape(2, -1)
            yield [node], values[None], classes, np.log(prior).ravel()

    def rows(self, codes: Array) -> Array:
        """Terms by rows of data: where the weights are. A code of -1 is a value never seen."""
        return _rows(codes, self.reads, self.vocabulary.table)

    def posteriors(self, codes: Array) -> Array:
        scores = np.zeros((codes.shape[1], self.classes))
        for rows in self.rows(np.ascontiguousarray(codes, np.int32)):
            scores += self.weights[rows, : self.classes]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@kernel
def _rows(codes: Array, reads: Array, vocabulary: Array) -> Array:
    rows = np.empty((len(reads), codes.shape[1]), np.int32)
    for term in range(len(reads)):
        look_up(vocabulary, np.uint64(0), _hashes(codes, reads[term], term), rows[term])
    return rows


@kernel
def _hashes(codes: Array, reads: Array, term: int) -> Array:
    hashes = np.full(codes.shape[1], mix(np.uint64(0), np.uint64(term)))
    for node in reads:
        if node >= 0:
            for row in range(len(hashes)):
                hashes[row] = mix(hashes[row], np.uint64(codes[node, row] + 1))
    return hashes
