"""Each task's models, and what an admin does with them."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable

import msgspec

from tagstream.learning.gate import Comparison
from tagstream.learning.registry import Registry
from tagstream.learning.releases import Action, Release
from tagstream.web.endpoint import Call, Endpoint

MAX_HISTORY = 200

log = logging.getLogger(__name__)


class Decision(msgspec.Struct):
    action: Action
    by: str
    reason: str
    timestamp: int
    model: str | None
    corrections: int | None
    comparisons: tuple[Comparison, ...]
    seconds: float


class Accuracy(msgspec.Struct):
    """On randomly sampled documents, each scored before it was learned from. In percent."""

    documents: int
    precision: float
    recall: float
    f1: float


class TaskModels(msgspec.Struct):
    """`live` answers requests. `released` differs from it only if that model cannot be loaded."""

    labels: tuple[str, ...]
    method: str | None
    live: str | None
    released: str | None
    pinned: bool
    waiting: str | None
    requested: bool
    kept: list[str]
    corrections: int
    learned: int
    audited: dict[str, Accuracy]
    history: list[Decision]
    decision_list: str | None


class Version(msgspec.Struct, forbid_unknown_fields=True):
    version: str | None = None


class Nothing(msgspec.Struct, forbid_unknown_fields=True):
    pass


def models(call: Call) -> dict[str, TaskModels]:
    """Each task's labels, live model, accuracy and decisions, oldest first."""
    ledger, registry = call.service.ledger, call.service.ledger.registry
    with registry.releases.lock:
        tasks, states, history = registry.tasks(), registry.releases.states, list(registry.releases.history)
    call.service.refresh()  # so that no promotion is reported before it serves
    audits, counts = ledger.audits(), Counter(each.task for each in ledger.corrections.live())

    def describe(name: str) -> TaskModels:
        model, state = call.service.live.models.get(name), states.get(name)
        return TaskModels(
            labels=tasks[name].labels,
            method=model.method if model else None,
            live=model.version if model else None,
            released=state.live.model.name if state else None,
            pinned=bool(state and state.pinned),
            waiting=state.waiting.model.name if state and state.waiting else None,
            requested=bool(state and state.requested),
            kept=list(dict.fromkeys(each.model.name for each in registry.kept(name, state))) if state else [],
            corrections=counts[name],
            learned=state.live.corrections if state else 0,
            audited={
                version: Accuracy(documents, score.precision, score.recall, score.f1)
                for (task, version), (documents, score) in audits.items()
                if task == name
            },
            history=[*map(_decision, [each for each in history if each.task == name][-MAX_HISTORY:])],
            decision_list=str(model.decision_list) if model else None,
        )

    return {name: describe(name) for name in tasks}


def retrain(call: Call) -> Decision:
    """Ask for retraining now. The trainer's decision follows in the history."""
    call.read(Nothing)
    return _act(call, Registry.request)


def approve(call: Call) -> Decision:
    """Promote the waiting model; with a version, only if it is that one."""
    return _act(call, Registry.approve, call.read(Version).version)


def rollback(call: Call) -> Decision:
    """Go back to the model before, or to a version, and pin it."""
    return _act(call, Registry.roll_back, call.read(Version).version)


def pin(call: Call) -> Decision:
    """Keep the live model, or a version, whatever corrections come."""
    return _act(call, Registry.pin, call.read(Version).version)


def unpin(call: Call) -> Decision:
    """Let retraining resume."""
    call.read(Nothing)
    return _act(call, Registry.unpin)


def _act(call: Call, command: Callable[..., Release], *arguments: str | None) -> Decision:
    task = call.known(call.request.match_info["task"])
    release = command(call.service.ledger.registry, task, call.caller.name, *arguments)
    log.info("Decided", extra={"task": task, "action": release.action, "by": release.by})
    call.service.refresh()
    return _decision(release)


def _decision(release: Release) -> Decision:
    lineage = release.lineage
    return Decision(
        action=release.action,
        by=release.by,
        reason=release.reason,
        timestamp=release.time,
        model=lineage.model.name if lineage and release.action != "define" else None,
        corrections=lineage.corrections if lineage else None,
        comparisons=release.comparisons,
        seconds=release.seconds,
    )


_COMMANDS = {retrain: None, approve: Version, rollback: Version, pin: Version, unpin: None}

ENDPOINTS = (
    Endpoint("GET", "/v1/models", models, gives=dict[str, TaskModels]),
    *(
        Endpoint("POST", f"/v1/models/{{task}}/{command.__name__}", command, takes, Decision, role="admin")
        for command, takes in _COMMANDS.items()
    ),
)
