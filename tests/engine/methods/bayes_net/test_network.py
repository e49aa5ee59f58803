"""Inference, search and decoding, each against its definition."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from tests.networks import columns, random_parents, sampled

from tagengine.methods.bayes_net import structure
from tagengine.methods.bayes_net.network import Classifier, Network
from tagengine.methods.bayes_net.states import States


def conditional(rows, sizes, node, above, point, alpha, backoff):
    """P(node | above) at a point, counted afresh."""
    alike = rows[(rows[:, above] == point[above]).all(axis=1), node]
    prior, strength, last = 1 / sizes[node], alpha * sizes[node], len(sizes) - 1
    if backoff and last in above and len(above) > 1:
        prior, strength = conditional(rows, sizes, node, [last], point, alpha, 0), backoff
    return ((alike == point[node]).sum() + strength * prior) / (len(alike) + strength)


@pytest.mark.parametrize("backoff", [0, 3])
def test_posteriors_and_tables_equal_enumeration(backoff):
    classes_with_parents = 0
    for seed in range(20):
        codes, sizes = columns(sampled(seed, nodes=4, rows=40))
        parents = random_parents(np.random.default_rng(seed), 4)
        network, points = Network.counted(parents, codes, sizes), np.indices(sizes).reshape(4, -1)
        joint = np.ones(points.shape[1])
        for node, above in enumerate(map(list, parents)):
            factor = [conditional(codes.T, sizes, node, above, point, 0.3, backoff) for point in points.T]
            table = network.probabilities(node, 0.3, backoff)
            np.testing.assert_allclose(table[tuple(points[[*above, node]])], factor)
            joint *= factor
        joint = joint.reshape(-1, sizes[-1])
        posteriors = Classifier(network, 0.3, backoff).posteriors(points[:, :: sizes[-1]])
        np.testing.assert_allclose(posteriors, joint / joint.sum(axis=1, keepdims=True), atol=1e-12)
        classes_with_parents += bool(parents[-1])
    assert classes_with_parents >= 5


def test_a_table_is_no_larger_than_the_data():
    codes, sizes = columns(sampled(0, nodes=21, rows=100))
    network = Network.counted((*[()] * 20, tuple(range(20))), codes, sizes)
    assert network.tables[-1].shape[1] <= 100
    assert (Classifier(network, 0.01).posteriors(codes).argmax(axis=1) == codes[-1]).all()


def ancestors(parents, node):
    found, waiting = set(), list(parents[node])
    while waiting:
        if (other := waiting.pop()) not in found:
            found.add(other)
            waiting += parents[other]
    return found


@pytest.mark.parametrize("search", ["k2", "b"])
@pytest.mark.parametrize("bound", [0, 1, 2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_each_structure_has_its_shape(search, bound, seed):
    codes, sizes = columns(sampled(seed, nodes=8, rows=1500))
    naive, empty, markov = (
        structure.learn(codes, sizes, search, start, bound) for start in ("naive", "empty", "markov")
    )
    for parents in naive, empty, markov:
        assert not any(node in ancestors(parents, node) for node in range(8))
        if search == "k2":
            assert all(parent == 7 or parent < node for node in range(7) for parent in parents[node])
    assert max(map(len, naive + empty)) <= bound
    assert max(map(len, naive)) >= min(bound, 3)
    assert naive[7] == () and all((7 in above) == (bound > 0) for above in naive[:7])

    children = [node for node in range(7) if 7 in markov[node]]
    assert {*markov[7], *children, *(p for child in children for p in markov[child])} >= set(range(7))
    added = [(p, node) for node in range(8) for p in set(markov[node]) ^ set(empty[node])]
    assert all(7 in arrow and arrow[0] in markov[arrow[1]] for arrow in added)
    assert structure.learn(codes, sizes, search, "markov", bound, class_is_root=True)[7] == ()


def bayesian_score(codes, sizes, node, above, alpha=0.5):
    def evidence(members, prior):
        counts = Counter(map(tuple, codes[members].T.tolist())).values()
        return sum(math.lgamma(prior + count) - math.lgamma(prior) for count in counts)

    return evidence([*above, node], alpha) - evidence(list(above), alpha * sizes[node])


@pytest.mark.parametrize("seed", range(3))
def test_b_stops_only_when_no_arrow_raises_the_score(seed):
    codes, sizes = columns(sampled(seed, nodes=6, rows=300))
    parents = structure.learn(codes, sizes, "b", "empty", 5)
    for node, above in enumerate(parents):
        climb = [bayesian_score(codes, sizes, node, above[:count]) for count in range(len(above) + 1)]
        assert climb == sorted(climb)
        for other in set(range(6)) - {node, *above}:
            if node not in ancestors(parents, other):
                assert bayesian_score(codes, sizes, node, (*above, other)) <= climb[-1] + 1e-6


def runs_of(states, path):
    """A path's runs as first token, last token and label; or None if it enters a span in the middle."""
    runs, before = [], -1
    for token, state in enumerate(path, 1):
        now = states.class_of[state]
        if now == before and state == states.inside[now]:
            runs[-1] = (runs[-1][0], token, now)
        elif state == states.first[now]:
            runs.append((token, token, now))
        else:
            return None
        before = now
    return runs


@pytest.mark.parametrize("boundaries", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_decoding_equals_enumeration(boundaries, seed):
    chance, states, length = np.random.default_rng(seed), States(["a", "b"], boundaries), 1 + seed % 4
    evidence = chance.normal(0, 2, (length + 2, len(states))).astype(np.float32)
    steps = np.log(chance.dirichlet(np.ones(len(states)), len(states.inside) + 1))
    paths = []
    for path in product(range(len(states)), repeat=length):
        if runs := runs_of(states, path):
            before = [-1, *states.class_of[list(path[:-1])]]
            paths.append(
                (np.exp(evidence[range(1, length + 1), path].sum() + steps[before, path].sum()), runs)
            )
    best, total = max(paths)[1], sum(weight for weight, _ in paths)

    found = states.decode(evidence, steps, np.array([0, length + 2]))
    assert list(zip(*found[:3], strict=True)) == [(a, b, states.label_of[now]) for a, b, now in best]
    shares = [sum(weight for weight, runs in paths if run in runs) / total for run in best]
    np.testing.assert_allclose(found.confidence, shares, atol=1e-3)
