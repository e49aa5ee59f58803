"""The task's patterns and lexicons alone: the cold start before any labels exist."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.explanation import Reason
from tagengine.core.progress import Progress
from tagengine.core.task import Record, Task
from tagengine.features.extraction import matcher
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.features.matchers import Matcher
from tagengine.features.tokens import Tokens
from tagengine.methods.feature_model import FeatureModel
from tagengine.methods.overlaps import without_overlaps


class Rules(FeatureModel[Record]):
    """Where matches overlap, the more confident rule wins, and then the longer match."""

    method = "rules"
    options_type = Record

    @cached_property
    def rules(self) -> dict[str, tuple[Matcher, int, float]]:
        return {
            name: (matcher(self.task, name), self.task.labels.index(cue.label), cue.confidence)
            for name, cue in sorted(self.task.cues.items())
            if cue.label
        }

    def check(self) -> None:
        self.warm()

    def learn(self, data: Labelled, task: Task, seed: int, progress: Progress) -> Mapping[str, Array]:
        return {}

    def reasons(self, tokens: Tokens, limit: int) -> Iterator[list[Reason]]:
        made = {
            (first, last, label): Reason(
                name, "a match", "", confidence, f"{name} -> {self.task.labels[label]}"
            )
            for name, (rule, label, confidence) in sorted(self.rules.items(), key=lambda item: item[1][2])
            for first, last, _ in zip(*rule.find(tokens), strict=True)
        }
        return ([made[span]] for span in zip(*self.find(tokens)[:3], strict=True))

    def find(self, tokens: Tokens) -> TokenSpans:
        none = np.empty(0, np.int64)
        matches = [TokenSpans(none, none, none, np.empty(0))]
        for rule, label, confidence in self.rules.values():
            first, last, _ = rule.find(tokens)
            matches.append(
                TokenSpans(first, last, np.full(len(first), label), np.full(len(first), confidence))
            )
        found = TokenSpans(*map(np.concatenate, zip(*matches, strict=True)))
        return without_overlaps(found, np.lexsort((found.first - found.last, -found.confidence)))
