"""Reads a correction from a message, or says why it cannot be one."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
import orjson

from tagengine import Example, InputError, Task
from tagengine.core.documents import default_id
from tagengine.domains.scholarly import manuscript
from tagengine.domains.scholarly.corrections import examples
from tagengine.features.labelled import check_labels
from tagengine.formats import jsonl
from tagstream.learning.corrections import Correction
from tagstream.learning.store import now
from tagstream.runtime.messages import MAX_MESSAGE_BYTES, Reason, Rejection, check_nesting

MAX_CORRECTION_BYTES = MAX_MESSAGE_BYTES // 2
_CLOCK_SKEW_MS = 3_600_000
_MILLISECONDS_SINCE_1973 = 10**11  # anything smaller was surely meant as seconds


class _Origin(msgspec.Struct):
    task: str | None = None
    manuscript: str | int | None = None
    author: Annotated[str, msgspec.Meta(max_length=200)] | None = None
    timestamp: Annotated[int, msgspec.Meta(ge=_MILLISECONDS_SINCE_1973)] | datetime | None = None


def read_corrections(
    value: bytes | None,
    tasks: Mapping[str, Task],
    time: int,
    author: str = "unknown",
    task: str | None = None,
) -> list[Correction]:
    """Like `read_correction`, but a manuscript gives one for each of its items: all of them, or none."""
    record = None
    if manuscript.NAME not in tasks and len(value or b"") <= MAX_MESSAGE_BYTES:
        record = _parsed(value)
    if not isinstance(record, dict) or (record.get("task") or task) != manuscript.NAME:
        return [read_correction(value, tasks, time, author, task)]
    try:
        items = examples(record)
        origin = msgspec.to_builtins(msgspec.convert(record, _Origin))
    except (InputError, msgspec.ValidationError) as error:
        raise Rejection(Reason.INVALID_CORRECTION, f"{error}.", _id_of(record)) from None
    origin["manuscript"] = _id_of(record) or default_id(manuscript.NAME, jsonl.example(record).text)
    return [
        read_correction(as_message(example, origin | {"task": name}), tasks, time, author)
        for name, example in items
    ]


def as_message(example: Example, origin: Mapping[str, Any]) -> bytes:
    """Feedback with whatever `origin` says of its task, author, time, manuscript and items."""
    spans = [{"start": span.start, "end": span.end, "label": span.label} for span in example.spans]
    labels = None if example.labels is None else sorted(example.labels)
    own = {
        key: origin[key] for key in ("task", "author", "timestamp", "manuscript", "items") if key in origin
    }
    try:
        return orjson.dumps({"id": example.id, "text": example.text, "spans": spans, "labels": labels, **own})
    except orjson.JSONEncodeError as error:
        raise InputError(str(error)) from None


def read_correction(
    value: bytes | None,
    tasks: Mapping[str, Task],
    time: int,
    author: str = "unknown",
    task: str | None = None,
) -> Correction:
    """`time` is when it was received, or 0 if that is unknown. Raises `Rejection`.

    `time`, `author` and `task` apply where the message gives none.
    """
    if len(value or b"") > MAX_CORRECTION_BYTES:
        raise Rejection(Reason.DOCUMENT_TOO_LARGE, f"A correction may have {MAX_CORRECTION_BYTES:,} bytes.")
    record = _parsed(value)
    id = _id_of(record)
    try:
        example, origin = jsonl.example(record), msgspec.convert(record, _Origin)
    except (InputError, msgspec.ValidationError) as error:
        raise Rejection(Reason.INVALID_CORRECTION, f"{error}.", id) from None
    if (name := origin.task or task or "") not in tasks:
        raise Rejection(Reason.UNKNOWN_TASK, f'"task" must be one of: {", ".join(tasks)}.', id)
    if not example.text.strip():
        raise Rejection(Reason.EMPTY_DOCUMENT, "The correction has no text.", id)
    try:
        check_labels(tasks[name].adapt(example), tasks[name])
    except InputError as error:
        raise Rejection(Reason.UNKNOWN_LABEL, f"{error}.", id) from None
    stamp = origin.timestamp
    claimed = milliseconds(stamp) if isinstance(stamp, datetime) else stamp or time
    if claimed > now() + _CLOCK_SKEW_MS:
        raise Rejection(Reason.INVALID_CORRECTION, "Its timestamp lies in the future.", id)
    # Nothing is made after it is received, whatever its sender's clock says.
    time = min(claimed, now(), time if time > 0 else claimed)
    return Correction(
        task=name,
        id=example.id or default_id(name, example.text),
        text=example.text,
        spans=tuple(sorted({(span.start, span.end, span.label) for span in example.spans})),
        labels=None if example.labels is None else tuple(sorted(example.labels)),
        author=origin.author or author,
        time=time,
        claimed=claimed if claimed > time else None,
        manuscript=str(origin.manuscript) if origin.manuscript not in (None, "") else None,
    )


def _parsed(value: bytes | None) -> Any:
    check_nesting(value or b"")
    try:
        return orjson.loads((value or b"").removeprefix(BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise Rejection(Reason.INVALID_JSON, f"{error.msg} at character {error.pos}.") from None


def _id_of(record: Any) -> str | None:
    return str(record["id"]) if isinstance(record, dict) and isinstance(record.get("id"), str | int) else None


def milliseconds(moment: datetime) -> int:
    """A moment without a zone is in UTC."""
    return int(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
