"""The `releases` log: every decision about a task's model, and the state that they add up to.

Each record names the one before it for its task. The first to name a given parent counts and the others do
not, so writers that race cannot undo each other.
"""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import msgspec

from tagstream.learning.gate import Comparison
from tagstream.learning.shelf import File
from tagstream.learning.store import Fold, Store, Stored, now

Action = Literal["publish", "define", "promote", "hold", "refuse", "approve", "pin", "unpin", "request"]


class Lineage(msgspec.Struct, frozen=True):
    """A model and what it was made from.

    That is `base` and the corrections that arrived by position `horizon` of the examples log, less those
    withdrawn by position `seen`.
    """

    model: File
    base: File
    definition: File
    horizon: int = -1
    seen: int = -1
    corrections: int = 0


class Release(Stored, frozen=True, kw_only=True):
    task: str
    parent: str | None
    action: Action
    by: str
    reason: str = ""
    lineage: Lineage | None = None
    considered: str | None = None
    """A digest of what the trainer decided on, so that it does not decide on the same again."""
    comparisons: tuple[Comparison, ...] = ()
    seconds: float = 0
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
    served: tuple[Lineage, ...] = field(default=(), repr=False)
    """The models that were live before, oldest first."""

    @property
    def is_outdated(self) -> bool:
        """Whether the live model was made from another base or for another definition."""
        return (self.live.base.sha256, self.live.definition.sha256) != (
            self.base.sha256,
            self.definition.sha256,
        )

    @property
    def is_urgent(self) -> bool:
        return not self.pinned and (self.requested or (self.is_outdated and not self.waiting))

    def after(self, release: Release) -> State:
        changes: dict[str, Any] = {}
        match release.action, release.lineage:
            case "publish" | "pin", Lineage() as lineage:
                changes = {"live": lineage, "base": lineage.base, "waiting": None, "considered": None}
                changes["pinned"] = release.action == "pin"
                changes["definition"] = self.definition if changes["pinned"] else lineage.definition
            case "define", Lineage() as lineage:
                changes = {"base": lineage.base, "definition": lineage.definition, "waiting": None}
            case "promote" | "approve", Lineage() as lineage:
                changes = {"live": lineage, "waiting": None}
            case "hold", lineage:
                changes = {"waiting": lineage}
            case "refuse", _:
                changes = {"waiting": None}
            case "unpin", _:
                changes = {"pinned": False, "considered": None}
            case "request", _:
                changes = {"requested": True}
        if release.considered:
            changes |= {"considered": release.considered, "requested": False}
        if release.action == "approve":
            changes["considered"] = None  # corrections may have been waiting behind this model
        if "live" in changes:
            changes["served"] = (*self.served, self.live)
        return replace(self, head=release.id, **changes)


class Releases(Fold[Release]):
    log = "releases"
    entry_type = Release

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.states: dict[str, State] = {}  # replaced whole, so it can be read without the lock
        self.history: list[Release] = []
        self.files: set[File] = set()
        """Every file that a record names, whether or not the record counted."""

    def apply(self, position: int, key: str, entry: Release | None) -> None:
        if entry is None:
            return
        state, lineage = self.states.get(entry.task), entry.lineage
        self.files |= {lineage.model, lineage.base, lineage.definition} if lineage else set()
        if state and entry.parent == state.head:
            state = state.after(entry)
        elif not state and entry.parent is None and lineage:
            state = State(entry.id, lineage, lineage.base, lineage.definition)
        else:
            return
        self.states = self.states | {entry.task: state}
        self.history.append(entry)

    def propose(self, release: Release) -> bool:
        """Whether the record counted."""
        self.append({release.id: release})
        return any(counted.id == release.id for counted in reversed(self.history))
