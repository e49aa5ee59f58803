"""Makes a candidate and gathers the evidence on it. Pure functions, run in a process of their own."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

import tagengine
from tagengine import DecisionList, Example, Model, Task
from tagengine.pipeline.steps import as_learned
from tagstream.learning.contrast import Contrast, Tally, contrast
from tagstream.learning.gate import Comparison, compare, tally

HANDFUL = 20
"""Fewer new corrections than this are not cross-fitted."""

ENOUGH_TO_REPLACE_RULES = 10
MAX_JUDGED = 500

load = lru_cache(maxsize=4)(tagengine.from_bytes)


@dataclass(frozen=True)
class TrainingExample:
    """A correction, and the labels in it that a convention approved since then has made unreliable."""

    example: Example
    outdated: frozenset[str] = frozenset()


@dataclass(frozen=True)
class TrainingSet:
    task: Task
    base: bytes
    examples: Sequence[TrainingExample]
    redefines_input: bool = True


@dataclass(frozen=True)
class Trial:
    """What a candidate is judged on."""

    incumbent: bytes | TrainingSet
    """The live model, or what it would be after the changes that are not being judged."""
    new: Sequence[Example]
    guard: Sequence[Example]
    traffic: Sequence[str]
    exempt: Collection[str]
    against_base: bool


@dataclass(frozen=True)
class Candidate:
    version: str
    content: bytes
    comparisons: tuple[Comparison, ...] = ()
    traffic: Tally | None = None
    """What it makes of the spans in recent documents that the incumbent is sure of."""


def contrasts(live: bytes, examples: Sequence[Example]) -> list[Contrast]:
    model = load(live)
    found, single = model.predict([example.document for example in examples]), model.task.single
    return [contrast(spans, example, single) for spans, example in zip(found, examples, strict=True)]


def tokens_learned(model: bytes) -> int:
    return load(model).tokens_learned


def make(training_set: TrainingSet, trial: Trial | None = None) -> Candidate:
    model = _made(training_set)
    if not trial:
        return Candidate(model.version, model.to_bytes())
    incumbent = load(trial.incumbent) if isinstance(trial.incumbent, bytes) else _made(trial.incumbent)
    tagged = zip(trial.traffic, incumbent.predict(trial.traffic), model.predict(trial.traffic), strict=True)
    changes = Tally.of(
        contrast(old, Example(text, new), model.task.single).besides(trial.exempt)
        for text, old, new in tagged
    )
    comparisons = tuple(_comparisons(training_set, trial, model, incumbent))
    return Candidate(model.version, model.to_bytes(), comparisons, changes)


def without(example: Example, labels: Collection[str], task: Task) -> Example:
    """The example with some labels unknown, rather than present or absent."""
    if not labels:
        return example
    covered = frozenset(label for label in task.labels if example.covers(label) and label not in labels)
    return replace(example, spans=[s for s in example.spans if s.label not in labels], labels=covered)


def _made(training_set: TrainingSet) -> Model[Any]:
    """A function of the base, the task and the corrections alone."""
    base, task = load(training_set.base), training_set.task
    if base.method == "rules":  # a pin may have brought back the rules of an earlier definition
        base = tagengine.train([], task, "rules")
    examples = [
        as_learned(without(each.example, each.outdated, task), task)
        for each in training_set.examples
        if not each.example.links
    ]
    model = _fit(base, task, examples)
    if training_set.redefines_input:
        followed = {key: getattr(task, key) for key in ("html", "values", "stages", "items", "review")}
        reading = msgspec.structs.replace(model.task, **followed, split=task.split or model.task.split)
        model = type(model)(reading, model.decision_list, model.arrays)
    return model.remembering([each.example for each in training_set.examples])


def _fit(
    base: Model[Any], task: Task, examples: Sequence[Example], features: DecisionList | None = None
) -> Model[Any]:
    labels = {*task.labels, *base.task.labels}  # a label may have left the task since it was used
    examples = [replace(each, spans=[s for s in each.spans if s.label in labels]) for each in examples]
    if base.method != "rules":
        same_task = set(task.labels) <= set(base.task.labels) and (task.root, task.elements) == (
            base.task.root,
            base.task.elements,
        )
        return base if same_task and not examples else base.update(examples, task=task)
    has_rules = any(cue.label for cue in task.cues.values())
    if sum(bool(example.spans) for example in examples) < (ENOUGH_TO_REPLACE_RULES if has_rules else 1):
        return base
    if task.method == "rules":
        task = msgspec.structs.replace(task, method="chain", options={})
    return tagengine.train(examples, task, features=features).keeping_rules(examples)


def _comparisons(
    training_set: TrainingSet, trial: Trial, candidate: Model[Any], incumbent: Model[Any]
) -> Iterator[Comparison]:
    if len(trial.new) >= HANDFUL:
        # Each half is taught to the incumbent, and not to the base, so that the cost does not grow.
        step = 1 + len(trial.new) // (2 * MAX_JUDGED)
        halves = trial.new[::step][0::2], trial.new[::step][1::2]
        crossed = [
            tally(_fit(incumbent, training_set.task, taught, candidate.decision_list), judged)
            for judged, taught in (halves, halves[::-1])
        ]
        yield compare(
            "new corrections", "live", np.vstack(crossed), tally(incumbent, [*halves[0], *halves[1]])
        )
    if trial.guard:
        ours, base = tally(candidate, trial.guard), load(training_set.base)
        yield compare("guard examples", "live", ours, tally(incumbent, trial.guard))
        if trial.against_base and base.version != incumbent.version:
            yield compare("guard examples", "base", ours, tally(base, trial.guard))
