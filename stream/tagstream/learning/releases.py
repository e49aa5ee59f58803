"""The `releases` log: every decision about a task's model, and the state that they add up to.

Each record names the one before it for its task. The first to name a given parent counts and the others do
not, so writers that race cannot undo each other.

The log also lists forgotten ids, as hashes. It is the one log that every worker reads and that never expires.
"""

from __future__ import annotations

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import msgspec

from tagengine import InputError
from tagstream.learning.gate import Comparison
from tagstream.learning.model_store import File
from tagstream.learning.store import Fold, Store, Stored, digest, now

Action = Literal[
    "publish",
    "define",
    "request",
    "promote",
    "keep",
    "hold",
    "refuse",
    "fail",
    "approve",
    "reject",
    "pin",
    "unpin",
]
ROLLED_BACK = "Rolled back from"
"""How the reason begins of a pin that is a rollback."""

_FORGOTTEN = "forgotten/"


class Lineage(msgspec.Struct, frozen=True):
    """A model and what it was made from.

    That is `base` and the corrections that counted when the examples log was at position `seen`, among those
    that had arrived by position `horizon` or been approved.
    """

    model: File
    base: File
    definition: File
    horizon: int = -1
    seen: int = -1
    corrections: int = 0


class Release(Stored, frozen=True, kw_only=True):
    format: int = 2
    task: str
    parent: str | None
    action: str
    """An `Action`, unless a later version wrote it."""
    by: str
    reason: str = ""
    lineage: Lineage | None = None
    group: str | None = None
    """Of corrections, if the decision is about those rather than about a model."""
    considered: str | None = None
    """A digest of what the trainer decided on, so that it does not decide on the same again."""
    comparisons: tuple[Comparison, ...] = ()
    seconds: float = 0
    key: str | None = None
    """Chosen by whoever asked, so that asking again decides nothing more."""
    id: str = msgspec.field(default_factory=lambda: uuid.uuid4().hex)
    time: int = msgspec.field(default_factory=now)


@dataclass(frozen=True)
class State:
    """`base` and `definition` are what the next candidate is made from."""

    head: str
    live: Lineage
    base: File
    definition: File
    pinned: bool = False
    waiting: Lineage | None = None
    considered: str | None = None
    requested: bool = False
    approving: bool = False
    """Whether a group was approved, and is yet to be learned."""
    failure: str | None = None
    remembers: bool = True
    """False if the live model is from before models remembered corrected texts."""
    stopped: str | None = None
    """Why nothing more can be decided for the task."""
    rolled_back: frozenset[str] = frozenset()
    """Versions that go live again only if a person says so."""
    served: tuple[Lineage, ...] = field(default=(), repr=False)
    """The models that were live before, oldest first."""
    number: int = 0
    """When the live model went live, in milliseconds; but above every earlier number, of any task."""

    @property
    def is_outdated(self) -> bool:
        """Whether the live model was made from another base or for another definition."""
        return (self.live.base.sha256, self.live.definition.sha256) != (
            self.base.sha256,
            self.definition.sha256,
        )

    @property
    def is_urgent(self) -> bool:
        is_due = self.requested or (self.is_outdated and not (self.waiting or self.failure))
        return (self.approving and not self.failure) or (is_due and not self.pinned)

    def after(self, release: Release) -> State:
        changes = self._changes(release)
        if release.considered:
            changes = {"considered": release.considered, "requested": False, "failure": None} | changes
        if live := changes.get("live"):
            rolled_back = changes.get("rolled_back", self.rolled_back) - {live.model.name}
            changes |= {"rolled_back": rolled_back, "waiting": None, "approving": False, "failure": None}
            changes["remembers"] = release.format > 1 and (release.by == "trainer" or self.remembers)
            if live.model.name != self.live.model.name:
                changes["served"] = (*self.served, self.live)
        return replace(self, head=release.id, **changes)

    def _changes(self, release: Release) -> dict[str, Any]:
        match release.action, release.lineage:
            case "publish", Lineage() as made:
                anew = {"pinned": False, "considered": None, "stopped": None}
                return {"live": made, "base": made.base, "definition": made.definition} | anew
            case "pin", Lineage() as made:
                left = self._served_since(made) if release.reason.startswith(ROLLED_BACK) else set()
                pinned = {"pinned": True, "considered": None, "rolled_back": self.rolled_back | left}
                return {"live": made, "base": made.base} | pinned
            case "define", Lineage() as made:
                return {"base": made.base, "definition": made.definition, "waiting": None, "failure": None}
            case "promote" | "keep", Lineage() as made:
                return {"live": made}
            case "approve", Lineage() as made:
                return {"live": made, "considered": None}
            case "approve", None:
                return {"approving": True, "failure": None}
            case "hold", Lineage() as made:
                return {"waiting": made}
            case "refuse" | "reject", _ if not release.group:
                return {"waiting": None}
            case "fail", _:
                return {"failure": release.reason}
            case "unpin", _:
                return {"pinned": False, "considered": None}
            case "request", _:
                return {"requested": True}
        return {}

    def _served_since(self, earlier: Lineage) -> set[str]:
        names = [each.model.name for each in (self.live, *reversed(self.served))]
        return set(names[: names.index(earlier.model.name) if earlier.model.name in names else 1])


