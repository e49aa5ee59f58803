"""Reads a request's body, within limits."""

from __future__ import annotations

import asyncio
import io
import re
from codecs import BOM_UTF8
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec
import numpy as np
from aiohttp import web

from tagengine.formats.jsonl import MAX_DEPTH
from tagstream.runtime import nesting
from tagstream.runtime.messages import MAX_MESSAGE_BYTES, holds_file
from tagstream.runtime.settings import MessageFields
from tagstream.web.errors import HttpError

MAX_BODY_BYTES = MAX_MESSAGE_BYTES
MAX_BATCH = 10_000
SMALL_BODY_BYTES = 2**18
LIGHT_BYTES = 2**15
"""So much text is tagged in a few hundredths of a second."""
MAX_HELD_BYTES = MAX_BODY_BYTES * 4 // 3
"""Of all larger bodies together, from their arrival until their replies are made."""
UPLOAD_SECONDS = 60
SLOWEST_UPLOAD = 2**18
"""Each so many bytes that arrive earn a second more."""
FILE_TYPES = ("application/pdf", "application/vnd.openxmlformats-officedocument.wordprocessingml.document")
TEXT_TYPES = {"text/plain": "plain", "text/html": "html", "application/xhtml+xml": "html"}

_JSON_OPENING = re.compile(rb'\s*(\{|\[\s*["{\]])')  # "[1] Smith, J." is a reference
_FILE_IN_FORM = re.compile(rb"%(25)?PDF-|PK(\x03\x04|%03%04)")


class Receiver:
    """A large body waits its turn unread, so that many at once take no more memory than a few."""

    def __init__(self) -> None:
        self._held = 0
        self._turn, self._freed = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def body(self, request: web.Request) -> AsyncIterator[bytes]:
        if (request.content_length or 0) > MAX_BODY_BYTES:
            raise _too_large()
        content, reserved = io.BytesIO(), 0
        try:
            if not await _read(request, content, SMALL_BODY_BYTES):
                size = None if "Content-Encoding" in request.headers else request.content_length
                reserved = await self._reserve(size or MAX_BODY_BYTES)
                if not await _read(request, content, MAX_BODY_BYTES):
                    raise _too_large()
            yield content.getvalue().removeprefix(BOM_UTF8)
        finally:
            self._held -= reserved
            self._freed.set()

    async def _reserve(self, size: int) -> int:
        async with self._turn:
            while self._held + size > MAX_HELD_BYTES:
                self._freed.clear()
                await self._freed.wait()
            self._held += size
        return size


async def _read(request: web.Request, content: io.BytesIO, most: int) -> bool:
    """Whether the body ended within so many bytes."""
    began = asyncio.get_running_loop().time()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS) as timeout:
            while chunk := await request.content.readany():
                content.write(chunk)
                if content.tell() > most:
                    return False
                timeout.reschedule(began + UPLOAD_SECONDS + content.tell() / SLOWEST_UPLOAD)
    except TimeoutError:
        detail = f"The body must arrive within {UPLOAD_SECONDS} s, and 1 s for each {SLOWEST_UPLOAD:,} bytes."
        raise HttpError(408, "timeout", detail) from None
    except (web.RequestPayloadError, ConnectionError):
        raise HttpError(400, "invalid_body", "The body is cut short or wrongly encoded.") from None
    return True


def _too_large() -> HttpError:
    return HttpError(413, "body_too_large", f"A request may have {MAX_BODY_BYTES:,} bytes.")


def is_heavy(body: bytes, fields: MessageFields) -> bool:
    """Whether it may take long to tag: it is large, or it holds or names a file."""
    if len(body) > LIGHT_BYTES or _FILE_IN_FORM.search(body):
        return True
    values = [body]
    if body.lstrip().startswith(b"["):
        with suppress(HttpError):
            values, _ = messages(body)
    return any(holds_file(value, fields) for value in values)


def is_json(body: bytes, content_type: str) -> bool:
    """curl calls any body a form, so only JSON, HTML and plain text are taken at their word."""
    return content_type.endswith("json") or (
        content_type not in TEXT_TYPES and bool(_JSON_OPENING.match(body))
    )


def decode(body: bytes, shape: Any) -> Any:
    _check_structure(body)
    try:
        return msgspec.json.decode(body, type=shape)
    except msgspec.ValidationError as error:
        raise HttpError(422, "invalid_field", f"{error}.") from None
    except msgspec.DecodeError as error:
        raise HttpError(400, "invalid_json", f"{error}.") from None
    except UnicodeDecodeError:
        raise HttpError(400, "invalid_utf8", "JSON must be in UTF-8.") from None


def messages(body: bytes) -> tuple[list[bytes], bool]:
    """Each message, undecoded so that it fails alone, and whether they came as an array."""
    if body.lstrip().startswith(b"["):
        return [bytes(raw) for raw in decode(body, list[msgspec.Raw])], True
    return [bytes(decode(body, msgspec.Raw))], False


async def count(body: bytes) -> int:
    """The messages of an array. Any other body is one, for all that is known before it is read."""
    if re.match(rb'\s*\[\s*["{]', body):
        shape = list[msgspec.Raw]
        with suppress(HttpError):
            is_light = len(body) <= LIGHT_BYTES
            return len(decode(body, shape) if is_light else await asyncio.to_thread(decode, body, shape))
    return 1


def _check_structure(body: bytes) -> None:
    """Measures depth and length before any object is built."""
    if nesting.has_too_many_parts(body):
        raise HttpError(413, "body_too_large", nesting.TOO_MANY_PARTS)
    marks, depths = nesting.structure(body)
    if depths.max(initial=0) > MAX_DEPTH:
        raise HttpError(400, "invalid_json", nesting.TOO_DEEP)
    if np.count_nonzero((marks == ord(",")) & (depths == 1)) >= MAX_BATCH:
        raise HttpError(413, "batch_too_large", f"A batch may have {MAX_BATCH:,} messages.")
