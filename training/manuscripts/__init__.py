"""What the stages of `manuscript` learn from.

The real examples are GROBID's, and PDFs that are labelled by their publishers' JATS. The drafts are
model-labelled: real front matter, prose and references, laid out as authors lay them out.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from training.finishing import finished
from training.manuscripts import aligned, corpora, drafts
from training.manuscripts.papers import Paper

import tagengine
from tagengine import Example, Model
from tagengine.features.decision_list import ALL

TASKS = ("manuscript", "header", "reference-list")
_EPOCHS = {"manuscript": 6, "header": 8, "reference-list": 6}


def train(task: str, reference: Path, pdfs: list[Paper] | None = None) -> Model[Any]:
    """From all of the `published` PDFs, unless some are given."""
    every = _examples(task, reference, published(reference) if pdfs is None else pdfs)
    return finished(tagengine.train(every, task, features=ALL, options={"epochs": _EPOCHS[task]}))


@cache
def published(reference: Path) -> list[Paper]:
    zones = train("manuscript", reference, [])
    return [
        aligned.paper(tagengine.read(path), article, zones)
        for path, article in aligned.files(reference).items()
    ]


def _examples(task: str, reference: Path, pdfs: list[Paper]) -> list[Example]:
    written = drafts.papers(reference)
    if task == "manuscript":
        return [
            *corpora.zones(reference),
            *(paper.zones for paper in (*written[::2], *list(drafts.mixed_lists(reference))[::3], *pdfs * 3)),
        ]
    zone, real, share, repeats = (
        ("front", corpora.headers, 2, 3) if task == "header" else ("references", corpora.lists, 3, 1)
    )
    written = [*written[1::share], *(drafts.mixed_lists(reference) if zone == "references" else ())]
    printed = [part for paper in pdfs for part in paper.parts(zone)]
    drafted = [part for paper in written for part in paper.parts(zone)]
    return [
        *real(reference),
        *drafted,
        *map(corpora.run_on, drafted[:: 4 if zone == "references" else 30]),
        *printed * repeats,
        *(replace(part, layout=()) for part in printed),
    ]
