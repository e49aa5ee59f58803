"""Forgetting documents from start to end, with a report of what happened."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tagengine.core.errors import Error, InputError
from tagstream.learning.registry import Registry
from tagstream.learning.releases import State
from tagstream.learning.state import Erasure
from tagstream.learning.trainer import Trainer
from tagstream.runtime.wording import counted

_STILL_READ = (
    "The text is still in the SQLite files, because another program is reading them. Close it. "
    "A running `tagstream serve` then finishes the erasure; without one, run this again."
)


class Outcome(NamedTuple):
    erased: int
    retrained: list[str]
    failures: list[Error]
    """Why a model or a file still holds something of the text."""


def forget(trainer: Trainer, ids: Sequence[str], say: Callable[[str], None], purge_seconds: float) -> Outcome:
    """Each line is said once it is true."""
    learning, registry = trainer.learning, trainer.learning.registry
    before, kept = dict(registry.releases.catch_up().states), _kept(registry)
    erasure, failures, retrained = learning.forget(*ids), list[Error](), list[str]()
    for line in _erased(erasure, ids):
        say(line)
    try:
        trainer.round(erasures_only=True)
    except Error as error:
        failures.append(error)

    # States are compared, since a running trainer may have been the first to retrain.
    pruned = kept - _kept(registry)
    for task, state in before.items():
        if registry.is_tainted(task, state.live):
            if registry.is_tainted(task, live := registry.state(task).live):
                say(f"{task}: {live.model.name} has learned erased text, and is still live.")
                continue
            retrained.append(task)
            for line in _replaced(registry, task, state, live.model.name):
                say(line)
        if state.waiting and (task, state.waiting.model.name) in pruned:
            say(f"{task}: {state.waiting.model.name}, which was waiting for approval, is discarded.")
    say(f"Pruned {counted(len(pruned), 'model')}.")
    if not learning.purge(purge_seconds):
        failures.append(InputError(_STILL_READ))
    return Outcome(len(erasure.corrections), sorted(retrained), failures)


def _erased(erasure: Erasure, ids: Sequence[str]) -> Iterator[str]:
    erased = Counter(id for correction in erasure.corrections for id in correction.ids)
    queued = Counter(id for item in erasure.items for id in set(item))
    for id in dict.fromkeys(ids):
        corrections, items = erased[id], queued[id]
        if corrections or items:
            yield f"{id}: erased {counted(corrections, 'correction')} and {counted(items, 'review item')}."
        else:
            yield f"{id}: no correction or review item has this id."
    every = [*(correction.ids for correction in erasure.corrections), *erasure.items]
    if copies := sum(set(ids).isdisjoint(own) for own in every):
        yield f"Erased {counted(copies, 'record')} with the same text under other ids."


def _replaced(registry: Registry, task: str, before: State, live: str) -> Iterator[str]:
    if live == before.live.model.name:
        yield f"{task}: {live} stays live, since it is the same without it."
        return
    yield f"{task}: retrained without it; {live} is live in place of {before.live.model.name}."
    if before.pinned:
        yield f"{task}: the pin gave way, and now holds {live}."
    if registry.definition(before.definition).task.approval:
        yield f"{task}: the wait for approval gave way."


def _kept(registry: Registry) -> set[tuple[str, str]]:
    states = dict(registry.releases.states)
    return {(task, each.model.name) for task, state in states.items() for each in registry.kept(task, state)}
