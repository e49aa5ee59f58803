"""The review queue."""

from __future__ import annotations

from typing import Annotated

import msgspec

from tagengine import Span
from tagstream.learning.review import Queue, key_of
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import Refusal


class Reference(msgspec.Struct):
    task: str
    id: str


class Claiming(msgspec.Struct, forbid_unknown_fields=True):
    """`besides` lists the documents already in hand, so that the next can be fetched ahead."""

    task: str | None = None
    besides: Annotated[list[Reference], msgspec.Meta(max_length=100)] = []


class ReviewItem(Reference):
    """With its spans corrected, this is valid feedback."""

    model: str
    text: str
    spans: list[Span]
    confidence: float
    audit: bool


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
        for task in call.service.ledger.registry.tasks()
    }


def claim(call: Call) -> Claimed:
    """Claim the next document for ten minutes. Until it is corrected or skipped, the same one comes again."""
    asked = call.read(Claiming)
    besides = [key_of(each.task, each.id) for each in asked.besides]
    item = _queue(call).claim(call.caller.name, call.known(asked.task) if asked.task else None, besides)
    return Claimed(msgspec.convert(item, ReviewItem | None, from_attributes=True))


def skip(call: Call) -> Reference:
    """Leave a document to other reviewers."""
    asked, queue = call.read(Reference), _queue(call)
    if key_of(asked.task, asked.id) not in queue.items:
        raise Refusal(404, "not_found", "The review queue has no such document.", asked.id)
    queue.skip(call.caller.name, asked.task, asked.id)
    return asked


def _queue(call: Call) -> Queue:
    call.service.save_samples()
    call.service.ledger.corrections.catch_up()
    return call.service.ledger.queue.catch_up()


ENDPOINTS = (
    Endpoint("GET", "/v1/review", counts, gives=dict[str, Waiting]),
    Endpoint("POST", "/v1/review/claim", claim, Claiming, Claimed),
    Endpoint("POST", "/v1/review/skip", skip, Reference, Reference),
)
