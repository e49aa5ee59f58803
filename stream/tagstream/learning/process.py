"""Training in another process."""

from __future__ import annotations

import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import tagengine
from tagengine import Example, Span, Task
from tagstream import processes
from tagstream.learning import candidates
from tagstream.learning.candidates import Candidate, Job


class TrainingProcess:
    """Makes candidates in another process, at low priority, so that tagging never waits for training."""

    def __init__(self) -> None:
        # After an abrupt exit, Python's helper process would add a warning to the JSON log as it cleans up.
        sys.warnoptions.append("ignore:resource_tracker")
        self._pool, self._closed = self._started(), False

    @staticmethod
    def _started() -> ProcessPoolExecutor:
        pool = processes.pool(1, niceness=5)
        pool.submit(_warm)
        return pool

    def __call__(self, job: Job) -> Candidate:
        try:
            return self._pool.submit(candidates.make, job).result()
        except BrokenProcessPool:
            if not self._closed:
                self._pool = self._started()
            raise

    def close(self) -> None:
        """Abandons any job; the next start takes it up again."""
        self._closed = True
        for process in list((self._pool._processes or {}).values()):
            process.kill()
        # If it died partway through sending a model, the pool would wait for the rest for ever.
        if results := self._pool._result_queue:
            results._writer.close()  # type: ignore[attr-defined]
        self._pool.shutdown(cancel_futures=True)


def _warm() -> None:
    """So that the first round waits neither for imports nor for the compiler."""
    example = Example("Warm, 1 up.", [Span(0, 4, "word")])
    tagengine.train([example], Task(name="warm", features=("token",)))
