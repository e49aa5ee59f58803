"""How well `confidence` and the doubtful flag find the references that are wrong."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from training.citations import publishers

import tagengine
from benchmarks.bundled import miscalibration
from benchmarks.pages import corpus, reference, table
from tagengine import Example, Span
from tagengine.domains.scholarly.formats.jats import DOUBTFUL_BELOW

_SAME = {"booktitle": "title", "institution": "publisher"}


def _fields(text: str, spans: Sequence[Span]) -> list[tuple[str, str]]:
    """Labellers differ on punctuation, and on what a book's own title or its publisher is called."""
    return [(_SAME.get(s.label, s.label), re.sub(r"\W", "", text[s.start : s.end])) for s in spans]


def _bounds(spans: Sequence[Span]) -> list[tuple[int, int, str]]:
    return [(span.start, span.end, span.label) for span in spans]


def judged(examples: Sequence[Example]) -> np.ndarray:
    """Each reference's confidence, whether it is right, and whether it is exactly as labelled."""
    results = tagengine.load("citations").results([example.text for example in examples])
    return np.array(
        [
            (
                result.confidence,
                _fields(each.text, each.spans) == _fields(each.text, result.spans),
                _bounds(each.spans) == _bounds(result.spans),
            )
            for each, result in zip(examples, results, strict=True)
        ]
    ).T


def held_out() -> list[Example]:
    articles = (
        each for publisher, each in publishers.articles(reference()) if publisher in publishers.HELD_OUT
    )
    citations = (citation for article in articles for citation in article.iter("mixed-citation"))
    return list(filter(None, map(publishers.complete, citations)))


def measure() -> str:
    rows = []
    for name, examples in ("Held-out publishers", held_out()), ("GROBID dev", corpus("citations", "dev")):
        confidence, right, exact = judged(examples)
        flagged = confidence < DOUBTFUL_BELOW
        shares = right.mean(), flagged.mean(), 1 - right[flagged].mean(), right[~flagged].mean()
        error = f"{miscalibration(confidence, exact):.3f}"
        rows.append([name, f"{len(examples):,}", *(f"{share:.1%}" for share in shares), error])
    header = ["References", "Count", "Right", "Flagged", "Flagged and wrong", "Unflagged and right"]
    return table([*header, "Calibration error"], rows)
