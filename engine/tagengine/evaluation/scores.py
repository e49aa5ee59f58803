"""Exact-match precision, recall and F1, in percent: a span counts only if start, end and label all match."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagengine.core.documents import Example, Span


@dataclass(frozen=True)
class Score:
    hits: int
    wanted: int
    given: int

    @property
    def precision(self) -> float:
        return 100 * self.hits / max(self.given, 1)

    @property
    def recall(self) -> float:
        return 100 * self.hits / max(self.wanted, 1)

    @property
    def f1(self) -> float:
        return 200 * self.hits / max(self.given + self.wanted, 1)


@dataclass(frozen=True, eq=False)
class Scores:
    by_label: dict[str, Score]
    by_document: NDArray[np.int64]
    """A row of (hits, wanted, given) for each document: the unit to resample."""

    @property
    def overall(self) -> Score:
        """The micro average."""
        return Score(*self.by_document.sum(axis=0).tolist())

    @property
    def perfect(self) -> float:
        """The percentage of documents with no span missed and none wrong."""
        flawless = np.ptp(self.by_document, axis=1) == 0
        return 100 * int(flawless.sum()) / max(len(flawless), 1)


def score(examples: Iterable[Example], predictions: Iterable[Iterable[Span]]) -> Scores:
    """Compares each example with the spans predicted for it, on the labels that the example covers."""
    hits, wanted, given = Counter[str](), Counter[str](), Counter[str]()
    rows = []
    for example, predicted in zip(examples, predictions, strict=True):
        truth, guess = _covered(example.spans, example), _covered(predicted, example)
        outcome = truth & guess, truth, guess
        for counts, spans in zip((hits, wanted, given), outcome, strict=True):
            counts.update(label for _, _, label in spans)
        rows.append([len(spans) for spans in outcome])
    by_label = {label: Score(hits[label], wanted[label], given[label]) for label in sorted(wanted | given)}
    return Scores(by_label, np.array(rows, dtype=np.int64).reshape(-1, 3))


def _covered(spans: Iterable[Span], example: Example) -> set[tuple[int, int, str]]:
    return {(span.start, span.end, span.label) for span in spans if example.covers(span.label)}
