"""Child processes that never outlive this one, and whose death is always noticed.

Each has a pipe of its own, which ends when it does. In the libraries' pools the children share one. After a
child is killed partway through an answer, the standard library and loky 3.7 wait for ever on that call;
pebble 5.2 fails it, but then leaves the next call unanswered.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar, cast

from tagengine.core.errors import OutageError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Result = TypeVar("Result")


class Killed(OutageError):
    """The process ended before it had answered."""


class Pool:
    def __init__(self, size: int, niceness: int = 0) -> None:
        context = multiprocessing.get_context("spawn")
        self._callers = ThreadPoolExecutor(size)
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._children = []
        for _ in range(size):
            ours, theirs = context.Pipe()
            with theirs, _deaf_to_interrupts():
                self._children.append(context.Process(target=_serve, args=(theirs, niceness), daemon=True))
                self._children[-1].start()
            self._idle.put(ours)

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """The function, its arguments and whatever it returns or raises must pickle."""
        return self._callers.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        pipe = self._idle.get()
        try:
            pipe.send((function, arguments))
            result, error = pipe.recv()
        except (EOFError, OSError):
            raise Killed("A child process was killed, perhaps for want of memory.") from None
        finally:
            self._idle.put(pipe)
        if error:
            raise error
        return cast(Result, result)

    def close(self) -> None:
        """Abandons the calls in hand."""
        for child in self._children:
            child.kill()
            child.join()
        self._callers.shutdown(cancel_futures=True)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """A child started meanwhile stays so from its first instruction: Ctrl-C is for its parent to handle."""
    from multiprocessing import resource_tracker  # here, since most commands start no process

    resource_tracker.ensure_running()  # starting it would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection, niceness: int) -> None:
    os.nice(niceness)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_outcome(*pipe.recv()))


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments), None
    except Exception as error:
        return None, error


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
