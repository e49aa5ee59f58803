"""After a correction to an outer stage, tags the items that it changed and offers them for review."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from tagengine import Document, Example, Pipeline
from tagengine.core.documents import flatten
from tagengine.values import staged
from tagstream.learning import review
from tagstream.learning.state import LearningState

MAX_DOCUMENTS = 200
"""In one round. A bulk import should not flood the queue."""


def queue_changed_items(
    learning: LearningState, task: str, corrections: Sequence[tuple[Example, str]]
) -> None:
    """Each correction comes with the id of the whole document."""
    registry, latest = learning.registry, corrections[-MAX_DOCUMENTS:]
    if not (staged(registry.tasks()[task]).stages and (model := registry.live_model(task))):
        return
    pipeline = Pipeline(model, registry.live_model)
    plain = [Document(example.text, whole, layout=example.layout) for example, whole in latest]
    corrected = [
        replace(each, corrected=flatten(e.spans)) for each, (e, _) in zip(plain, latest, strict=True)
    ]
    items: dict[str, review.Item] = {}
    for before, after in zip(pipeline.results(plain), pipeline.results(corrected), strict=True):
        known = {(stage.task.name, stage.document.text) for _, stage in before.walk()}
        for _, stage in after.walk():
            if (stage.task.name, stage.document.text) not in known and review.is_reviewable(stage):
                items[review.key_of(stage.task.name, stage.id)] = review.Item.of(stage, after, audit=False)
    review.save(learning.store, items, registry.releases)
