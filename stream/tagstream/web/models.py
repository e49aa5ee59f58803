"""Each task's models, and what an admin does with them."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from typing import Annotated

import msgspec
from aiohttp import web

from tagstream.learning.accuracy import Curves, curves
from tagstream.learning.decisions import Decisions
from tagstream.learning.previews import Preview, preview
from tagstream.learning.releases import Release
from tagstream.learning.status import Decision, TaskStatus, decision, statuses
from tagstream.learning.store import digest
from tagstream.web.endpoint import Call, Endpoint

MAX_HISTORY = 200
LEARNING_SECONDS = 60

log = logging.getLogger(__name__)


class TaskModels(TaskStatus, kw_only=True):
    """`live` answers requests. `released` differs from it only if that model cannot be loaded."""

    released: str | None
    method: str | None
    decision_list: str | None


class Asked(msgspec.Struct, forbid_unknown_fields=True):
    key: Annotated[str, msgspec.Meta(min_length=1, max_length=100)] | None = None
    """Any unique string. A request that repeats it decides nothing, and gets the first one's reply."""


class Version(Asked):
    version: str | None = None


class Waiting(Version):
    """A group's name or a waiting model's version, under either key. Needed only if several wait."""

    name: str | None = None


def models(call: Call) -> dict[str, TaskModels]:
    """Each task's live model, pin, what waits for approval, accuracy, and last 200 decisions."""
    found = statuses(call.service.learning)
    call.service.refresh()  # so that no promotion is reported before it serves

    def served(status: TaskStatus) -> TaskModels:
        model = call.service.live.models.get(status.task)
        released = status.live if status.history else None
        status.live, status.history = model.version if model else None, status.history[-MAX_HISTORY:]
        return TaskModels(
            **msgspec.structs.asdict(status),
            released=released,
            method=model.method if model else None,
            decision_list=str(model.decision_list) if model else None,
        )

    return {name: served(status) for name, status in found.items()}


def accuracy(call: Call) -> Curves:
    """F1 over time, on documents that were scored before they were learned."""
    return curves(call.service.learning.corrections, call.named_task)


def changes(call: Call) -> Preview:
    """Documents before and after approving the held group or waiting model `name`."""
    return preview(call.service.learning, call.named_task, call.request.query.get("name"))


def export_model(call: Call) -> web.Response:
    """The live model's file, or that of a kept version."""
    content = call.service.learning.registry.export(call.named_task, call.request.query.get("version"))
    return web.Response(body=content, content_type="application/octet-stream")


def retrain(call: Call) -> Decision:
    """Ask for retraining now. The trainer's decision follows in the history."""
    return _act(call, call.read(Asked), Decisions.request)


def approve(call: Call) -> Decision:
    """Make a waiting model live, or retrain with a held group. Give `name` if several wait.

    For a group it waits up to 60 s; the reply's `model` is null if it is not live by then.
    """
    asked, releases = call.read(Waiting), call.service.learning.registry.releases
    approval = _act(call, asked, Decisions.approve, asked.name or asked.version)
    task, deadline = call.request.match_info["task"], time.monotonic() + LEARNING_SECONDS
    while (state := releases.catch_up().states[task]).approving:
        if state.failure or time.monotonic() > deadline or call.service.stopping.wait(0.1):
            approval.reason += (
                f" They are not live yet. {state.failure or 'The trainer has yet to learn them.'}"
            )
            return approval
    call.service.refresh()
    return msgspec.structs.replace(approval, model=state.live.model.name, corrections=state.live.corrections)


def reject(call: Call) -> Decision:
    """Withdraw a held group, or discard a waiting model and the corrections that it added."""
    asked = call.read(Waiting)
    return _act(call, asked, Decisions.reject, asked.name or asked.version)


def rollback(call: Call) -> Decision:
    """Go back to the previous model, or to `version`, and pin it. Corrections learned since are held."""
    asked = call.read(Version)
    return _act(call, asked, Decisions.roll_back, asked.version)


def pin(call: Call) -> Decision:
    """Keep the live model, or `version`, live until it is unpinned."""
    asked = call.read(Version)
    return _act(call, asked, Decisions.pin, asked.version)


def unpin(call: Call) -> Decision:
    """Let retraining resume."""
    return _act(call, call.read(Asked), Decisions.unpin)


def _act(call: Call, asked: Asked, command: Callable[..., Release], *arguments: str | None) -> Decision:
    task, by = call.named_task, call.caller.name
    key = asked.key and digest(by, command.__name__, asked.key)
    release = call.service.learning.decisions.once(
        key, task, lambda each: command(each, task, by, *arguments)
    )
    log.info("Decided", extra={"task": task, "action": release.action, "by": release.by})
    call.service.refresh()
    return decision(release)


_COMMANDS = {retrain: Asked, approve: Waiting, reject: Waiting, rollback: Version, pin: Version, unpin: Asked}

ENDPOINTS = (
    Endpoint("GET", "/v1/models", models, gives=dict[str, TaskModels]),
    Endpoint("GET", "/v1/models/{task}/accuracy", accuracy, gives=Curves),
    Endpoint("GET", "/v1/models/{task}/changes", changes, gives=Preview, pool="heavy", query=("name",)),
    Endpoint("GET", "/v1/models/{task}/export", export_model, role="admin", query=("version",)),
    *(
        Endpoint("POST", f"/v1/models/{{task}}/{command.__name__}", command, takes, Decision, role="admin")
        for command, takes in _COMMANDS.items()
    ),
)
