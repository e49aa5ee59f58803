"""Reads a correction from a message, or says why it cannot be one."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import orjson

from tagengine import Example, InputError, Task
from tagengine.core import links
from tagengine.core.documents import default_id
from tagengine.features.labelled import check_labels
from tagengine.formats import jsonl
from tagengine.formats.messages import FeedbackMessage
from tagengine.pipeline.corrections import of_items
from tagstream.learning.corrections import Correction
from tagstream.learning.store import now
from tagstream.runtime.messages import MAX_RECORD_BYTES, Reason, Rejection, check_nesting

MAX_CORRECTION_BYTES = MAX_RECORD_BYTES // 2
_CLOCK_SKEW_MS = 3_600_000


def read_corrections(
    value: bytes | None,
    tasks: Mapping[str, Task],
    time: int,
    author: str = "unknown",
    task: str | None = None,
) -> list[Correction]:
    """One correction; or, for a message with items, one for each of them. Raises `Rejection`.

    `time` is when it was received, or 0 if that is unknown. It applies where the message gives none, as do
    `author` and `task`.
    """
    if len(value or b"") > MAX_RECORD_BYTES:
        raise _too_large()
    record = _parsed(value)
    id = _id_of(record)
    try:
        given = jsonl.convert(record, FeedbackMessage)
        whole, part_of = jsonl.as_example(given), given.part_of or given.manuscript
        if (name := given.task or task or "") not in tasks:
            raise Rejection(Reason.UNKNOWN_TASK, f'"task" must be one of: {", ".join(tasks)}.', id)
        examples, own = [(name, whole)], tasks[name]
        if given.linked and whole.labels == frozenset():
            examples = [(name, each) for each in links.examples(whole.text, given.linked)]
            part_of = part_of or id or default_id(name, whole.text)
        elif given.linked:
            raise InputError(
                'send "corrected_links" in a message of their own, with empty "spans" and "labels"'
            )
        elif own.items and (
            given.items is not None or any(span.label not in own.labels for span in whole.spans)
        ):
            examples = of_items(
                whole, given.items, {each: tasks[each] for each in own.items if each in tasks}
            )
            part_of = id or default_id(name, whole.text)
        elif len(value or b"") > MAX_CORRECTION_BYTES:
            raise _too_large()
    except Rejection:
        raise
    except InputError as error:
        raise Rejection(Reason.INVALID_CORRECTION, f"{error}.", id) from None
    stamp = given.timestamp
    claimed = milliseconds(stamp) if isinstance(stamp, datetime) else stamp or time
    if claimed > now() + _CLOCK_SKEW_MS:
        raise Rejection(Reason.INVALID_CORRECTION, "Its timestamp lies in the future.", id)
    # Nothing is made after it is received, whatever its sender's clock says.
    time = min(claimed, now(), time if time > 0 else claimed)
    return [
        Correction(
            task=name,
            id=example.id or default_id(name, example.text),
            text=example.text,
            spans=_checked_spans(example, tasks[name]),
            labels=None if example.labels is None else tuple(sorted(example.labels)),
            author=given.author or author,
            time=time,
            claimed=claimed if claimed > time else None,
            part_of=None if part_of in (None, "") else str(part_of),
            layout=tuple(example.layout),
            links=tuple(example.links),
            save_id=given.save_id,
        )
        for name, example in examples
    ]


def _checked_spans(example: Example, task: Task) -> tuple[tuple[int, int, str], ...]:
    if not example.text.strip():
        raise Rejection(Reason.EMPTY_DOCUMENT, "The correction has no text.", example.id)
    try:
        check_labels(task.adapt(example), task)
    except InputError as error:
        raise Rejection(Reason.UNKNOWN_LABEL, f"{error}.", example.id) from None
    return tuple(sorted({(span.start, span.end, span.label) for span in example.spans}))


def _too_large() -> Rejection:
    return Rejection(Reason.DOCUMENT_TOO_LARGE, f"A correction may have {MAX_CORRECTION_BYTES:,} bytes.")


def as_message(example: Example, origin: Mapping[str, Any]) -> bytes:
    """Feedback, with whatever `origin` says of the fields that an example does not have."""
    spans = [{"start": span.start, "end": span.end, "label": span.label} for span in example.spans]
    own = {
        "id": example.id,
        "text": example.text,
        "spans": spans,
        "labels": example.labels,
        "text_layout": example.layout,
    }
    others = {
        key: origin[key] for key in FeedbackMessage.__struct_encode_fields__ if key in origin and key != "xml"
    }
    return jsonl.encode(others | own)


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
