"""Reads a document from a message's bytes, or says why it cannot. See docs/messages.md."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec
import orjson

from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.formats import jsonl
from tagengine.formats.messages import NAMES, DocumentMessage, GivenSpan
from tagengine.formats.paths import find
from tagengine.formats.reading.files import MAX_FILE_BYTES, is_file
from tagstream.runtime import nesting, uris
from tagstream.runtime.settings import MessageFields

MAX_MESSAGE_BYTES = MAX_FILE_BYTES * 3 // 2
"""Room for the largest file in base64."""
MAX_RECORD_BYTES = 16 * 2**20
"""What the topics of documents and corrections take, unless their operator says otherwise."""
MAX_OUTPUT_BYTES = 64 * 2**20
"""A broker hangs up without an answer on a request past its socket limit, so a larger one is not tried."""
MAX_QUOTED_BYTES = 64 * 2**10
QUOTED_OF_A_FILE = 64

_MAY_NAME_FILE = re.compile(rb'"content"|"uri"|\\u00[67]')
_CONTENT = re.compile(rb'("content"\s*:\s*"[\w+/]{%d})[\w+/=\\]+(?<!\\)' % QUOTED_OF_A_FILE)

# Members stay undecoded until asked for, so `meta` passes through digit for digit.
_Members = dict[str, msgspec.Raw]
_decode_object = msgspec.json.Decoder(_Members).decode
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
    UNREADABLE_FILE = "unreadable_file"
    URI_NOT_ALLOWED = "uri_not_allowed"
    UNREADABLE_URI = "unreadable_uri"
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


class Upload(NamedTuple):
    """A file that came with no message around it."""

    content: bytes
    id: str | None = None
    name: str | None = None


Value = bytes | Upload | None


def read_document(value: Value, fields: MessageFields) -> Document:
    """The document in a JSON object, a file or plain text. Raises `Rejection`, or `OutageError`."""
    if isinstance(value, bytes) and is_file(value):
        value = Upload(value)
    given = (
        DocumentMessage(id=value.id, type=fields.type_of(value.name))
        if isinstance(value, Upload)
        else read_message(value, fields)
    )
    id = None if given.id is None else str(given.id)
    read = _file(value, given, fields, id) if given.text is None else Document(given.text)
    if len(read.text) > fields.max_text_length:
        detail = f"The text has {len(read.text):,} characters; the limit is {fields.max_text_length:,}."
        raise Rejection(Reason.DOCUMENT_TOO_LARGE, detail, id)
    if not read.text.strip():
        raise Rejection(Reason.EMPTY_DOCUMENT, "The document has no text.", id)
    try:
        return jsonl.as_document(given, read)
    except InputError as error:
        raise Rejection(Reason.INVALID_FIELD, f"{error}.", id) from None


def read_message(value: bytes | None, fields: MessageFields) -> DocumentMessage:
    """A JSON object or plain text. Any file that it holds or names is still unread."""
    value = value or b""
    if len(value) > MAX_MESSAGE_BYTES:
        detail = f"The message has {len(value):,} bytes; the limit is {MAX_MESSAGE_BYTES:,}."
        raise Rejection(Reason.DOCUMENT_TOO_LARGE, detail)
    try:
        content = value.removeprefix(BOM_UTF8).decode()  # the codec utf-8-sig is several times slower
        if not content.lstrip().startswith("{"):
            return DocumentMessage(content, type=fields.text_type)
        check_nesting(value)
        return _from_json(content, fields)
    except UnicodeDecodeError as error:
        raise Rejection(Reason.INVALID_UTF8, f"Byte {error.start} is not UTF-8: {error.reason}.") from None
    except msgspec.DecodeError as error:
        raise Rejection(Reason.INVALID_JSON, f"{error}.") from None


def holds_file(value: bytes | None, fields: MessageFields) -> bool:
    """Or names one. Its size then says little about the work that it brings."""
    if value and _MAY_NAME_FILE.search(value):
        with suppress(Rejection):
            if read_message(value, fields).text is None:
                return True
    return is_file(value or b"")


def _file(value: Value, given: DocumentMessage, fields: MessageFields, id: str | None) -> Document:
    reason = Reason.INVALID_FIELD
    try:
        if isinstance(value, Upload):
            content = value.content
        else:
            content = (
                fields.uris.read(given.uri or "") if given.content is None else jsonl.decoded(given.content)
            )
        reason = Reason.DOCUMENT_TOO_LARGE if len(content) > MAX_FILE_BYTES else Reason.UNREADABLE_FILE
        return jsonl.file_document(content)
    except uris.NotAllowed as error:
        raise Rejection(Reason.URI_NOT_ALLOWED, str(error), id) from None
    except uris.Unreadable as error:
        raise Rejection(Reason.UNREADABLE_URI, str(error), id) from None
    except InputError as error:
        cause = str(error)
        raise Rejection(reason, f"{cause[:1].upper()}{cause[1:]}.", id) from None


def check_nesting(value: bytes) -> None:
    if nesting.has_too_many_parts(value):
        raise Rejection(Reason.DOCUMENT_TOO_LARGE, nesting.TOO_MANY_PARTS)
    if nesting.is_too_deep(value):
        raise Rejection(Reason.INVALID_JSON, nesting.TOO_DEEP)


def as_message(document: Document) -> DocumentMessage:
    corrected = msgspec.convert(document.corrected, list[GivenSpan] | None, from_attributes=True)
    meta = {} if document.meta is None else document.meta
    return DocumentMessage(
        document.text,
        document.id,
        document.task,
        meta,
        document.layout,
        corrected,
        type=document.type,
        fields=dict(document.fields) or None,
        linked=list(document.links) or None,
    )


def document_message(document: Document) -> bytes:
    return jsonl.encode(as_message(document))


def rejected_message(
    rejection: Rejection,
    source: Mapping[str, object],
    value: bytes | None,
    quoted_bytes: int = MAX_QUOTED_BYTES,
) -> bytes:
    quoted = None if value is None else _without_file(value)[:quoted_bytes]
    return orjson.dumps(
        {
            "id": rejection.id,
            "reason": rejection.reason,
            "detail": str(rejection),
            "source": source,
            "input": None if quoted is None else quoted.decode(errors="backslashreplace"),
            "truncated": quoted != value,
            "size": len(value or b""),
        }
    )


def _without_file(value: bytes) -> bytes:
    """Of a file only the opening, which shows its format. That leaves room for the fields after it."""
    return value[:QUOTED_OF_A_FILE] if is_file(value) else _CONTENT.sub(rb"\1...", value, count=1)


def _from_json(content: str, fields: MessageFields) -> DocumentMessage:
    members = _decode_object(content)

    def place(path: str, usual: str) -> str:
        return (
            usual
            if fields.takes_usual and usual in members and path.partition(".")[0] not in members
            else path
        )

    id = _read(members, "id", place(fields.id_field, "id"))
    id = None if id in (None, "") else str(id)
    text = _read(members, "text", place(fields.text_field, "text"), id)
    task = _read(members, "task", place(fields.task_field, "task"), id)
    meta = find(members, place(fields.meta_field, "meta"))
    given = DocumentMessage(text, id, task, {} if meta is None else meta.copy())
    if text is None:  # or else these may be the sender's own
        given.content, given.uri = (_read(members, name, name, id) for name in ("content", "uri"))
        if given.content is given.uri is None:
            detail = f"The message has no field '{fields.text_field}', 'content' or 'uri'."
            raise Rejection(Reason.INVALID_FIELD, detail, id)
    if "items" in members:  # a tagged message gives its layout once, in the task's own stage
        with suppress(Rejection, msgspec.ValidationError):
            if text and bytes(find(members, "stages.0.end") or b"") == b"%d" % len(text):
                given.layout = _read(members, "layout", f"stages.0.{NAMES['layout']}") or ()
    if not members.keys().isdisjoint(NAMES.values()):
        given.layout = _read(members, "layout", NAMES["layout"], id) or given.layout
        given.corrected = _read(members, "corrected", NAMES["corrected"], id)
        given.linked = _read(members, "linked", NAMES["linked"], id)
        given.type, given.fields = (_read(members, name, NAMES[name], id) for name in ("type", "fields"))
    try:
        return jsonl.completed(given, members, fields)
    except InputError as error:
        raise Rejection(Reason.INVALID_FIELD, f"{str(error).replace('the', 'The', 1)}.", id) from None


def _read(members: _Members, field: str, path: str, id: str | None = None) -> Any:
    try:
        raw = find(members, path)
        return None if raw is None else _DECODERS[field].decode(raw)
    except msgspec.ValidationError as error:
        raise Rejection(Reason.INVALID_FIELD, f"Field '{path}': {error}.", id) from None
