"""Keeps a process's models in step with the releases."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from tagengine import InputError, Model, ModelError, Pipeline
from tagengine.pipeline.loading import companions
from tagstream.learning.model_store import File, ModelStore
from tagstream.learning.releases import Releases
from tagstream.learning.store import Store
from tagstream.monitoring import metrics
from tagstream.runtime.settings import STORE_FAILURES

POLL_SECONDS = 0.25
RETRY_SECONDS = 10

log = logging.getLogger(__name__)


class Serving(NamedTuple):
    models: dict[str, Model[Any]]
    numbers: dict[str, int]
    """Of the releases that made them live. A starting model has none."""

    def release(self, pipeline: Pipeline) -> int:
        """Grows whenever the task or one of its stages changes its model, even to an earlier one."""
        return max(self.numbers.get(task, 0) for task in pipeline.models)


class LiveModels:
    """`serving` is replaced whole, so a batch that has read it is tagged by one version throughout."""

    def __init__(self, store: Store, starting: Mapping[str, Model[Any]]) -> None:
        self.serving = Serving(_completed(starting), {})
        self.releases, self._model_store = Releases(store), ModelStore(store, self.models.values())
        self._retry_at: dict[File, float] = {}

    @property
    def models(self) -> dict[str, Model[Any]]:
        return self.serving.models

    def refresh(self) -> None:
        """A model is used only once it is whole, verified and warm. Until then the one before it serves."""
        # Oldest first, so that no pipeline shows its newest number while a stage is still to be swapped.
        for task, state in sorted(self.releases.catch_up().states.items(), key=lambda each: each[1].number):
            file, numbers = state.live.model, self.serving.numbers
            if numbers.get(task) == state.number or time.monotonic() < self._retry_at.get(file, 0):
                continue
            try:
                model = self._model_store.model(file)
                model.warm()
            except (InputError, ModelError) as error:  # an outage says nothing about the file
                self._retry_at[file] = time.monotonic() + RETRY_SECONDS
                metrics.MODEL_FAILURES.labels(task).inc()
                log.error("Cannot use the released model", extra={"task": task, "cause": str(error)})
                continue
            self.serving = Serving(_completed(self.models | {task: model}), numbers | {task: state.number})
            metrics.announce(self.models.values())
            log.info("Serving", extra={"task": task, "model": model.version, "release": state.number})

    def follow(self, stopping: threading.Event) -> None:
        while not stopping.wait(POLL_SECONDS):
            try:
                self.refresh()
            except STORE_FAILURES as error:
                log.error("The store failed", extra={"cause": str(error)})
            except Exception:
                log.exception("Reading the releases failed")


def _completed(models: Mapping[str, Model[Any]]) -> dict[str, Model[Any]]:
    return {**models, **companions({name: model.task for name, model in models.items()})}
