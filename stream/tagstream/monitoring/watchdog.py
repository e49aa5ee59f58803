"""Ends a process that is stuck. With the broker down, Faust would neither work nor exit."""

from __future__ import annotations

import logging
import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

READY_SECONDS = 5

log = logging.getLogger(__name__)


def abort(cause: str) -> NoReturn:
    """Exits at once. This is safe at any moment, since only delivered work is ever committed."""
    log.critical(cause)
    os._exit(1)


class Watchdog:
    def __init__(self, stall_timeout: float, shutdown_timeout: float) -> None:
        self.waiting_for = "the consumer group"
        self._stall_timeout = stall_timeout
        self._shutdown_timeout = shutdown_timeout
        self._progressed_at = self._busy_until = -math.inf
        self._progress_due = self._exit_due = math.inf

    def start(self) -> None:
        self._progress_due = time.monotonic() + self._stall_timeout
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def note_progress(self) -> None:
        """Work was finished, or it is known that there is none."""
        self._progressed_at = time.monotonic()
        self._progress_due = self._progressed_at + self._stall_timeout

    @contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        """For work that is slow by nature. What follows it has the usual time."""
        self._busy_until = time.monotonic() + seconds
        try:
            yield
        finally:
            self.note_progress()
            self._busy_until = -math.inf

    def note_shutdown(self) -> None:
        self._exit_due = min(self._exit_due, time.monotonic() + self._shutdown_timeout)

    def is_alive(self) -> bool:
        return time.monotonic() < max(self._progress_due, self._busy_until)

    def is_ready(self) -> bool:
        return self._exit_due == math.inf and time.monotonic() - self._progressed_at < READY_SECONDS

    def _watch(self) -> None:
        while self.is_alive():
            if time.monotonic() > self._exit_due:
                abort(f"Shutdown took over {self._shutdown_timeout:g} s; uncommitted records will be redone.")
            time.sleep(0.2)
        abort(f"No progress for {self._stall_timeout:g} s while waiting for {self.waiting_for}.")
