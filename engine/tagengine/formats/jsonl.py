"""JSON Lines: one document, tagged document or example a line. The same records travel as messages."""

from __future__ import annotations

import binascii
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec import UNSET

from tagengine.core import links
from tagengine.core.documents import Document, Example, Span, flatten
from tagengine.core.errors import InputError
from tagengine.core.layout import Layout
from tagengine.core.results import Item, Result, Values
from tagengine.core.unwrapping import is_wrapped
from tagengine.formats import inline
from tagengine.formats.messages import (
    DocumentMessage,
    ExampleMessage,
    GivenSpan,
    ItemMessage,
    StageMessage,
    StageSpan,
    TaggedMessage,
)
from tagengine.formats.paths import USUAL_PATHS, Paths, find
from tagengine.formats.reading import files
from tagengine.formats.source import within_limit
from tagengine.values import interpreted, kind_of

MAX_DEPTH = 64

Shape = TypeVar("Shape")

encode = msgspec.json.Encoder().encode


def message(result: Result) -> TaggedMessage:
    document, task = result.document, result.task
    return TaggedMessage(
        id := result.id,
        task.name,
        result.model,
        document.text,
        inline.of(result),
        document.meta,
        result.spans,
        result.confidence,
        interpreted(result),
        UNSET if result.items is None else list(map(_item, result.items)),
        _stages(result, id) if task.stages else UNSET,
        list(result.links) if result.links else UNSET,
        (result.items is None and document.layout) or UNSET,  # or else its first stage has it
    )


def _item(item: Item) -> ItemMessage:
    start, result = item
    values = interpreted(result, Values).shifted(start)
    return ItemMessage(result.id, result.task.name, result.model, start, item.end, result.confidence, values)


def _stages(whole: Result, whole_id: str) -> list[StageMessage]:
    """Those that the message does not show already, as itself or as an item."""
    stages = whole.inner()
    if whole.items is not None:
        # The stages that come with an item's kind are in its values, and would swell a long document.
        hidden = {id(item) for item in whole.parts} | {
            id(stage)
            for item in whole.parts
            for _, stage in item.stages
            if stage.task.name in kind_of(item.task).stages.values()
        }
        stages = [stage for stage in stages if id(stage.result) not in hidden]
    messages = []
    for start, result in stages:
        text, spans, layout = result.document.text, result.spans, result.document.layout
        end = start + len(text)
        if is_wrapped(text):
            seen = result.as_seen(whole)
            text, spans, layout = seen.text, list(seen.spans), seen.layout
        is_outer = bool(result.task.stages)
        shown = [
            StageSpan(s.start, s.end, s.label, UNSET if is_outer else s.text, s.confidence) for s in spans
        ]
        messages.append(
            StageMessage(result.id, result.task.name, result.model, whole_id, start, end, text, shown, layout)
        )
    return messages


def write(result: Result) -> bytes:
    return encode(message(result)) + b"\n"


def document(record: dict[str, Any], paths: Paths = USUAL_PATHS) -> Document:
    return read_document(unread_document(record, paths))


def read_document(given: DocumentMessage) -> Document:
    if given.text is not None:
        return as_document(given, Document(within_limit(given.text)))
    if given.content is None:
        raise InputError('only a service opens a "uri"; here, give the file itself')
    return as_document(given, file_document(decoded(given.content)))


def unread_document(record: dict[str, Any], paths: Paths = USUAL_PATHS) -> DocumentMessage:
    """With any file still unread."""
    own = record
    if isinstance(record, dict):
        places = {"text": paths.text_field, "id": paths.id_field, "task": paths.task_field}
        record = own | {name: find(own, path) for name, path in places.items() if path != name}
        if paths.meta_field != "meta":
            record["meta"] = {} if (meta := find(own, paths.meta_field)) is None else meta
        if record.get("text") is not None:  # then these may be the sender's own
            record |= {"content": None, "uri": None}
    given = convert(record, DocumentMessage)
    if given.text is given.content is given.uri is None:
        raise InputError(f'a document needs "{paths.text_field}", or a file as "content"')
    check_depth(given.meta)
    return completed(given, own, paths)


def completed(given: DocumentMessage, record: Any, paths: Paths) -> DocumentMessage:
    """With the type and the values that `paths` state."""
    given.type = given.type or (paths.type_of(given.uri) if given.uri else paths.text_type)
    if paths.fields:
        given.fields = (given.fields or {}) | paths.stated(lambda path: find(record, path))
    return given


def decoded(content: str) -> bytes:
    try:
        return binascii.a2b_base64(content.replace("\n", "").replace("\r", ""), strict_mode=True)
    except ValueError:
        raise InputError('"content" must be a file in base64') from None


def file_document(content: bytes) -> Document:
    """Of a PDF, Word or text file."""
    if not files.is_file(content):
        with suppress(UnicodeDecodeError):
            return Document(within_limit(content.decode("utf-8-sig")))
    return files.read_file(content)


def as_document(given: DocumentMessage, read: Document) -> Document:
    """`read` is what its text or its file gave."""
    text, corrected = read.text, given.corrected
    spans = None if corrected is None else flatten(_span(span, text) for span in corrected)
    layout = read.layout or _layout(given.layout, text)
    linked = links.checked(given.linked, len(text)) if given.linked else ()
    return Document(
        text,
        _id(given.id),
        given.task,
        given.meta,
        layout,
        spans,
        given.type,
        given.fields or {},
        links=linked,
    )


def example(record: dict[str, Any]) -> Example:
    return as_example(convert(record, ExampleMessage))


def as_example(given: ExampleMessage) -> Example:
    """Checked. Where there are both "spans" and "xml", the spans win."""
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
    return Example(text, spans, _id(given.id), given.labels, _layout(given.layout, text))


def _layout(layout: Layout, text: str) -> Layout:
    position = 0
    for stretch in layout:
        if not position <= stretch.start < stretch.end <= len(text):
            raise InputError(
                'the stretches of "text_layout" must lie in the text, in order, without overlapping'
            )
        position = stretch.end
    return layout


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
    match record:  # a tagged message with items gives its layout once, in the task's own stage
        case {"items": _, "text": str(text), "stages": [{"start": 0, "end": end, "text_layout": layout}, *_]}:
            record = {"text_layout": layout} | record if end == len(text) else record
    try:
        return msgspec.convert(record, shape, strict=False)  # pandas writes offsets as 3.0
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


def _id(given: str | int | None) -> str | None:
    return None if given is None else str(given)


def _span(given: GivenSpan, text: str) -> Span:
    name = f"the {given.label!r} span {given.start}-{given.end}"
    if not 0 <= given.start < given.end <= len(text):
        raise InputError(f"{name} is empty or lies outside the text, which has {len(text)} characters")
    covered = text[given.start : given.end]
    if given.text not in (None, covered):
        raise InputError(f'{name} quotes a "text" that is not at those offsets (code points, end exclusive)')
    return Span(given.start, given.end, given.label, covered)
