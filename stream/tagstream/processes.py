"""Starting quickly, and starting child processes that never outlive this one."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor


@contextmanager
def long_lived() -> Iterator[None]:
    """For imports and the like: the garbage collector never walks what they make, not even at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def without(module: str) -> Iterator[None]:
    """Meanwhile a module that is not yet loaded looks as if it were not installed."""
    sys.modules.setdefault(module, None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules[module] is None:
            del sys.modules[module]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def pool(size: int, niceness: int = 0) -> ProcessPoolExecutor:
    from concurrent.futures import ProcessPoolExecutor  # here, since most commands start no process
    from multiprocessing import get_context

    return ProcessPoolExecutor(size, get_context("spawn"), _prepare, (niceness,))


def _prepare(niceness: int) -> None:
    from multiprocessing import parent_process

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(niceness)

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
