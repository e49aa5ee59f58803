"""What a worker does, as a plain function of a batch of messages."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import orjson

from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.core.results import Result, Tagger
from tagengine.domains.scholarly.tagger import with_manuscript
from tagengine.formats import WRITERS, jsonl
from tagstream.runtime.messages import Reason, Rejection, read_document
from tagstream.runtime.settings import MessageFields

MAX_WORK = 10**9
"""Characters times the square of the task's labels, which bounds the time and memory to decode a document."""
MAX_SPANS = 250_000
"""More would not fit the `tagged` topic, and writing them out takes much memory."""

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Tagged:
    result: Result
    message: bytes

    @property
    def id(self) -> str:
        return self.result.id

    @property
    def task(self) -> str:
        return self.result.task.name


Outcome = Tagged | Rejection


def choose_default_task(models: Mapping[str, Tagger], asked: str | None) -> str:
    """The task of messages that name none: the one asked for, or else the first model's."""
    served = with_manuscript(models)
    if (task := asked or next(iter(served))) not in served:
        raise InputError(f"No model serves the task '{task}'. The tasks served are: {', '.join(served)}.")
    return task


def tag_messages(
    values: Sequence[bytes | None],
    models: Mapping[str, Tagger],
    default_task: str,
    fields: MessageFields,
    formats: Sequence[str] = (),
) -> list[Outcome]:
    """One outcome for each value, in order. No value makes this raise."""
    models = with_manuscript(models)
    longest = {name: MAX_WORK // len(model.task.labels) ** 2 for name, model in models.items()}
    outcomes: dict[int, Outcome] = {}
    by_task: defaultdict[str, dict[int, Document]] = defaultdict(dict)
    for position, value in enumerate(values):
        try:
            document = read_document(value, fields)
        except Rejection as rejection:
            # A fresh one, since a raised one keeps the whole input alive through its traceback.
            outcomes[position] = Rejection(rejection.reason, str(rejection), rejection.id)
            continue
        if (task := document.task or default_task) not in models:
            detail = f"No model serves this task. The tasks served are: {', '.join(models)}."
            outcomes[position] = Rejection(Reason.UNKNOWN_TASK, detail, document.id)
        elif len(document.text) > longest[task]:
            detail = f"A task with so many labels takes texts of up to {longest[task]:,} characters."
            outcomes[position] = Rejection(Reason.DOCUMENT_TOO_LARGE, detail, document.id)
        else:
            by_task[task][position] = document
    for task, documents in by_task.items():
        outcomes.update(zip(documents, _tag(list(documents.values()), models[task], formats), strict=True))
    return [outcomes[position] for position in range(len(values))]


def _message(result: Result, formats: Sequence[str]) -> bytes:
    """With a field for each of `formats` that suits the task: JSON as it is, XML as a string."""
    record = jsonl.record(result)
    for name in formats:
        if (writer := WRITERS[name]).suits(result.task):
            document = writer.document([result], alone=True)
            record[name] = orjson.loads(document) if writer.media_type.endswith("json") else document.decode()
    return orjson.dumps(record)


def _outcome(result: Result, formats: Sequence[str]) -> Outcome:
    if len(result.spans) > MAX_SPANS:
        detail = f"The document has {len(result.spans):,} spans; the limit is {MAX_SPANS:,}."
        return Rejection(Reason.OUTPUT_TOO_LARGE, detail, result.id)
    return Tagged(result, _message(result, formats))


def _tag(documents: Sequence[Document], model: Tagger, formats: Sequence[str]) -> list[Outcome]:
    try:
        return [_outcome(result, formats) for result in model.results(documents)]
    except Exception as error:
        # One document must not block its partition: find it, and let the others through.
        if len(documents) > 1:
            return [outcome for document in documents for outcome in _tag([document], model, formats)]
        log.exception("Tagging a document failed", extra={"task": model.task.name})
        return [Rejection(Reason.TAGGING_FAILED, f"Tagging raised {type(error).__name__}.", documents[0].id)]
