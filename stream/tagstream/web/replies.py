"""Writes replies, in the format that was asked for."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

import msgspec
from aiohttp import web
from lxml import etree

from tagengine.formats import inline, xml
from tagstream.web.errors import HttpError

MEDIA_TYPES = {"json": "application/json", "xml": "application/xml", "jsonl": "application/x-ndjson"}
"""The formats that can hold any record, a rejection included."""

_ACCEPTED = {media: name for name, media in MEDIA_TYPES.items()} | {"text/xml": "xml", "*/*": "json"}
_NOT_XML = re.compile(f"[{inline.FORBIDDEN}]")


class Reply(web.Response):
    refusals: Sequence[HttpError] = ()
    """Of a batch's items."""


def wanted(request: web.Request) -> str:
    """`?format=`, or else the best of the Accept header, or else JSON."""
    offers: list[tuple[float, bool, int, str]] = []
    for offer in request.headers.get("Accept", "").lower().split(","):
        media, quality = offer.partition(";")[0].strip(), re.search(r"q=([01](\.\d+)?)", offer)
        if media in _ACCEPTED and (weight := float(quality[1]) if quality else 1):
            offers.append((weight, media != "*/*", -len(offers), _ACCEPTED[media]))
    return request.query.get("format", "").lower() or (max(offers)[-1] if offers else "json")


def chosen(request: web.Request, formats: Collection[str]) -> str:
    if (format := wanted(request)) not in formats:
        raise HttpError(406, "unknown_format", f"The formats are: {', '.join(formats)}.")
    return format


def record(value: msgspec.Struct, format: str) -> bytes:
    """In XML, a record is an element named for its class, with its fields as attributes."""
    if format != "xml":
        return msgspec.json.encode(value) + b"\n" * (format == "jsonl")
    return etree.tostring(_element(value), encoding="utf-8") + b"\n"


def _element(value: msgspec.Struct) -> etree._Element:
    element = etree.Element(type(value).__name__.lower())
    for name, field in msgspec.structs.asdict(value).items():
        if isinstance(field, list):
            element.extend(map(_element, field))
        elif field is not None:
            element.set(name, _NOT_XML.sub("\ufffd", str(field)))
    return element


def in_shape(items: Sequence[bytes | HttpError], is_batch: bool, format: str) -> web.Response:
    """One message for one, an array for an array, in which a refusal keeps its place."""
    refusals = [item for item in items if isinstance(item, HttpError)]
    if refusals and not is_batch:
        raise refusals[0]
    parts = [record(item.body, format) if isinstance(item, HttpError) else item for item in items]
    body = (b"," if format == "json" else b"").join(parts)
    if is_batch and format != "jsonl":
        body = b"[%b]" % body if format == "json" else xml.HEADER.encode() + body + xml.FOOTER.encode()
    return reply(body, MEDIA_TYPES[format], refusals)


def reply(
    body: bytes, media_type: str, refusals: Sequence[HttpError] = (), charset: str | None = "utf-8"
) -> web.Response:
    headers = {"Tagstream-Rejected": str(len(refusals))}
    response = Reply(body=body, content_type=media_type, charset=charset, headers=headers)
    response.refusals = refusals
    return response


def refused(request: web.Request, refusal: HttpError) -> web.Response:
    format = "xml" if wanted(request) == "xml" else "json"
    return web.Response(
        status=refusal.status,
        body=record(refusal.body, format),
        content_type=MEDIA_TYPES[format],
        headers={401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}.get(refusal.status),
    )
