"""Listing, searching and comparing 100,000 corrections."""

from __future__ import annotations

import tempfile
import tracemalloc
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.pages import corpus, fastest, table
from tagstream.embedded.store import SqliteStore
from tagstream.learning import agreement, browsing
from tagstream.learning.browsing import Filter
from tagstream.learning.corrections import Correction, Corrections

CORRECTIONS, AUTHORS, PAGE = 100_000, 20, 50
SINCE = 1_700_000_000_000


def fill(corrections: Corrections) -> None:
    """Every tenth is a second author's correction of the text before, less one field."""
    real = corpus("citations", "train")

    def made(n: int) -> Correction:
        number = n - (again := n % 10 == 9)
        example = real[number % len(real)]
        spans = tuple((span.start, span.end, span.label) for span in example.spans[again:])
        text, author = f"{example.text} {number}", f"author-{n % AUTHORS}"
        return Correction("citations", str(number), text, spans, None, author, SINCE + 60_000 * n)

    for start in range(0, CORRECTIONS, 5000):
        corrections.append({each.revision: each for each in map(made, range(start, start + 5000))})


def measure() -> str:
    with tempfile.TemporaryDirectory() as scratch, closing(SqliteStore(Path(scratch))) as store:
        fill(corrections := Corrections(store))
        page = partial(browsing.page, corrections, limit=PAGE)
        jobs = {
            "The first page": partial(page, Filter(), None),
            "The last page": partial(page, Filter(), (SINCE + 60_000 * PAGE, 0)),
            "One author's current corrections": partial(
                page, Filter(author="author-3", state="current"), None
            ),
            "A search for two words": partial(page, Filter(search="journal 19"), None),
            "Counts and agreement": partial(agreement.reviewers, corrections, None),
        }
        rows = []
        for (name, job), seconds in zip(jobs.items(), fastest(*jobs.values()), strict=True):
            tracemalloc.start()
            job()
            rows.append(
                [name, f"{1000 * seconds:.0f} ms", f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB"]
            )
            tracemalloc.stop()
    return table(["Request", "CPU time", "Added memory, at its peak"], rows)
