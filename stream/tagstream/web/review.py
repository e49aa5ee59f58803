"""The review queue."""

from __future__ import annotations

from typing import Annotated

import msgspec

from tagengine import Span
from tagengine.core.layout import Layout
from tagstream.learning import uploads
from tagstream.learning.review import Queue, key_of
from tagstream.tagging.batch import pipeline_of
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import HttpError

Seat = Annotated[str, msgspec.Meta(max_length=64)]
"""Tells apart those who share a name, as all do without tokens. Each tab of the console has its own."""


class Reference(msgspec.Struct):
    task: str
    id: str


class Seated(Reference):
    seat: Seat = ""


class Claiming(msgspec.Struct, forbid_unknown_fields=True):
    """`besides` lists the documents already in hand, so that the next can be fetched ahead."""

    task: str | None = None
    besides: Annotated[list[Reference], msgspec.Meta(max_length=100)] = []
    seat: Seat = ""


class ReviewItem(Reference):
    """With its spans corrected, this is valid feedback."""

    model: str
    text: str
    spans: list[Span]
    confidence: float
    audit: bool
    part_of: str | None = msgspec.field(name="manuscript")
    layout: Layout = msgspec.field(name="text_layout")


class Claimed(msgspec.Struct):
    item: ReviewItem | None


class Waiting(msgspec.Struct):
    doubtful: int
    audit: int


def counts(call: Call) -> dict[str, Waiting]:
    """How many documents of each task wait for review."""
    queue = _queue(call)
    return {
        task: Waiting(len(queue.waiting(task, audit=False)), len(queue.waiting(task, audit=True)))
        for task in call.service.learning.registry.tasks()
    }


def claim(call: Call) -> Claimed:
    """Claim the next document for ten minutes; `item` is null if there is none.

    The same one comes again until it is corrected or skipped. To fetch ahead, list the `task` and `id` of
    those in hand in `besides`. Callers who share a name each give their own `seat`.
    """
    asked = call.read(Claiming)
    unread = call.service.learning.standing.unread()  # the queue hears of these only after the trainer
    besides = {key_of(each.task, each.id) for each in asked.besides}
    besides |= {key_of(each.task, each.id) for each in unread}
    task = call.known(asked.task) if asked.task else None
    item = _queue(call).claim(_reviewer(call, asked.seat), task, besides)
    if item and item.uploaded and item.task in (models := call.service.live.models):
        item = uploads.suggested(call.service.learning, item, pipeline_of(item.task, models))
    return Claimed(
        ReviewItem(*(getattr(item, key) for key in ReviewItem.__struct_fields__)) if item else None
    )


def hold(call: Call) -> Reference:
    """Renew a claim, or take back a skipped document; 409 if another reviewer has it."""
    asked = call.read(Seated)
    if not _queue_with(call, asked).hold(_reviewer(call, asked.seat), asked.task, asked.id):
        raise HttpError(409, "conflict", "Another reviewer has this document now.", asked.id)
    return Reference(asked.task, asked.id)


def skip(call: Call) -> Reference:
    """Leave a document to other reviewers."""
    asked = call.read(Seated)
    _queue_with(call, asked).skip(_reviewer(call, asked.seat), asked.task, asked.id)
    return Reference(asked.task, asked.id)


def _reviewer(call: Call, seat: str) -> str:
    return f"{call.caller.name}/{seat}"  # no name holds a slash


def _queue_with(call: Call, document: Reference) -> Queue:
    if key_of(document.task, document.id) not in (queue := _queue(call)).items:
        raise HttpError(404, "not_found", "The review queue has no such document.", document.id)
    return queue


def _queue(call: Call) -> Queue:
    call.service.save_samples()
    return call.service.learning.queue.catch_up()


ENDPOINTS = (
    Endpoint("GET", "/v1/review", counts, gives=dict[str, Waiting]),
    Endpoint("POST", "/v1/review/claim", claim, Claiming, Claimed),
    Endpoint("POST", "/v1/review/hold", hold, Seated, Reference),
    Endpoint("POST", "/v1/review/skip", skip, Seated, Reference),
)
