"""Learning a network's structure, against Weka on the same table."""

from __future__ import annotations

from functools import partial

from tests import weka
from tests.networks import columns, paper_table

from benchmarks.pages import corpus, fastest, one_core, table
from tagengine.methods.bayes_net import structure

SETTINGS = [(search, "naive", parents) for search in ("k2", "b") for parents in (2, 5)]
ROUNDS = 3


def measure() -> str:
    rows = []
    for name, split in (("affiliations", "train"), ("citations", "dev")):
        data = paper_table(name, corpus(name, split))
        jobs = [weka.network_options(*setting) for setting in SETTINGS]
        with one_core():
            theirs = [run["seconds"] for run in weka.networks(data, data.take(slice(1)), jobs, ROUNDS)]
            ours = fastest(*(partial(structure.learn, *columns(data), *s) for s in SETTINGS), rounds=ROUNDS)
        size = f"{name} {split}, {len(data.codes):,} × {len(data.names)}"
        for (search, _, parents), own, peer in zip(SETTINGS, ours, theirs, strict=True):
            times = f"{1000 * own:,.0f} ms", f"{1000 * peer:,.0f} ms", f"{peer / own:.1f}×"
            rows.append([size, search.upper(), parents, *times])
    return table(["Tokens × nodes", "Search", "Parents", "tagstream", "Weka", "Speed against Weka"], rows)
