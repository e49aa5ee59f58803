"""What a worker does, as a plain function of a batch of messages."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from tagengine import Model
from tagengine.documents import Document, Span
from tagengine.formats import jsonl
from tagstream.messages import Reason, Rejection, read_document
from tagstream.settings import Intake

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Tagged:
    id: str
    task: str
    spans: list[Span]
    message: bytes
    confidence: float
    """That of its weakest span; a half if it has none."""


Outcome = Tagged | Rejection


def tag_messages(
    values: Sequence[bytes | None], models: Mapping[str, Model[Any]], default_task: str, intake: Intake
) -> list[Outcome]:
    """One outcome for each value, in order. No value makes this raise."""
    outcomes: dict[int, Outcome] = {}
    by_task: defaultdict[str, dict[int, Document]] = defaultdict(dict)
    for position, value in enumerate(values):
        try:
            document = read_document(value, intake)
        except Rejection as rejection:
            # A fresh one, since a raised one keeps the whole input alive through its traceback.
            outcomes[position] = Rejection(rejection.reason, str(rejection), rejection.id)
            continue
        if (task := document.task or default_task) in models:
            by_task[task][position] = document
        else:
            detail = f"No model serves this task. The tasks served are: {', '.join(models)}."
            outcomes[position] = Rejection(Reason.UNKNOWN_TASK, detail, document.id)
    for task, documents in by_task.items():
        outcomes.update(zip(documents, _tag(list(documents.values()), models[task]), strict=True))
    return [outcomes[position] for position in range(len(values))]


def _tag(documents: Sequence[Document], model: Model[Any]) -> list[Outcome]:
    try:
        found = model.tag([document.text for document in documents])
        return [_tagged(document, model, spans) for document, spans in zip(documents, found, strict=True)]
    except Exception as error:
        # One document must not block its partition: find it, and let the others through.
        if len(documents) > 1:
            return [outcome for document in documents for outcome in _tag([document], model)]
        log.exception("Tagging a document failed", extra={"task": model.task.name})
        return [Rejection(Reason.TAGGING_FAILED, f"Tagging raised {type(error).__name__}.", documents[0].id)]


def _tagged(document: Document, model: Model[Any], spans: list[Span]) -> Tagged:
    record = jsonl.record(document, model, spans)
    confidence = min([span.confidence for span in spans], default=0.5)
    return Tagged(record["id"], model.task.name, spans, orjson.dumps(record), confidence)
