"""Keeps a process's models in step with the releases."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Mapping
from typing import Any

from tagengine import InputError, Model, ModelError
from tagengine.pipeline.loading import companions
from tagstream.learning.model_store import File, ModelStore
from tagstream.learning.releases import Releases
from tagstream.learning.store import Store
from tagstream.monitoring import metrics
from tagstream.runtime.settings import STORE_FAILURES

POLL_SECONDS = 0.25
RETRY_SECONDS = 10

log = logging.getLogger(__name__)


class LiveModels:
    """`models` is replaced whole, so a batch that has read it is tagged by one version throughout."""

    def __init__(self, store: Store, starting: Mapping[str, Model[Any]]) -> None:
        self.models = _completed(starting)
        self.releases, self._model_store = Releases(store), ModelStore(store, self.models.values())
        self._loaded: dict[str, str] = {}
        self._retry_at: dict[File, float] = {}

    def refresh(self) -> None:
        """A model is used only once it is whole, verified and warm. Until then the one before it serves."""
        for task, state in self.releases.catch_up().states.items():
            file = state.live.model
            if self._loaded.get(task) == file.sha256 or time.monotonic() < self._retry_at.get(file, 0):
                continue
            try:
                model = self._model_store.model(file)
                model.warm()
            except (InputError, ModelError) as error:  # an outage says nothing about the file
                self._retry_at[file] = time.monotonic() + RETRY_SECONDS
                metrics.MODEL_FAILURES.labels(task).inc()
                log.error("Cannot use the released model", extra={"task": task, "cause": str(error)})
                continue
            self.models, self._loaded[task] = _completed(self.models | {task: model}), file.sha256
            metrics.announce(self.models.values())
            log.info("Serving", extra={"task": task, "model": model.version})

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
