"""Several child processes, each of which takes the next call.

In the libraries' pools the children share one pipe. After a child is killed partway through an answer, the
standard library and loky 3.7 wait for ever on that call; pebble 5.2 fails it, but then leaves the next call
unanswered.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from tagengine.core.processes import Child, Result


class Pool:
    def __init__(self, size: int, niceness: int = 0) -> None:
        self._callers = ThreadPoolExecutor(size)
        self._children = [Child(niceness) for _ in range(size)]
        self._idle: SimpleQueue[Child] = SimpleQueue()
        for child in self._children:
            self._idle.put(child)

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """The function, its arguments and whatever it returns or raises must pickle."""
        return self._callers.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        child = self._idle.get()
        try:
            return child.call(function, *arguments)
        finally:
            self._idle.put(child)

    def close(self) -> None:
        """Abandons the calls in hand."""
        for child in self._children:
            child.close()
        self._callers.shutdown(cancel_futures=True)
