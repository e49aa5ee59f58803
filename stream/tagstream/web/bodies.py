"""Reads a request's body, within limits."""

from __future__ import annotations

import asyncio
import re
from codecs import BOM_UTF8
from typing import Any

import msgspec
import numpy as np
from aiohttp import web

from tagengine.formats.jsonl import MAX_DEPTH
from tagstream.runtime import nesting
from tagstream.runtime.messages import MAX_MESSAGE_BYTES
from tagstream.web.errors import HttpError

MAX_BODY_BYTES = MAX_MESSAGE_BYTES
MAX_BATCH = 10_000
UPLOAD_SECONDS = 60

_JSON_OPENING = re.compile(rb'\s*(\{|\[\s*["{\]])')  # "[1] Smith, J." is a reference


async def receive(request: web.Request) -> bytes:
    too_large = HttpError(413, "body_too_large", f"A request may have {MAX_BODY_BYTES:,} bytes.")
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise too_large
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            return (await request.read()).removeprefix(BOM_UTF8)
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError:
        raise HttpError(408, "timeout", f"The body must arrive within {UPLOAD_SECONDS} s.") from None
    except (web.RequestPayloadError, ConnectionError):
        raise HttpError(400, "invalid_body", "The body is cut short or wrongly encoded.") from None


def is_json(body: bytes, content_type: str) -> bool:
    """curl calls any body a form, so only JSON and plain text are taken at their word."""
    return content_type.endswith("json") or (content_type != "text/plain" and bool(_JSON_OPENING.match(body)))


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


def _check_structure(body: bytes) -> None:
    """Measures depth and length before any object is built."""
    marks, depths = nesting.structure(body)
    if depths.max(initial=0) > MAX_DEPTH:
        raise HttpError(400, "invalid_json", nesting.TOO_DEEP)
    if np.count_nonzero((marks == ord(",")) & (depths == 1)) >= MAX_BATCH:
        raise HttpError(413, "batch_too_large", f"A batch may have {MAX_BATCH:,} messages.")
