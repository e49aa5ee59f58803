"""What an editor needs: a text's standing correction, and a document as corrections make it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from aiohttp import web

from tagengine import Example, InputError, Model, Span, Task
from tagengine.core.documents import flatten
from tagengine.core.layout import Layout
from tagengine.core.results import Result
from tagengine.core.unwrapping import Unwrapped
from tagengine.features.labelled import check_labels
from tagengine.formats import WRITERS, jsonl
from tagengine.formats.messages import DocumentMessage, ExampleMessage, GivenSpan, TaggedMessage
from tagengine.formats.reading.tables import OtherColumns
from tagengine.methods import memory
from tagstream.learning.corrections import Correction
from tagstream.learning.standing import Standing
from tagstream.runtime.settings import STORE_FAILURES
from tagstream.tagging.batch import tag_messages
from tagstream.web import bodies, replies, tagging
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import HttpError


class Text(msgspec.Struct):
    task: str
    text: str


class StandingCorrection(msgspec.Struct):
    """A save that starts from it gives its `revision` as `based_on`."""

    revision: str
    id: str
    author: str
    timestamp: int
    spans: list[GivenSpan]
    labels: tuple[str, ...] | None

    @classmethod
    def of(cls, correction: Correction | None) -> StandingCorrection | None:
        if not (each := correction):
            return None
        spans = [GivenSpan(*span, each.text[span[0] : span[1]]) for span in each.spans]
        return cls(each.revision, each.id, each.author, each.time, spans, each.labels)


class Found(msgspec.Struct):
    standing: StandingCorrection | None


class Edit(Text):
    spans: list[GivenSpan]


class Previewing(msgspec.Struct, forbid_unknown_fields=True):
    """`edits` replace the spans of whichever stages have their task and text. `output` names a format."""

    documents: Annotated[list[DocumentMessage], msgspec.Meta(min_length=1, max_length=bodies.MAX_BATCH)]
    edits: list[Edit] = []
    output: str | None = None
    is_table: bool = False
    """As /v1/files gave it. A table that is written then keeps the other columns."""


class Part(Text):
    """What one model was given. With its `spans` put right, it is valid feedback."""

    id: str
    model: str
    part_of: str | None
    spans: Sequence[Span]
    text_layout: Layout
    document: int
    depth: int
    start: int
    end: int
    anchors: list[tuple[int, int]]
    """Offsets in its text, each with that in the whole text, from which the two run side by side."""
    standing: StandingCorrection | None


class Previewed(msgspec.Struct):
    tagged: list[TaggedMessage]
    parts: list[Part]
    output: str | None = None
    output_error: str | None = None


def standing(call: Call) -> Found:
    """A text's newest correction that is not withdrawn, with its `revision`; or null."""
    asked = call.read(Text)
    found = call.service.learning.standing.catch_up().of(call.known(asked.task), asked.text)
    return Found(StandingCorrection.of(found))


def preview(call: Call) -> Previewed | web.Response:
    """Tag documents with saved corrections and `edits` in place of the model's spans. Stores nothing."""
    asked, service = call.read(Previewing), call.service
    format = replies.chosen(call.request, ["json", *WRITERS])
    models, known = service.live.models, service.learning.standing
    with suppress(*STORE_FAILURES):  # a save from an outdated start gets a conflict
        known.catch_up()
    amend = _Amender(known, {(each.task, each.text): _checked(each, models) for each in asked.edits})
    for each in asked.documents:
        each.linked = [*known.links(each.task or call.default_task, each.text or ""), *(each.linked or ())]
    values = [jsonl.encode(each) for each in asked.documents]
    results = tagging.results_of(tag_messages(values, models, call.default_task, service.fields, amend=amend))
    for result, given in zip(results, asked.documents, strict=True):
        if asked.is_table and isinstance(row := given.meta, dict):
            result.document.meta = OtherColumns({key: str(cell) for key, cell in row.items()})
    if format != "json":
        return tagging.document(call, results, True, WRITERS[format])
    parts = [part for at, whole in enumerate(results) for part in _parts(whole, whole, at, amend)]
    found = Previewed([jsonl.message(each) for each in results], parts)
    if asked.output is not None:
        try:
            found.output = _output(call, results, asked.output)
        except HttpError as refusal:
            found.output_error = refusal.body.detail
    return found


def _output(call: Call, results: list[Result], format: str) -> str:
    if format not in WRITERS:
        raise HttpError(406, "unknown_format", f"The formats are: {', '.join(WRITERS)}.")
    written = tagging.document(call, results, len(results) > 1, WRITERS[format])
    if not written.charset:
        raise HttpError(406, "unsuitable_format", f"{format} is not text. Ask for it with ?format=.")
    return written.text or ""


def _checked(edit: Edit, models: Mapping[str, Model[Any]]) -> Example:
    if edit.task not in models:
        raise HttpError(422, "unknown_task", f"The tasks are: {', '.join(models)}.")
    try:
        example = jsonl.as_example(ExampleMessage(edit.text, edit.spans))
        check_labels(example, models[edit.task].task)
    except InputError as error:
        raise HttpError(422, "invalid_correction", f"In an edit, {error}.") from None
    return example


class _Amender:
    def __init__(self, known: Standing, edits: Mapping[tuple[str, str], Example]) -> None:
        self._known, self._edits = known, edits
        self.used: dict[tuple[str, str], Correction | None] = {}
        """Read once, so that a part names the very correction that gave its spans."""

    def __call__(self, task: Task, text: str) -> memory.Correction | None:
        if (key := (task.name, text)) not in self.used:
            self.used[key] = self._known.of(*key)
        correction = self.used[key]
        if not (example := self._edits.get(key) or (correction and task.adapt(correction.example()))):
            return None
        spans = flatten(span for span in example.spans if span.label in task.labels)
        return memory.Correction(spans, {label for label in task.labels if not example.covers(label)})


def _parts(
    stage: Result, whole: Result, document: int, amend: _Amender, start: int = 0, depth: int = 0
) -> Iterator[Part]:
    if stage.items is None:
        seen, text = stage.as_seen(whole), stage.document.text
        anchors = [(0, 0)] if seen.text == text else Unwrapped(text).anchors
        yield Part(
            task=stage.task.name,
            text=seen.text,
            id=stage.id,
            model=stage.model,
            part_of=None if stage is whole else whole.id,
            spans=seen.spans,
            text_layout=seen.layout,
            document=document,
            depth=depth,
            start=start,
            end=start + len(text),
            anchors=[(own, start + offset) for own, offset in anchors],
            standing=StandingCorrection.of(amend.used.get((stage.task.name, seen.text))),
        )
        depth += 1
    for offset, inner in stage.stages:
        yield from _parts(inner, whole, document, amend, start + offset, depth)


ENDPOINTS = (
    Endpoint("POST", "/v1/feedback/standing", standing, Text, Found),
    Endpoint("POST", "/v1/preview", preview, Previewing, Previewed, query=("task", "format")),
)
