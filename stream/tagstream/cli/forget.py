from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from tagengine import InputError
from tagstream.cli.display.terminal import counted, printable
from tagstream.cli.options.learning import opened_learning
from tagstream.cli.options.stores import StoreLocation, models_option, store_options
from tagstream.kafka import topics
from tagstream.learning.registry import Registry
from tagstream.learning.state import LearningState
from tagstream.learning.trainer import Trainer
from tagstream.runtime.settings import Cluster

PURGE_SECONDS = 30


@click.command("forget")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@store_options
@models_option
def command(location: StoreLocation, model_names: Sequence[str], ids: tuple[str, ...]) -> None:
    """Erase documents from the corrections and the review queue, and from the models that learned them.

    A document's id covers its items. Models are replaced even if the task is pinned or needs approval.
    If interrupted, run it again.
    """
    with opened_learning(location, model_names) as learning:
        for line in _forget(learning, ids):
            click.echo(printable(line))
        if not learning.purge(PURGE_SECONDS):
            raise InputError(
                "The text is still in the SQLite files, because another program is reading them. Close it. "
                "A running `tagstream serve` then finishes the erasure; without one, run this again."
            )
    if location.cluster:
        click.echo("\n".join(_still_held(location.cluster)))


def _forget(learning: LearningState, ids: Sequence[str]) -> Iterator[str]:
    registry = learning.registry
    before, kept = registry.releases.catch_up().states, _kept(registry)
    erasure = learning.forget(*ids)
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
    Trainer(learning).round(erasures_only=True)

    # States are compared, since a running trainer may have been the first to retrain.
    for task, state in before.items():
        if registry.is_tainted(task, state.live):
            live = registry.state(task).live.model.name
            if live == state.live.model.name:
                yield f"{task}: {live} stays live, since it is the same without it."
                continue
            yield f"{task}: retrained without it; {live} is live in place of {state.live.model.name}."
            if state.pinned:
                yield f"{task}: the pin gave way, and now holds {live}."
            if registry.definition(state.definition).task.approval:
                yield f"{task}: the wait for approval gave way."
        if state.waiting and (task, state.waiting.model.name) in kept - _kept(registry):
            yield f"{task}: {state.waiting.model.name}, which was waiting for approval, is discarded."
    yield f"Pruned {counted(len(kept - _kept(registry)), 'model')}."


def _kept(registry: Registry) -> set[tuple[str, str]]:
    states = registry.releases.states
    return {(task, each.model.name) for task, state in states.items() for each in registry.kept(task, state)}


def _still_held(cluster: Cluster) -> Iterator[str]:
    yield "These topics may still hold the text. With the settings of `tagstream topics`, it goes:"
    for name, topic in topics.named(cluster).items():
        if topic.compacted:
            yield f"  {name}: at the broker's next compaction"
        elif topic.retention_days:
            yield f"  {name}: when its retention of {topic.retention_days} days ends"
