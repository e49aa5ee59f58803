"""The fields and files of a multipart body."""

from __future__ import annotations

from typing import NamedTuple

from multipart import MultipartError, MultipartSegment, PushMultipartParser, parse_options_header

from tagstream.web.bodies import MAX_BATCH
from tagstream.web.errors import HttpError


class Part(NamedTuple):
    name: str | None
    filename: str | None
    content: bytes


def parts(body: bytes, content_type: str) -> list[Part]:
    """`content_type` is the whole header, with its boundary."""
    found: list[tuple[MultipartSegment, list[bytes]]] = []
    try:
        boundary = parse_options_header(content_type)[1].get("boundary", "")
        with PushMultipartParser(boundary, max_segment_count=MAX_BATCH) as parser:
            for event in parser.parse(body):
                if isinstance(event, MultipartSegment):
                    found.append((event, []))
                elif event:
                    found[-1][1].append(event)
    except MultipartError as error:
        raise HttpError(400, "invalid_body", f"The multipart body cannot be read: {error}.") from None
    return [Part(segment.name, segment.filename, b"".join(chunks)) for segment, chunks in found]
