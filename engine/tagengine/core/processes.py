"""A child process that never outlives this one, and whose death is always noticed.

It has a pipe of its own, which ends when it does. It is a plain interpreter: a child of `multiprocessing`
would run the user's script again, and could have no child itself.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar, cast

from tagengine.core.errors import OutageError

Result = TypeVar("Result")

_START = (
    f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; serve(*map(int, sys.argv[1:3]))"
)


class Killed(OutageError):
    """The process ended before it had answered."""

    signal = 0
    """The one that ended it, if any."""


class Child:
    def __init__(self, niceness: int = 0, environment: Mapping[str, str] = {}) -> None:
        # Ctrl-C is for the parent to handle, so the child is deaf to it from its first instruction.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._pipe, theirs = Pipe()
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _START, str(theirs.fileno()), str(niceness), *sys.path],
                    stdin=subprocess.PIPE,
                    pass_fds=[theirs.fileno()],
                    env={**os.environ, **environment},
                )
        except OSError as error:
            raise OutageError(f"A child process could not be started: {error}") from None
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        self.close = weakref.finalize(self, _end, self._process)
        """Abandons the call in hand."""

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """One at a time. The function, its arguments and whatever it returns or raises must pickle."""
        request = pickle.dumps((function, arguments))
        try:
            self._pipe.send_bytes(request)
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            self.close()
            killed = Killed("A child process was killed, perhaps for want of memory.")
            killed.signal = max(-self._process.wait(), 0)
            raise killed from None
        except BaseException:
            self.close()  # or the next call would get this one's answer
            raise
        if error:
            raise error
        return cast(Result, result)


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


def serve(descriptor: int, niceness: int) -> None:
    os.nice(niceness)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError), Connection(descriptor) as pipe:
        while True:
            pipe.send(_outcome(*pipe.recv()))


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments), None
    except Exception as error:
        return None, error


def _end_with_parent() -> None:
    os.read(0, 1)  # the parent holds the other end, and never writes
    os._exit(1)