class Releases(Fold[Release | Stored]):
    log = "releases"
    entry_type = Release

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.states: dict[str, State] = {}  # replaced whole, so it can be read without the lock
        self.history: list[Release] = []
        self.files: set[File] = set()
        """Every file that a record names, whether or not the record counted."""
        self._forgotten: set[str] = set()

    def type_at(self, key: str) -> Any:
        return Stored if key.startswith(_FORGOTTEN) else Release

    def apply(self, position: int, key: str, entry: Release | Stored | None) -> None:
        if not isinstance(entry, Release):
            self._forgotten.add(key)
            return
        state, lineage = self.states.get(entry.task), entry.lineage
        self.files |= {lineage.model, lineage.base, lineage.definition} if lineage else set()
        if state and entry.action not in get_args(Action):
            why = f"Its history has the action {entry.action!r}, which this version does not know. Upgrade."
            state = replace(state, head=entry.id if entry.parent == state.head else state.head, stopped=why)
        elif state and entry.parent == state.head:
            state = state.after(entry)
        elif not state and entry.parent is None and lineage:
            state = State(entry.id, lineage, lineage.base, lineage.definition)
        else:
            return
        if not state.number or state.live.model.sha256 != self.states[entry.task].live.model.sha256:
            highest = max((each.number for each in self.states.values()), default=0)
            state = replace(state, number=max(entry.time, highest + 1))
        self.states = self.states | {entry.task: state}
        self.history.append(entry)

    def propose(self, release: Release) -> bool:
        """Whether the record counted."""
        if self.asked_with(release.task, release.key):
            raise InputError("That was decided already.")
        self.append({release.id: release})
        return any(counted.id == release.id for counted in reversed(self.history))

    def asked_with(self, task: str, key: str | None) -> Release | None:
        found = (each for each in reversed(self.history) if (each.task, each.key) == (task, key))
        return next(found, None) if key else None

    def report(
        self, task: str, action: Action, by: str, reason: str, group: str, key: str | None = None
    ) -> Release:
        """Records what has been done to a group, whatever else is decided meanwhile."""
        while True:
            head = self.catch_up().states[task].head
            release = Release(
                task=task, parent=head, action=action, by=by, reason=reason, group=group, key=key
            )
            if self.propose(release):
                return release

    def forget(self, ids: Iterable[str]) -> None:
        self.append(dict.fromkeys({_key(id) for id in ids} - self.catch_up()._forgotten, Stored()))

    def has_forgotten(self, ids: Iterable[str]) -> bool:
        return bool(self._forgotten) and any(_key(id) in self._forgotten for id in ids)


def _key(id: str) -> str:
    return _FORGOTTEN + digest(id)
