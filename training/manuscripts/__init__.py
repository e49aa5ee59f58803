"""What the stages of `manuscript` learn from.

The real examples are GROBID's, and PDFs that are labelled by their publishers' JATS. The drafts are
model-labelled: real front matter, prose and references, laid out as authors lay them out.
"""

from __future__ import annotations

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
    whole, lists, blocks = (
        drafts.papers(reference),
        list(drafts.mixed_lists(reference)),
        drafts.author_blocks(reference),
    )
    if task == "manuscript":
        papers = (*whole[::2], *lists[::3], *blocks, *pdfs * 3)
        return [*corpora.zones(reference), *(paper.zones for paper in papers)]
    if task == "header":
        drafted, printed = _parts("front", [*whole[1::2], *blocks]), _parts("front", pdfs)
        examples = [*corpora.headers(reference), *drafted, *map(corpora.run_on, drafted[::30]), *printed * 3]
    else:
        drafted, printed = _parts("references", [*whole[1::3], *lists]), _parts("references", pdfs)
        examples = [*corpora.lists(reference), *drafted, *map(corpora.run_on, drafted[::3]), *printed]
    return examples + [replace(part, layout=()) for part in printed]


def _parts(zone: str, papers: list[Paper]) -> list[Example]:
    return [part for paper in papers for part in paper.parts(zone)]
