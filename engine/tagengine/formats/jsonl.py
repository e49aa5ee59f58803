"""JSON Lines: one document, tagged document or example a line. The same records travel as messages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

import msgspec
import orjson

from tagengine import values
from tagengine.core.documents import Document, Example, Span
from tagengine.core.errors import InputError
from tagengine.core.results import Result
from tagengine.formats import inline
from tagengine.formats.source import within_limit

MAX_DEPTH = 64

Shape = TypeVar("Shape")
Label = Annotated[str, msgspec.Meta(min_length=1)]


class _DocumentRecord(msgspec.Struct):
    text: str
    id: str | int | None = None
    task: str | None = None
    meta: Any = {}


class _SpanRecord(msgspec.Struct):
    start: int
    end: int
    label: Label
    text: str | None = None


class _ExampleRecord(msgspec.Struct):
    text: str | None = None
    spans: list[_SpanRecord] | None = None
    xml: str | None = None
    id: str | int | None = None
    labels: frozenset[Label] | None = None


def record(result: Result) -> dict[str, Any]:
    """The `tagged` message, ready for `orjson.dumps`."""
    return {
        "id": result.id,
        "task": result.task.name,
        "model": result.model,
        "text": result.document.text,
        "xml": inline.of(result),
        "meta": result.document.meta,
        "spans": orjson.Fragment(msgspec.json.encode(result.spans)),
        "values": values.of(result),
        **({} if result.items is None else {"items": [_item(*item) for item in result.items]}),
    }


def _item(start: int, result: Result) -> dict[str, Any]:
    return {
        "id": result.id,
        "task": result.task.name,
        "model": result.model,
        "start": start,
        "end": start + len(result.document.text),
        "confidence": result.confidence,
        "values": _values(result, start),
    }


def _values(result: Result, start: int) -> dict[str, Any]:
    """With offsets into the whole text, like all others in a message."""
    found = values.of(result)
    for affiliation in found.get("affiliations", ()):
        affiliation.update(start=affiliation["start"] + start, end=affiliation["end"] + start)
    return found


def write(result: Result) -> bytes:
    return orjson.dumps(record(result), option=orjson.OPT_APPEND_NEWLINE)


def document(record: dict[str, Any]) -> Document:
    given = convert(record, _DocumentRecord)
    check_depth(given.meta)
    return Document(within_limit(given.text), _id(given.id), given.task, given.meta)


def example(record: dict[str, Any]) -> Example:
    """A checked example. "xml" may stand in for "text" and "spans"; where both are present, spans win."""
    given = convert(record, _ExampleRecord)
    spans: Sequence[Span]
    if given.text is not None and given.spans is not None:
        text = within_limit(given.text)
    elif given.xml is not None:
        marked = inline.read(given.xml)
        text, spans = marked.text, marked.spans
    else:
        raise InputError('an example needs "text" and "spans", or "xml" with inline tags')
    if given.spans is not None:
        spans = [_span(span, text) for span in given.spans]
    if given.labels is not None and (strays := {span.label for span in spans} - given.labels):
        raise InputError(f'"labels" must list the label of every span, but lacks {min(strays)!r}')
    return Example(text, spans, _id(given.id), given.labels)


def check_depth(value: Any) -> None:
    """Refuses a member that would make its message, which is the first level, too deeply nested."""
    level = [value]
    for _ in range(MAX_DEPTH):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)
        ]
    raise InputError(f"the JSON is nested more than {MAX_DEPTH} deep")


def convert(record: Any, shape: type[Shape]) -> Shape:
    if not isinstance(record, dict):
        raise InputError("expected a JSON object")
    try:
        return msgspec.convert(record, shape, strict=False)  # pandas writes offsets as 3.0
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


def _id(given: str | int | None) -> str | None:
    return None if given is None else str(given)


def _span(given: _SpanRecord, text: str) -> Span:
    name = f"the {given.label!r} span {given.start}-{given.end}"
    if not 0 <= given.start < given.end <= len(text):
        raise InputError(f"{name} is empty or lies outside the text, which has {len(text)} characters")
    covered = text[given.start : given.end]
    if given.text not in (None, covered):
        raise InputError(f'{name} quotes a "text" that is not at those offsets (code points, end exclusive)')
    return Span(given.start, given.end, given.label, covered)
