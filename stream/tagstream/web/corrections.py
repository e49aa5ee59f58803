"""Sending and withdrawing corrections."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from datetime import datetime
from typing import Annotated

import msgspec
import orjson
from aiohttp import web

from tagengine import Task
from tagengine.formats.messages import FeedbackMessage
from tagstream.learning.corrections import Correction, Withdrawal
from tagstream.learning.feedback import milliseconds, read_corrections
from tagstream.runtime.messages import Rejection
from tagstream.runtime.settings import STORE_FAILURES
from tagstream.web import bodies, replies
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import HttpError, Rejected

Id = Annotated[str, msgspec.Meta(min_length=1)] | int
Moment = Annotated[int, msgspec.Meta(ge=0)] | datetime

log = logging.getLogger(__name__)


class Accepted(msgspec.Struct):
    id: str
    task: str
    author: str
    timestamp: int


class AcceptedItems(Accepted):
    """A message with items is corrected item by item."""

    items: list[Accepted]


class Withdrawing(msgspec.Struct, forbid_unknown_fields=True):
    """Covers the corrections that match every field given. `timestamp` names one moment exactly."""

    id: Id | None = None
    task: str | None = None
    author: str | None = None
    timestamp: Moment | None = None
    since: Moment | None = None
    until: Moment | None = None


class Withdrawn(msgspec.Struct):
    withdrawn: int


def feedback(call: Call) -> web.Response:
    """Store a correction or an array of them. Each is acknowledged once it is durable."""
    format = replies.chosen(call.request, replies.MEDIA_TYPES)
    values, is_batch = bodies.messages(call.body)
    standing = call.service.learning.standing
    is_checked = b'"based_on"' in call.body or b'"save_id"' in call.body
    with standing.saving if is_checked else nullcontext():
        if is_checked:
            standing.catch_up()
        return replies.in_shape(_submit(call, values, format), is_batch, format)


def _submit(call: Call, values: Sequence[bytes], format: str) -> list[bytes | HttpError]:
    service, items = call.service, list[bytes | HttpError]()
    tasks, time = service.learning.registry.tasks(), service.tick()
    corrections, documents = list[Correction](), set[tuple[str, str]]()
    item_of: list[int] = []
    for value in values:
        try:
            own = _read(call, value, tasks, time)
            if any((each.task, each.text) in documents for each in own):  # the later of the two must win
                own = _read(call, value, tasks, service.tick())
            own = _checked(call, value, own)
        except HttpError as refusal:
            items.append(refusal)
            continue
        corrections += own
        item_of += [len(items)] * len(own)
        documents |= {(each.task, each.text) for each in own}
        items.append(replies.record(_receipt(call, value, own), format))
    with suppress(*STORE_FAILURES):  # an audit is scored only if its sample came first
        service.save_samples()
    for position, why in service.learning.submit(service.learning.queue.completed(corrections)).items():
        items[item_of[position]] = HttpError.of(why)
    return items


def _checked(call: Call, value: bytes, corrections: list[Correction]) -> list[Correction]:
    """A repeat becomes the save that it repeats. One that would replace work unseen is refused."""
    standing, message = call.service.learning.standing, orjson.loads(value)
    earlier = [standing.earlier(each) if each.save_id else None for each in corrections]
    if "based_on" in message and not all(earlier):
        own, *others = corrections
        if others:
            detail = '"based_on" is for one text. Send each item as a correction of its own.'
            raise HttpError(422, "invalid_correction", detail, own.part_of)
        theirs = standing.of(own.task, own.text)
        if theirs and theirs.revision != message["based_on"] and theirs.spans != own.spans:
            detail = "This text has been corrected since. /v1/feedback/standing gives that correction."
            raise HttpError(409, "conflict", detail, own.id)
    return [first or each for first, each in zip(earlier, corrections, strict=True)]


def _receipt(call: Call, value: bytes, corrections: list[Correction]) -> Accepted:
    receipts = [Accepted(each.id, each.task, each.author, each.time) for each in corrections]
    message, first = orjson.loads(value), receipts[0]
    if (task := message.get("task") or call.default_task) == first.task:
        return first
    return AcceptedItems(str(message.get("id") or ""), task, first.author, first.timestamp, receipts)


def _read(call: Call, value: bytes, tasks: Mapping[str, Task], time: int) -> list[Correction]:
    try:
        corrections = read_corrections(value, tasks, time, call.caller.name, call.default_task)
    except Rejection as rejection:
        raise HttpError.of(rejection) from None
    correction = corrections[0]
    stamp = correction.claimed or correction.time
    if call.caller.role != "admin" and (correction.author, stamp) != (call.caller.name, time):
        raise HttpError(
            403, "forbidden", "Only an admin may set another author, or a timestamp.", correction.id
        )
    return corrections


def withdraw(call: Call) -> Withdrawn:
    """Withdraw the corrections that match every field given. Post an acknowledgement to undo that one."""
    asked, learning = call.read(Withdrawing), call.service.learning
    if asked == Withdrawing(task=asked.task):
        raise HttpError(422, "invalid_field", "Give at least one of id, author, timestamp, since and until.")
    if call.caller.role != "admin":
        if asked.author not in (None, call.caller.name):
            raise HttpError(403, "forbidden", "A reviewer may withdraw only their own corrections.")
        asked.author = call.caller.name
    id = None if asked.id is None else str(asked.id)
    present = max(learning.present(id), call.service.tick())
    withdrawal = Withdrawal(
        since=max([0, *_times(asked.timestamp, asked.since)]),
        until=min([present, *_times(asked.timestamp, asked.until)]),
        task=None if asked.task is None else call.known(asked.task),
        id=id,
        author=asked.author,
    )
    count = len(learning.withdraw(withdrawal))
    call.service.tick()
    log.info("Withdrew corrections", extra={"by": call.caller.name, "count": count})
    return Withdrawn(count)


def _times(*moments: int | datetime | None) -> list[int]:
    return [
        milliseconds(each) if isinstance(each, datetime) else each for each in moments if each is not None
    ]


ENDPOINTS = (
    Endpoint(
        "POST",
        "/v1/feedback",
        feedback,
        FeedbackMessage | list[FeedbackMessage],
        (Accepted, AcceptedItems, Rejected),
        query=("task", "format"),
        counts_rejections=True,
    ),
    Endpoint("POST", "/v1/feedback/withdraw", withdraw, Withdrawing, Withdrawn),
)
