"""One way to train a model: the thing that experiments compare and vary."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from tagengine.core.documents import Example
from tagengine.core.task import Task
from tagengine.features.decision_list import ALL, DecisionList
from tagengine.methods.blank import blank
from tagengine.methods.model import Model
from tagengine.selection.training import train


@dataclass(frozen=True)
class Approach:
    """The arguments of `tagengine.train`. With `features=None`, each fold learns a list of its own."""

    task: Task
    method: str | None = None
    features: DecisionList | None = ALL
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0

    def __call__(self, examples: Sequence[Example]) -> Model[Any]:
        return train(
            examples, self.task, self.method, features=self.features, options=self.options, seed=self.seed
        )

    def settled(self, examples: Sequence[Example]) -> Approach:
        """With the labels and templates spelt out. A wrong setting is found here, before any training."""
        task = blank(examples, self.task, self.method, self.options).task
        return replace(self, task=task, method=task.method)

    def at_window(self, window: int) -> Approach:
        """A settled approach whose templates look at `window` positions."""
        features = tuple(resized(self.task.features, window))
        return replace(self, task=msgspec.structs.replace(self.task, features=features))


def resized(features: Iterable[str], window: int) -> list[str]:
    """Ranges (`token@-2..2`) and counts (`token within 6`) span `window`; other templates stay."""
    lines = []
    for line in map(str.strip, features):
        if counted := re.fullmatch(r"(\w+) within \d+", line):
            lines += [f"{counted[1]} within {size}" for size in (*range(2, window, 2), window)]
        else:
            lines.append(re.sub(r"@\S+\.\.\S+$", f"@{-(window // 2)}..{(window - 1) // 2}", line))
    return list(dict.fromkeys(lines))
