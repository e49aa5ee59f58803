"""Judges a decision list by training under it and tagging examples that were held out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from tagengine.core.compiled import Array
from tagengine.core.documents import Example
from tagengine.core.progress import silently
from tagengine.features.decision_list import DecisionList
from tagengine.features.labelled import Labelled
from tagengine.methods.feature_model import FeatureModel

MAX_CHARACTERS = 400_000
"""More examples than this say little more about which kinds of feature are useful."""


def sample(examples: Sequence[Example], seed: int) -> list[Example]:
    shuffled = [examples[index] for index in np.random.default_rng(seed).permutation(len(examples))]
    lengths = np.cumsum([len(example.text) for example in shuffled])
    return shuffled[: max(8, int(np.searchsorted(lengths, MAX_CHARACTERS, "right")))]


class Trial:
    def __init__(self, blank: FeatureModel[Any], data: Labelled, seed: int) -> None:
        self.blank, self.seed = blank, seed
        self.judged, self.rest = data.split(blank.task, seed)

    def train(
        self, decision_list: DecisionList, options: Mapping[str, Any] | None = None
    ) -> FeatureModel[Any]:
        kind, task = type(self.blank), self.blank.task
        task = replace(task, options={**task.options, **(options or {})})
        return kind(
            task, decision_list, kind(task, decision_list, {}).learn(self.rest, task, self.seed, silently)
        )

    def f1(self, model: FeatureModel[Any], *, soft: bool = False) -> Array:
        """For each label, and last for all. A soft score counts spans by confidence, and so varies less."""
        found = self.judged.judgeable(model.find(self.judged.tokens))
        counted, labels = found.confidence if soft else np.ones(len(found.first)), len(model.task.labels)
        hits = np.bincount(found.label, counted * self.judged.right(found), labels)
        spans = np.bincount(found.label, counted, labels) + np.bincount(self.judged.spans.label, None, labels)
        return np.asarray(2 * np.append(hits, hits.sum()) / np.maximum(np.append(spans, spans.sum()), 1e-9))

    def blind_to_lines(self) -> list[int]:
        """Templates about lines that never vary. They seem useful, by standing in for a bias."""
        extractor, tokens = self.blank.extractor, self.rest.tokens
        keys = extractor.keys(tokens)[:, tokens.contents != 0]
        return [
            index
            for index, own in zip(extractor.slots[:, 0], keys, strict=True)
            if extractor.templates[index].properties["object"] == "line" and (own == own[:1]).all()
        ]
