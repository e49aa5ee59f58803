"""Data for Bayesian networks: drawn from a random one, or the paper's attributes over a corpus."""

import numpy as np

import tagengine
from tagengine.core.table import Table
from tagengine.features.decision_list import ALL
from tagengine.methods.bayes_net import export, structure
from tagengine.methods.bayes_net.network import Network


def random_parents(chance, nodes):
    order = chance.permutation(nodes).tolist()
    return tuple(
        tuple(other for other in order[: order.index(node)] if chance.random() < 0.5)[-3:]
        for node in range(nodes)
    )


def sampled(seed, nodes, rows):
    chance = np.random.default_rng(seed)
    sizes, codes = chance.integers(2, 5, nodes), np.zeros((nodes, rows), np.int32)
    order = [nodes - 1, *chance.permutation(nodes - 1)]
    for place, node in enumerate(order):
        above = [nodes - 1, *chance.choice(order[: max(place, 1)], 2)]
        table = chance.dirichlet(np.full(sizes[node], 0.6), sizes[above]).cumsum(axis=-1)
        codes[node] = (chance.random((rows, 1)) > table[tuple(codes[above])][:, :-1]).sum(axis=1)
    return Table([f"n{node}" for node in range(nodes)], [list("abcd"[:size]) for size in sizes], codes.T)


def paper_table(name, examples):
    options = {"dynamic": False, "parents": 1}
    model = tagengine.train(examples, f"{name}-paper", "bayes-net", features=ALL, options=options)
    return export.to_table(model, examples)


def columns(table):
    """A table as `structure.learn` takes it."""
    return np.ascontiguousarray(table.codes.T, np.int32), [len(values) for values in table.values]


def learned(table, *settings):
    codes, sizes = columns(table)
    return Network.counted(structure.learn(codes, sizes, *settings), codes, sizes)
