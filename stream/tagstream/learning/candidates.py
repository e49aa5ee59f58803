"""Makes a candidate and gathers the evidence on it. Pure functions, run in a process of their own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

import tagengine
from tagengine import DecisionList, Example, Model
from tagstream.learning.definition import Definition
from tagstream.learning.gate import Comparison, compare, tally

HANDFUL = 20
"""With fewer new corrections than this, the guard alone decides."""

ENOUGH_TO_REPLACE_RULES = 10
MAX_JUDGED = 2000

_load = lru_cache(maxsize=4)(tagengine.from_bytes)


@dataclass(frozen=True)
class Job:
    definition: Definition
    base: bytes
    corrections: Sequence[Example]
    live: bytes | None = None
    """None where there is nothing to judge: the candidate is promoted as it is."""
    new: frozenset[str | None] = frozenset()
    """The ids of the corrections that the live model has not learned."""


@dataclass(frozen=True)
class Candidate:
    version: str
    content: bytes
    comparisons: tuple[Comparison, ...]


def make(job: Job) -> Candidate:
    candidate = _fit(job, job.corrections)
    comparisons = tuple(_comparisons(job, candidate, _load(job.live))) if job.live else ()
    return Candidate(candidate.version, candidate.to_bytes(), comparisons)


def _fit(job: Job, corrections: Sequence[Example], features: DecisionList | None = None) -> Model[Any]:
    """A function of the base, the task and the corrections alone."""
    base, task = _load(job.base), job.definition.task
    labels = {*task.labels, *base.task.labels}  # a label may have left the task since it was used
    corrections = [
        replace(each, spans=[s for s in task.adapt(each).spans if s.label in labels]) for each in corrections
    ]
    if base.method != "rules":
        same_task = set(task.labels) <= set(base.task.labels) and (task.root, task.elements) == (
            base.task.root,
            base.task.elements,
        )
        return base if same_task and not corrections else base.update(corrections, task=task)
    has_rules = any(cue.label for cue in task.cues.values())
    if sum(bool(example.spans) for example in corrections) < (ENOUGH_TO_REPLACE_RULES if has_rules else 1):
        return base
    if task.method == "rules":
        task = msgspec.structs.replace(task, method="chain", options={})
    return tagengine.train(corrections, task, features=features)


def _comparisons(job: Job, candidate: Model[Any], live: Model[Any]) -> Iterator[Comparison]:
    base, features = _load(job.base), candidate.decision_list
    rivals = {"live": live} | ({"base": base} if base.version != live.version else {})
    new, earlier = (
        [each for each in job.corrections if (each.id in job.new) == is_new] for is_new in (True, False)
    )

    def without(held_out: Sequence[Example], corrections: Sequence[Example] = job.corrections) -> Model[Any]:
        texts = {example.text for example in held_out}
        return _fit(job, [example for example in corrections if example.text not in texts], features)

    if len(new) >= HANDFUL:
        halves = new[0::2][:MAX_JUDGED], new[1::2][:MAX_JUDGED]
        crossed = np.vstack([tally(without(half), half) for half in halves])
        for name, rival in rivals.items():
            yield compare("new corrections", name, crossed, tally(rival, halves[0] + halves[1]))

    # Where a person has corrected a guard example's text, the person is right.
    corrected = {example.text for example in job.corrections}
    if guard := [example for example in job.definition.guard_examples() if example.text not in corrected]:
        ours = tally(candidate, guard)
        for name, rival in rivals.items():
            yield compare("guard examples", name, ours, tally(rival, guard))
    elif len(earlier) >= HANDFUL:
        # The live model has learned these, so both sides are made again without them.
        guard = earlier[::3][:MAX_JUDGED]
        ours = tally(without(guard), guard)
        for name, rival in (rivals | {"live": without(guard, earlier)}).items():
            yield compare("earlier corrections", name, ours, tally(rival, guard))
