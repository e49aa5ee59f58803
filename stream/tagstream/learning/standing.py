"""How each task's models stand, as the API and `tagstream models` report it."""

from __future__ import annotations

from collections import Counter

import msgspec

from tagstream.learning.gate import Comparison
from tagstream.learning.ledger import Ledger
from tagstream.learning.releases import Action, Release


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


class Standing(msgspec.Struct, kw_only=True):
    task: str
    labels: tuple[str, ...]
    live: str | None
    base: str
    pinned: bool = False
    waiting: str | None = None
    requested: bool = False
    kept: list[str] = []
    corrections: int
    learned: int = 0
    audited: dict[str, Accuracy]
    history: list[Decision]


def decision(release: Release) -> Decision:
    made = release.lineage if release.action != "define" else None
    return Decision(
        action=release.action,
        by=release.by,
        reason=release.reason,
        timestamp=release.time,
        model=made.model.name if made else None,
        corrections=made.corrections if made else None,
        comparisons=release.comparisons,
        seconds=release.seconds,
    )


def standings(ledger: Ledger) -> dict[str, Standing]:
    """Looking publishes nothing, so a task may have a live model and no history."""
    registry, found = ledger.registry, {}
    with registry.releases.lock:
        tasks, states, history = registry.tasks(), registry.releases.states, list(registry.releases.history)
    audits, counts = ledger.audits(), Counter(each.task for each in ledger.corrections.live())
    for name, task in tasks.items():
        state = states.get(name)
        found[name] = standing = Standing(
            task=name,
            labels=task.labels,
            live=state.live.model.name if state else registry.starting[name].version,
            base=state.base.name if state else registry.starting[name].version,
            corrections=counts[name],
            audited={
                version: Accuracy(documents, score.precision, score.recall, score.f1)
                for (audited, version), (documents, score) in audits.items()
                if audited == name
            },
            history=[decision(release) for release in history if release.task == name],
        )
        if state:
            kept = registry.kept(name, state)
            standing.pinned, standing.requested = state.pinned, bool(state.requested)
            standing.waiting = state.waiting.model.name if state.waiting and state.waiting in kept else None
            standing.kept = list(dict.fromkeys(lineage.model.name for lineage in kept))
            standing.learned = state.live.corrections
    return found
