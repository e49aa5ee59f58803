"""What a worker does, as a plain function of a batch of messages."""

from __future__ import annotations

import logging
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import msgspec

from tagengine import Document, Example, Model, Pipeline
from tagengine.core.documents import MAX_TEXT_LENGTH
from tagengine.core.errors import InputError, ModelError
from tagengine.core.results import Result
from tagengine.features.labelled import check_labels
from tagengine.features.tokens import Tokens
from tagengine.formats import WRITERS, jsonl
from tagengine.pipeline.steps import Amend
from tagstream.runtime.messages import Reason, Rejection, Upload, Value, read_document
from tagstream.runtime.settings import MessageFields

MAX_WORK = 10**9
"""Characters times the square of the task's labels, which bounds the time and memory to decode a document."""
MAX_TOKENS = 1_500_000
"""More than the longest thesis has. Each may become a span, which takes far more memory than its text."""
MAX_SPANS = 250_000
"""More would not fit the `tagged` topic, and writing them out takes much memory."""
MAX_BATCH_CHARACTERS = 2 * MAX_TEXT_LENGTH
"""All results are held at once, and a few bytes can name a long file."""
LONG_BATCH_CHARACTERS = 10**6
"""Threads take turns with longer batches, which need much memory."""

_KNOWN_GOOD = "A plain line, with 1 number."
_long_batch = threading.Lock()

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Tagged:
    result: Result
    message: bytes


Outcome = Tagged | Rejection


def choose_default_task(models: Mapping[str, Model[Any]], asked: str | None) -> str:
    """The task of messages that name none: the one asked for, or else the first model's."""
    for model in models.values():
        Pipeline(model, models.get)  # refuses a missing stage now, rather than at the first document
    if (task := asked or next(iter(models))) not in models:
        raise InputError(f"No model serves the task '{task}'. The tasks served are: {', '.join(models)}.")
    return task


def tag_messages(
    values: Sequence[Value],
    models: Mapping[str, Model[Any]],
    default_task: str,
    fields: MessageFields,
    formats: Sequence[str] = (),
    amend: Amend | None = None,
) -> list[Outcome]:
    """One outcome for each value, in order. No value makes this raise; a broken model or an outage does."""
    outcomes: dict[int, Outcome] = {}
    by_task: defaultdict[str, dict[int, Document]] = defaultdict(dict)
    characters = 0
    for position, value in enumerate(values):
        try:
            if characters >= MAX_BATCH_CHARACTERS:
                detail = f"Its batch has {MAX_BATCH_CHARACTERS:,} characters of text already. Send it again."
                raise Rejection(
                    Reason.BATCH_TOO_LARGE, detail, value.id if isinstance(value, Upload) else None
                )
            document = read_document(value, fields)
            _check(document, models, task := document.task or default_task)
            by_task[task][position] = document
            characters += len(document.text)
        except Rejection as rejection:
            # A fresh one, since a raised one keeps the whole input alive through its traceback.
            outcomes[position] = Rejection(rejection.reason, str(rejection), rejection.id)
    for task, documents in by_task.items():
        with _long_batch if characters > LONG_BATCH_CHARACTERS else nullcontext():
            tagged = _tag(list(documents.values()), pipeline_of(task, models), formats, amend)
        outcomes.update(zip(documents, tagged, strict=True))
    return [outcomes[position] for position in range(len(values))]


def pipeline_of(task: str, models: Mapping[str, Model[Any]]) -> Pipeline:
    try:
        return Pipeline(models[task], models.get)
    except InputError as error:
        raise ModelError(f"The models of {task} do not fit together: {error}.") from None


def _check(document: Document, models: Mapping[str, Model[Any]], task: str) -> None:
    if not (model := models.get(task)):
        detail = f"No model serves this task. The tasks served are: {', '.join(models)}."
        raise Rejection(Reason.UNKNOWN_TASK, detail, document.id)
    if len(document.text) > (longest := MAX_WORK // len(model.task.labels) ** 2):
        detail = f"A task with so many labels takes texts of up to {longest:,} characters."
        raise Rejection(Reason.DOCUMENT_TOO_LARGE, detail, document.id)
    if len(document.text) > MAX_TOKENS and len(Tokens([document.text], "fine")) > MAX_TOKENS:
        detail = f"The text has more than {MAX_TOKENS:,} words, numbers and marks."
        raise Rejection(Reason.DOCUMENT_TOO_LARGE, detail, document.id)
    if document.corrected:
        try:
            check_labels(Example(document.text, document.corrected), model.task)
        except InputError as error:
            raise Rejection(Reason.UNKNOWN_LABEL, f"{error}.", document.id) from None


def _tag(
    documents: Sequence[Document], pipeline: Pipeline, formats: Sequence[str], amend: Amend | None
) -> list[Outcome]:
    try:
        return [_outcome(result, formats) for result in pipeline.results(documents, amend)]
    except Exception as error:
        _check_models(pipeline, formats)
        # One document must not block its partition: find it, and let the others through.
        if len(documents) > 1:
            halves = documents[: len(documents) // 2], documents[len(documents) // 2 :]
            return [outcome for half in halves for outcome in _tag(half, pipeline, formats, amend)]
        log.exception("Tagging a document failed", extra={"task": pipeline.task.name})
        return [Rejection(Reason.TAGGING_FAILED, f"Tagging raised {type(error).__name__}.", documents[0].id)]


def _check_models(pipeline: Pipeline, formats: Sequence[str]) -> None:
    """Each stage on its own, since a plain text may never reach it."""
    for name, model in pipeline.models.items():
        try:
            for result in Pipeline(model, pipeline.models.get).results([Document(_KNOWN_GOOD)]):
                _outcome(result, formats)
        except Exception as error:
            log.exception("A model fails on a known-good text", extra={"task": name, "model": model.version})
            raise ModelError(
                f"The model {model.version} of {name} raises {type(error).__name__} on a known-good text, "
                "so no document was rejected. Roll it back, or publish another."
            ) from None


def _outcome(result: Result, formats: Sequence[str]) -> Outcome:
    """The message has a field for each of `formats` that suits the task: JSON as it is, XML as a string."""
    if len(result.spans) > MAX_SPANS:
        detail = f"The document has {len(result.spans):,} spans; the limit is {MAX_SPANS:,}."
        return Rejection(Reason.OUTPUT_TOO_LARGE, detail, result.id)
    message = jsonl.encode(jsonl.message(result))
    for name in formats:
        if (writer := WRITERS[name]).suits(result.task):
            document = writer.document([result], alone=True)
            value = msgspec.json.decode(document) if writer.media_type.endswith("json") else document.decode()
            message = b'%b,"%b":%b}' % (message[:-1], name.encode(), jsonl.encode(value))
    return Tagged(result, message)
