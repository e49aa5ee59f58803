"""Starting quickly, and on the right number of cores."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_BATCH_OBJECTS = 50_000
"""More than a batch makes. With Python's 700, the collector would walk each result several times."""


@contextmanager
def long_lived() -> Iterator[None]:
    """For imports and the like: the garbage collector never walks what they make, not even at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_BATCH_OBJECTS)
        gc.enable()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
