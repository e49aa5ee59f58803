"""How each task's models stand, as the API and `tagstream models` report it."""

from __future__ import annotations

from collections import Counter
from itertools import chain, zip_longest

import msgspec

from tagstream.learning.gate import Comparison
from tagstream.learning.groups import Group, groups
from tagstream.learning.registry import better_base
from tagstream.learning.releases import Release
from tagstream.learning.state import LearningState

SHOWN_EXAMPLES = 3


class Decision(msgspec.Struct):
    action: str
    by: str
    reason: str
    timestamp: int
    model: str | None
    group: str | None
    corrections: int | None
    comparisons: tuple[Comparison, ...]
    seconds: float


class Accuracy(msgspec.Struct):
    """On randomly sampled documents, each scored before it was learned from. In percent."""

    documents: int
    precision: float
    recall: float
    f1: float


class Relabelling(msgspec.Struct):
    """Of spans that the live model was sure of. `new` is null where they were left out."""

    old: str
    new: str | None
    count: int


class ChangedSpan(msgspec.Struct):
    id: str
    text: str
    old: str
    new: str | None


class HeldGroup(msgspec.Struct):
    name: str
    summary: str
    authors: list[str]
    corrections: int
    since: int
    until: int
    changes: list[Relabelling]
    examples: list[ChangedSpan]


class TaskStatus(msgspec.Struct, kw_only=True):
    task: str
    labels: tuple[str, ...]
    live: str | None
    base: str
    upgrade: str | None = None
    """The version of a better bundled base, if there is one."""
    pinned: bool = False
    waiting: str | None = None
    held: list[HeldGroup] = []
    requested: bool = False
    trouble: str | None = None
    """Why the task is not learning, if it is not."""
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
        group=release.group,
        corrections=made.corrections if made else None,
        comparisons=release.comparisons,
        seconds=release.seconds,
    )


def _held(group: Group) -> HeldGroup:
    changes = group.tally.changes()
    commonest = [change for change, count in changes[:SHOWN_EXAMPLES] if 4 * count >= changes[0][1]]
    places = [(kept.correction, *place) for kept, contrast in group.contrasts for place in contrast.places]
    by_change = ([place for place in places if place[-1] == change] for change in commonest)
    shown = list(filter(None, chain(*zip_longest(*by_change))))[:SHOWN_EXAMPLES]
    return HeldGroup(
        name=group.name,
        summary=str(group),
        authors=group.authors,
        corrections=len(group.contrasts),
        since=group.members[0].correction.time,
        until=group.members[-1].correction.time,
        changes=[Relabelling(old, new or None, count) for (old, new), count in changes],
        examples=[
            ChangedSpan(each.id, each.text[start:end], old, new or None)
            for each, start, end, (old, new) in shown
        ],
    )


def statuses(learning: LearningState, task: str | None = None) -> dict[str, TaskStatus]:
    """Of one task or of all. Looking publishes nothing, so a task may have a live model and no history."""
    registry, found = learning.registry, {}
    with registry.releases.lock:
        tasks, states, history = registry.tasks(), registry.releases.states, list(registry.releases.history)
    audits, counts = learning.audits(), Counter(each.task for each in learning.corrections.live(task))
    for name in tasks if task is None else [task]:
        state = states.get(name)
        found[name] = status = TaskStatus(
            task=name,
            labels=tasks[name].labels,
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
            status.pinned, status.requested = state.pinned, state.requested or state.approving
            status.waiting = state.waiting.model.name if state.waiting and state.waiting in kept else None
            status.kept = list(dict.fromkeys(lineage.model.name for lineage in kept))
            status.held = [_held(group) for group in groups(learning.corrections, name).values()]
            status.trouble = f"Learning has stopped. {state.stopped}" if state.stopped else state.failure
            status.upgrade = model.version if (model := better_base(name, state)) else None
            status.learned = state.live.corrections
    return found
