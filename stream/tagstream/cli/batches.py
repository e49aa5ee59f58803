"""Works through a stream of documents on every core, in order and in constant memory.

A batch is whatever has been read by the time one is wanted. So a typed line is answered at once, and a file,
which is read faster than it is tagged, goes in full batches. Those go to processes, since values and writing
hold the interpreter's lock for as long as tagging takes.
"""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Generic, TypeVar

from tagengine.core.documents import Document
from tagengine.core.processes import Killed
from tagstream.runtime.pool import Pool

BATCH_DOCUMENTS = 1024
BATCH_CHARACTERS = 128_000
SECONDS_TO_FILL = 0.03
SECONDS_ALONE = 0.4
"""About what a process takes to start. Input that has kept this one busy for less does not earn any."""
TOO_MANY_JOBS = "A tagging process was killed. If memory ran out, give fewer --jobs."

Item = Document | Path
"""A file that is slow to read is left to whichever process tags it, and fills a batch."""
Result = TypeVar("Result")


def map_batches(
    work: Callable[[list[Item]], Result], documents: Iterable[Item], jobs: int
) -> Iterator[Result]:
    """`work` must pickle. If reading fails, the error is raised after the results for all read before it."""
    reader, runner = _ReadAhead(documents), _BatchRunner(work, jobs)
    running: deque[Future[Result]] = deque()
    try:
        while (batch := reader.take(results_pending=bool(running))) or running:
            if batch:
                running.append(runner.submit(batch))
            if not batch or running[0].done() or len(running) > 2 * jobs:
                yield running.popleft().result()
    except Killed:
        raise Killed(TOO_MANY_JOBS) from None
    finally:
        runner.close()
    if reader.error:
        raise reader.error


class _BatchRunner(Generic[Result]):
    """Works in this process until the input has proved large and other processes are ready."""

    def __init__(self, work: Callable[[list[Item]], Result], jobs: int) -> None:
        self._work, self._jobs = work, jobs
        self._pool: Pool | None = None
        self._warming: list[Future[Result]] = []
        self._busy = 0.0

    def submit(self, batch: list[Item]) -> Future[Result]:
        if self._pool and any(each.done() for each in self._warming):
            return self._pool.submit(self._work, batch)
        if not self._pool and self._jobs > 1 and self._busy >= SECONDS_ALONE:
            self._pool = Pool(self._jobs)
            self._warming = [self._pool.submit(self._work, batch[:1]) for _ in range(self._jobs)]
        began, done = time.perf_counter(), Future[Result]()
        done.set_result(self._work(batch))
        if _is_full(len(batch), sum(map(_length, batch))):
            self._busy += time.perf_counter() - began
        return done

    def close(self) -> None:
        if self._pool:
            self._pool.close()


def _length(item: Item) -> int:
    return BATCH_CHARACTERS if isinstance(item, Path) else len(item.text)


def _is_full(documents: int, characters: int) -> bool:
    return documents >= BATCH_DOCUMENTS or characters >= BATCH_CHARACTERS


class _ReadAhead:
    """Reads up to one batch ahead, on a thread of its own."""

    def __init__(self, documents: Iterable[Item]) -> None:
        self.error: Exception | None = None
        self._batch: list[Item] = []
        self._characters = 0
        self._finished = False
        self._changed = threading.Condition()
        threading.Thread(target=self._read, args=[documents], daemon=True).start()

    def take(self, results_pending: bool) -> list[Item]:
        """While results are pending, this waits only a moment, in which a file fills a batch."""
        with self._changed:
            if results_pending:
                self._changed.wait_for(lambda: self._finished or not self._has_room(), SECONDS_TO_FILL)
            else:
                self._changed.wait_for(lambda: self._finished or self._batch)
            batch, self._batch, self._characters = self._batch, [], 0
            self._changed.notify()
            return batch

    def _has_room(self) -> bool:
        return not _is_full(len(self._batch), self._characters)

    def _read(self, documents: Iterable[Item]) -> None:
        try:
            for document in documents:
                with self._changed:
                    self._changed.wait_for(self._has_room)
                    self._batch.append(document)
                    self._characters += _length(document)
                    self._changed.notify()
        except Exception as error:
            self.error = error
        with self._changed:
            self._finished = True
            self._changed.notify()
