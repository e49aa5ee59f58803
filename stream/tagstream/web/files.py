"""Reading a file as the command does, and drawing a PDF's pages. Nothing of the file outlasts the request."""

from __future__ import annotations

import msgspec

from tagengine.core.errors import InputError
from tagengine.formats import Hints, reader_of, source
from tagengine.formats.messages import DocumentMessage
from tagengine.formats.reading.pdf import pictures
from tagengine.formats.reading.tables import OtherColumns
from tagstream.runtime.messages import as_message
from tagstream.tagging.batch import MAX_BATCH_CHARACTERS
from tagstream.web.bodies import MAX_BATCH
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import HttpError


class Read(msgspec.Struct):
    documents: list[DocumentMessage]
    is_table: bool
    """Whether each document's `meta` is the other columns of its row."""


def read_file(call: Call) -> Read:
    """Read the body as `tagstream tag` would read a file called `name`. Gives its documents, untagged."""
    query, models = call.request.query, call.service.live.models
    if not (model := models.get(call.default_task)):
        raise HttpError(422, "unknown_task", f"The tasks are: {', '.join(models)}.")
    name, hints = query.get("name") or "file", Hints(text_column=query.get("text_column") or None)
    read, characters = Read([], False), 0
    try:
        file = source.in_memory(name, call.body, model.task.split, hints.about(model.task))
        for document in reader_of(file).documents(file):
            read.documents.append(as_message(document))
            read.is_table = isinstance(document.meta, OtherColumns)
            characters += len(document.text)
            if len(read.documents) > MAX_BATCH or characters > MAX_BATCH_CHARACTERS:
                limit = f"{MAX_BATCH:,} documents and {MAX_BATCH_CHARACTERS:,} characters"
                detail = f"A file may have {limit} here. Divide it, or give it to `tagstream tag`."
                raise HttpError(413, "batch_too_large", detail)
    except InputError as error:
        raise HttpError(422, "unreadable_file", f"{error}.") from None
    if not read.documents:
        raise HttpError(422, "empty_document", f"{name}: the file holds no text.")
    return read


def draw_pages(call: Call) -> pictures.Pictures:
    """The sizes of a PDF's pages, and a JPEG in base64 of each `page` named, `width` pixels wide."""
    query = call.request.query
    try:
        pages, width = msgspec.convert(
            (query.getall("page", []), query.get("width", 1200)), tuple[list[int], int], strict=False
        )
        return pictures.draw(call.body, pages, width)
    except msgspec.ValidationError:
        raise HttpError(422, "invalid_field", "`page` and `width` must be whole numbers.") from None
    except InputError as error:
        raise HttpError(422, "unreadable_file", f"The pages cannot be drawn: {error}.") from None


ENDPOINTS = (
    Endpoint(
        "POST", "/v1/files", read_file, bytes, Read, pool="heavy", query=("task", "name", "text_column")
    ),
    Endpoint(
        "POST", "/v1/pages", draw_pages, bytes, pictures.Pictures, pool="heavy", query=("page", "width")
    ),
)
