"""Works through a stream of documents on every core, in order and in constant memory.

A batch is whatever has been read by the time one is wanted. So a typed line is answered at once, and a file,
which is read faster than it is tagged, goes in full batches.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from tagengine.documents import Document

BATCH_DOCUMENTS = 1024
BATCH_CHARACTERS = 128_000

Result = TypeVar("Result")


def map_batches(work: Callable[[list[Document]], Result], documents: Iterable[Document]) -> Iterator[Result]:
    """If reading fails, the error is raised after the results for everything read before it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    inbox = _Inbox(documents)
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(cores) as pool:
        # Input is waited for only when no answer is owed.
        while (batch := inbox.take(wait=not running)) or running:
            if batch:
                running.append(pool.submit(work, batch))
            if not batch or len(running) > cores:
                yield running.popleft().result()
    if inbox.error:
        raise inbox.error


class _Inbox:
    """Reads up to one batch ahead, on a thread of its own."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.error: Exception | None = None
        self._batch: list[Document] = []
        self._characters = 0
        self._finished = False
        self._changed = threading.Condition()
        threading.Thread(target=self._read, args=[documents], daemon=True).start()

    def take(self, wait: bool) -> list[Document]:
        with self._changed:
            self._changed.wait_for(lambda: self._batch or self._finished or not wait)
            batch, self._batch, self._characters = self._batch, [], 0
            self._changed.notify()
            return batch

    def _has_room(self) -> bool:
        return len(self._batch) < BATCH_DOCUMENTS and self._characters < BATCH_CHARACTERS

    def _read(self, documents: Iterable[Document]) -> None:
        try:
            for document in documents:
                with self._changed:
                    self._changed.wait_for(self._has_room)
                    self._batch.append(document)
                    self._characters += len(document.text)
                    self._changed.notify()
        except Exception as error:
            self.error = error
        with self._changed:
            self._finished = True
            self._changed.notify()
