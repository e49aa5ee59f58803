"""Logs as JSON lines on standard error, free of documents and credentials."""

from __future__ import annotations

import logging
import threading
import traceback
from datetime import UTC, datetime

import orjson

REPEAT_SECONDS = 10
ALWAYS = {"always": True}
"""Add it to `extra` where each line tells of something else, and none may be left out."""

_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", *ALWAYS}


class JsonFormatter(logging.Formatter):
    """Not python-json-logger's, which writes each exception's message and so could quote a document."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_ATTRIBUTES},
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return orjson.dumps(line, default=str).decode()


class RepeatFilter(logging.Filter):
    """Lets each line of code warn once in a while: with the broker down, clients complain without pause."""

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if hasattr(record, "always"):
            return True
        place = (record.pathname, record.lineno)
        if record.levelno >= logging.WARNING and record.created < self._quiet_until.get(place, 0):
            return False
        self._quiet_until[place] = record.created + REPEAT_SECONDS
        return True


def _log_thread_failure(failure: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("A thread failed", exc_info=failure.exc_value)


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    handler.addFilter(RepeatFilter())
    # Libraries never go below warnings: their debug lines hold message bodies and passwords.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    threading.excepthook = _log_thread_failure
    logging.getLogger("tagstream").setLevel(level.upper())
