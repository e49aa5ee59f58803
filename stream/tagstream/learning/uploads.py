"""Documents that a person has put in the review queue, to be labelled."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from tagengine import Document, InputError, Pipeline
from tagengine.core.results import Result
from tagstream.learning import review
from tagstream.learning.corrections import text_id
from tagstream.learning.review import QUEUE_BYTES, QUEUE_LENGTH, Item, key_of
from tagstream.learning.state import LearningState


def add(learning: LearningState, task: str, results: Sequence[Result]) -> int:
    """Queues all or none, but for texts that are queued, corrected or forgotten. Returns how many."""
    queue, releases = learning.queue.catch_up(), learning.registry.releases.catch_up()
    with queue.lock:
        waiting = {key: queue.items[key] for key in queue.waiting(task, audit=False)}
        texts, taken = {item.text for item in waiting.values()}, set(queue.items)
    new: dict[str, Item] = {}
    for result in results:
        item = replace(Item.of(result, result, audit=False), uploaded=True)
        if item.size > review.MAX_ITEM_BYTES:
            raise InputError(f"{item.id} is too long to review. Divide it.")
        is_done = learning.corrections.is_corrected(task, item.ids[-1]) or releases.has_forgotten(item.ids)
        if item.text not in texts and not is_done:
            if key_of(task, item.id) in taken:  # two files may both number their rows from 1
                item = replace(item, id=text_id(item.text))
            new[key := key_of(task, item.id)] = item
            texts.add(item.text)
            taken.add(key)
    every = (waiting | new).values()
    if new and (len(every) > QUEUE_LENGTH or sum(item.size for item in every) > QUEUE_BYTES):
        raise InputError(
            f"The queue holds {QUEUE_LENGTH:,} documents of a task, or {QUEUE_BYTES >> 20} MiB, and "
            f"{len(waiting):,} wait already. Add fewer, or review some first."
        )
    review.save(learning.store, new, releases)
    return len(new)


def suggested(learning: LearningState, item: Item, pipeline: Pipeline) -> Item:
    """With the live model's spans. They are stored, since the correction is scored against them."""
    if item.model == pipeline.models[item.task].version:
        return item
    [result] = pipeline.results([Document(item.text, item.id, layout=item.layout, type="plain")])
    item = replace(item, model=result.model, spans=list(result.spans), confidence=result.confidence)
    review.save(learning.store, {key_of(item.task, item.id): item}, learning.registry.releases.catch_up())
    return item
