"""Tagging and explaining."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import orjson
from aiohttp import web

from tagengine.core.errors import InputError
from tagengine.core.explanation import Explanation
from tagengine.core.results import Result
from tagengine.formats import WRITERS
from tagengine.formats.messages import DocumentMessage, TaggedMessage
from tagengine.formats.reading.files import is_file
from tagengine.formats.writing.output import Writer
from tagengine.formats.writing.tables import TableWriter
from tagengine.pipeline import steps
from tagengine.pipeline.stages import Pipeline
from tagstream.monitoring import metrics
from tagstream.runtime.messages import Upload, Value, read_document
from tagstream.tagging.batch import Outcome, Tagged, pipeline_of, tag_messages
from tagstream.web import bodies, forms, replies
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import HttpError, Rejected

MAX_EXPLAINED_LENGTH = 20_000


class Explained(msgspec.Struct):
    task: str
    model: str
    explanations: list[Explanation]


def tag(call: Call) -> web.Response:
    """Tag a document, an array of them, text or files. Replies with `tagged` messages."""
    format = replies.chosen(call.request, ["json", *WRITERS])
    values, is_batch = _documents(call)
    outcomes = outcomes_of(call, values, call.default_task)
    if format not in replies.MEDIA_TYPES:
        return document(call, results_of(outcomes), is_batch, WRITERS[format])
    items = [
        _written(outcome, format) if isinstance(outcome, Tagged) else HttpError.of(outcome)
        for outcome in outcomes
    ]
    return replies.in_shape(items, is_batch, format)


def outcomes_of(call: Call, values: Sequence[Value], task: str) -> list[Outcome]:
    call.work.holds(len(values))
    with metrics.BATCH_DURATION.time():
        outcomes = tag_messages(values, call.service.live.models, task, call.service.fields)
    call.work.tagged += [each for each in outcomes if isinstance(each, Tagged)]
    return outcomes


def results_of(outcomes: list[Outcome]) -> list[Result]:
    """For a reply that has no place for a rejection, so that one refuses the request."""
    for outcome in outcomes:
        if not isinstance(outcome, Tagged):
            raise HttpError.of(outcome)
    return [outcome.result for outcome in outcomes if isinstance(outcome, Tagged)]


def explain(call: Call) -> Explained:
    """The spans of one document, text or file, each with the features behind it."""
    values, is_batch = _documents(call)
    if is_batch:
        raise HttpError(422, "invalid_field", "Send one document, not an array.")
    document = read_document(values[0], replace(call.service.fields, max_text_length=MAX_EXPLAINED_LENGTH))
    models = call.service.live.models
    if not (model := models.get(document.task or call.default_task)):
        raise HttpError(422, "unknown_task", f"The tasks are: {', '.join(models)}.", document.id)
    return Explained(model.task.name, model.version, steps.explain(document, model))


def _documents(call: Call) -> tuple[Sequence[Value], bool]:
    content_type, id = call.request.content_type, call.request.query.get("id") or None
    if content_type.startswith("multipart/"):
        parts = forms.parts(call.body, call.request.headers["Content-Type"])
        if not parts or any(part.filename is None for part in parts):
            detail = "Each part must be a file: curl -F file=@FILE. Give the task and format in the query."
            raise HttpError(415, "invalid_body", detail)
        if len(parts) == 1:
            return [Upload(parts[0].content, id or parts[0].filename or None, parts[0].filename)], False
        return [Upload(part.content, part.filename or None, part.filename) for part in parts], True
    if is_file(call.body) or content_type in bodies.FILE_TYPES:
        return [Upload(call.body, id)], False
    if bodies.is_json(call.body, content_type):
        values, is_batch = bodies.messages(call.body)
        return [value if value.startswith(b"{") else b'{"text":%b}' % value for value in values], is_batch
    try:
        text, type = call.body.decode(call.request.charset or "utf-8"), bodies.TEXT_TYPES.get(content_type)
        return [orjson.dumps({"id": id, "text": text, "text_type": type})], False
    except (ValueError, LookupError, orjson.JSONEncodeError):
        raise HttpError(400, "invalid_utf8", "The text is not in UTF-8, or in the charset named.") from None


def _written(tagged: Tagged, format: str) -> bytes:
    return tagged.message if format == "json" else WRITERS[format].document([tagged.result], alone=True)


def document(call: Call, results: list[Result], is_batch: bool, writer: Writer | TableWriter) -> web.Response:
    try:
        if isinstance(writer, TableWriter):
            model = _pipeline(call, results[0].task.name if results else call.default_task)
            table = writer.document(results, task=model.task, stages=model.tasks)
            return replies.reply(table, writer.media_type, charset=None if writer.is_binary else "utf-8")
        return replies.reply(writer.document(results, alone=not is_batch), writer.media_type)
    except InputError as error:
        raise HttpError(406, "unsuitable_format", str(error)) from None


def _pipeline(call: Call, task: str) -> Pipeline:
    if task not in (models := call.service.live.models):
        raise HttpError(422, "unknown_task", f"The tasks are: {', '.join(models)}.")
    return pipeline_of(task, models)


ENDPOINTS = (
    Endpoint(
        "POST",
        "/v1/tag",
        tag,
        DocumentMessage | list[DocumentMessage | str],
        (TaggedMessage, Rejected),
        pool="tagging",
        query=("task", "format", "id"),
        takes_files=True,
    ),
    Endpoint(
        "POST",
        "/v1/explain",
        explain,
        DocumentMessage,
        Explained,
        pool="explaining",
        query=("task",),
        takes_files=True,
    ),
)
