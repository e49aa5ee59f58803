"""Training in another process."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tagengine
from tagengine import Example, Span, Task
from tagengine.core.processes import Killed, Result
from tagstream.runtime.pool import Pool


class TrainingProcess:
    """Makes candidates in another process, at low priority, so that tagging never waits for training."""

    def __init__(self) -> None:
        self._pool, self._closed = self._started(), False

    @staticmethod
    def _started() -> Pool:
        pool = Pool(1, niceness=5)
        pool.submit(_warm)
        return pool

    def __call__(self, function: Callable[..., Result], /, *arguments: Any) -> Result:
        try:
            return self._pool.submit(function, *arguments).result()
        except Killed:
            if not self._closed:
                self._pool.close()
                self._pool = self._started()
            raise Killed("the training process was killed, perhaps for want of memory.") from None

    def close(self) -> None:
        """Abandons any job; the next start takes it up again."""
        self._closed = True
        self._pool.close()


def _warm() -> None:
    """So that the first round waits neither for imports nor for the compiler."""
    example = Example("Warm, 1 up.", [Span(0, 4, "word")])
    tagengine.train([example], Task(name="warm", features=("token",)))
