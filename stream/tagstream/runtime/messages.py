"""Reads a document from a message's bytes, or says why it cannot. See docs/messages.md."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import msgspec
import orjson

from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.formats import jsonl
from tagengine.formats.messages import NAMES, DocumentMessage, GivenSpan
from tagstream.runtime import nesting
from tagstream.runtime.settings import MessageFields

MAX_MESSAGE_BYTES = 8 * 2**20
MAX_QUOTED_BYTES = 64 * 2**10

# Members stay undecoded until asked for, so `meta` passes through digit for digit.
_Members = dict[str, msgspec.Raw]
_decode_object = msgspec.json.Decoder(_Members).decode
_decode_container = msgspec.json.Decoder(_Members | list[msgspec.Raw] | None).decode
_DECODERS = {
    field.name: msgspec.json.Decoder(field.type | None)
    for field in msgspec.structs.fields(DocumentMessage)
    if field.name != "meta"
}


class Reason(StrEnum):
    INVALID_UTF8 = "invalid_utf8"
    INVALID_JSON = "invalid_json"
    INVALID_FIELD = "invalid_field"
    EMPTY_DOCUMENT = "empty_document"
    DOCUMENT_TOO_LARGE = "document_too_large"
    BATCH_TOO_LARGE = "batch_too_large"
    UNKNOWN_TASK = "unknown_task"
    TAGGING_FAILED = "tagging_failed"
    OUTPUT_TOO_LARGE = "output_too_large"
    INVALID_CORRECTION = "invalid_correction"
    UNKNOWN_LABEL = "unknown_label"


class Rejection(InputError):
    """Why one message was not tagged. The detail never quotes the message."""

    def __init__(self, reason: Reason, detail: str, id: str | None = None) -> None:
        super().__init__(detail)
        self.reason = reason
        self.id = id


def read_document(value: bytes | None, fields: MessageFields) -> Document:
    """The document in a JSON object or in plain text. Raises `Rejection`."""
    value = value or b""
    if len(value) > MAX_MESSAGE_BYTES:
        detail = f"The message has {len(value):,} bytes; the limit is {MAX_MESSAGE_BYTES:,}."
        raise Rejection(Reason.DOCUMENT_TOO_LARGE, detail)
    try:
        content = value.decode("utf-8-sig")
        if content.lstrip().startswith("{"):
            check_nesting(value)
            document = _from_json(content, fields)
        else:
            document = Document(content)
    except UnicodeDecodeError as error:
        raise Rejection(Reason.INVALID_UTF8, f"Byte {error.start} is not UTF-8: {error.reason}.") from None
    except msgspec.DecodeError as error:
        raise Rejection(Reason.INVALID_JSON, f"{error}.") from None
    if len(document.text) > fields.max_text_length:
        detail = f"The text has {len(document.text):,} characters; the limit is {fields.max_text_length:,}."
        raise Rejection(Reason.DOCUMENT_TOO_LARGE, detail, document.id)
    if not document.text.strip():
        raise Rejection(Reason.EMPTY_DOCUMENT, "The document has no text.", document.id)
    return document


def check_nesting(value: bytes) -> None:
    if nesting.is_too_deep(value):
        raise Rejection(Reason.INVALID_JSON, nesting.TOO_DEEP)


def document_message(document: Document) -> bytes:
    corrected = msgspec.convert(document.corrected, list[GivenSpan] | None, from_attributes=True)
    meta = {} if document.meta is None else document.meta
    return jsonl.encode(
        DocumentMessage(document.text, document.id, document.task, meta, document.layout, corrected)
    )


def rejected_message(
    rejection: Rejection,
    source: Mapping[str, object],
    value: bytes | None,
    quoted_bytes: int = MAX_QUOTED_BYTES,
) -> bytes:
    return orjson.dumps(
        {
            "id": rejection.id,
            "reason": rejection.reason,
            "detail": str(rejection),
            "source": source,
            "input": None if value is None else value[:quoted_bytes].decode(errors="backslashreplace"),
            "truncated": len(value or b"") > quoted_bytes,
        }
    )


def _from_json(content: str, fields: MessageFields) -> Document:
    members = _decode_object(content)
    id = _read(members, "id", fields.id_field)
    id = None if id in (None, "") else str(id)
    if (text := _read(members, "text", fields.text_field, id)) is None:
        raise Rejection(Reason.INVALID_FIELD, f"The message has no field '{fields.text_field}'.", id)
    task, meta = _read(members, "task", fields.task_field, id), _find(members, fields.meta_field)
    given = DocumentMessage(text, id, task, {} if meta is None else meta.copy())
    if not members.keys().isdisjoint(NAMES.values()):
        given.layout = _read(members, "layout", NAMES["layout"], id) or ()
        given.corrected = _read(members, "corrected", NAMES["corrected"], id)
    try:
        return jsonl.as_document(given)
    except InputError as error:
        raise Rejection(Reason.INVALID_FIELD, f"{error}.", id) from None


def _read(members: _Members, field: str, path: str, id: str | None = None) -> Any:
    try:
        raw = _find(members, path)
        return None if raw is None else _DECODERS[field].decode(raw)
    except msgspec.ValidationError as error:
        raise Rejection(Reason.INVALID_FIELD, f"Field '{path}': {error}.", id) from None


def _find(container: Any, path: str) -> msgspec.Raw | None:
    step, _, rest = path.partition(".")
    if isinstance(container, list):
        container = {str(index): item for index, item in enumerate(container)}
    raw: msgspec.Raw | None = container.get(step) if container else None
    return _find(_decode_container(raw), rest) if rest and raw is not None else raw
