"""The `examples` log: corrections, withdrawals, and which corrections count.

Each revision of a document has a key of its own, so the order of arrival and compaction cannot matter, and
withdrawing one revision brings back the one before.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from tagengine import Example, Span
from tagstream.learning.store import Fold, Store, Stored, digest


class Audit(msgspec.Struct, frozen=True):
    """How a model did on a randomly sampled document, judged before anything was learned from it."""

    model: str
    hits: int
    wanted: int
    given: int


class Correction(Stored, frozen=True, tag="correction"):
    task: str
    id: str
    text: str
    spans: tuple[tuple[int, int, str], ...]
    labels: tuple[str, ...] | None
    author: str
    time: int
    audit: Audit | None = None
    manuscript: str | None = None
    """The id of the manuscript that this is an item of."""

    @property
    def revision(self) -> str:
        return digest(self.task, *self.ids, self.text, self.spans, self.labels, self.author, self.time)

    @property
    def ids(self) -> tuple[str, ...]:
        """Those by which it can be withdrawn or erased."""
        return (self.id,) if self.manuscript in (None, self.id) else (self.id, str(self.manuscript))

    def example(self) -> Example:
        spans = [Span(start, end, label, self.text[start:end]) for start, end, label in self.spans]
        return Example(self.text, spans, self.id, None if self.labels is None else frozenset(self.labels))

    def message(self) -> dict[str, object]:
        """As feedback, and as a line of a training file."""
        return {
            "id": self.id,
            "task": self.task,
            "text": self.text,
            "spans": [{"start": start, "end": end, "label": label} for start, end, label in self.spans],
            **({} if self.labels is None else {"labels": self.labels}),
            **({} if self.manuscript is None else {"manuscript": self.manuscript}),
            "author": self.author,
            "timestamp": self.time,
        }


class Withdrawal(Stored, frozen=True, tag="withdrawal"):
    """Of the corrections made from `since` up to `until` that match all it names, whenever they arrive."""

    until: int
    since: int = 0
    task: str | None = None
    id: str | None = None
    author: str | None = None
    erases: bool = False

    def covers(self, correction: Correction) -> bool:
        return (
            self.since <= correction.time <= self.until
            and self.task in (None, correction.task)
            and self.id in (None, *correction.ids)
            and self.author in (None, correction.author)
        )


class Erased(Stored, frozen=True, tag="erased"):
    """Takes an erased correction's key, and remembers between which positions it could be learned."""

    task: str
    arrived: int
    withdrawn: int


class Kept(NamedTuple):
    correction: Correction
    arrived: int
    withdrawn: float = math.inf


class Corrections(Fold[Correction | Withdrawal | Erased]):
    log = "examples"
    entry_type = Correction | Withdrawal | Erased

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.kept: dict[str, Kept] = {}
        self.erased: dict[str, Erased] = {}
        self.revisions: defaultdict[str, set[str]] = defaultdict(set)  # by document id
        self.withdrawals: defaultdict[str | None, list[tuple[int, Withdrawal]]] = defaultdict(list)

    def apply(self, position: int, key: str, entry: Correction | Withdrawal | Erased | None) -> None:
        match entry:
            case Correction() if key not in self.kept:
                withdrawn = min((at for at, _ in self.withdrawals_of(entry)), default=math.inf)
                self.kept[key] = Kept(entry, position, withdrawn)
                for id in entry.ids:
                    self.revisions[id].add(key)
            case Withdrawal():
                self.withdrawals[entry.id].append((position, entry))
                for revision in self.kept if entry.id is None else self.revisions.get(entry.id, ()):
                    if entry.covers((kept := self.kept[revision]).correction):
                        self.kept[revision] = kept._replace(withdrawn=min(kept.withdrawn, position))
            case Erased():
                self.erased[key] = entry
                if gone := self.kept.pop(key, None):
                    for id in gone.correction.ids:
                        self.revisions[id].discard(key)

    def withdrawals_of(self, correction: Correction) -> Iterator[tuple[int, Withdrawal]]:
        candidates = (each for id in (None, *correction.ids) for each in self.withdrawals.get(id, ()))
        return ((position, each) for position, each in candidates if each.covers(correction))

    def is_forgotten(self, correction: Correction) -> bool:
        return any(withdrawal.erases for _, withdrawal in self.withdrawals_of(correction))

    def live(self, task: str | None = None, horizon: float = math.inf) -> list[Correction]:
        """The latest revision of each document, among those that arrived by `horizon` and still stand."""
        with self.lock:
            standing = [
                (correction.task, correction.id, correction.time, revision, correction)
                for revision, (correction, arrived, withdrawn) in self.kept.items()
                if task in (None, correction.task) and arrived <= horizon and withdrawn == math.inf
            ]
        return list({row[:2]: row[-1] for row in sorted(standing)}.values())

    def is_corrected(self, task: str, id: str) -> bool:
        with self.lock:
            revisions = (self.kept[revision] for revision in self.revisions.get(id, ()))
            return any(
                (each.task, each.id, withdrawn) == (task, id, math.inf) for each, _, withdrawn in revisions
            )

    def withdrawn_between(self, task: str, horizon: int, seen: int) -> bool:
        """Whether a correction that arrived by `horizon` was withdrawn after position `seen`."""
        with self.lock:
            return any(
                correction.task == task and arrived <= horizon and seen < withdrawn < math.inf
                for correction, arrived, withdrawn in self.kept.values()
            )

    def erased_between(self, task: str, horizon: int, seen: int) -> bool:
        with self.lock:
            return any(
                e.task == task and e.arrived <= horizon and seen < e.withdrawn for e in self.erased.values()
            )

    def withdraw(self, withdrawal: Withdrawal) -> None:
        self.append({digest(withdrawal): withdrawal})

    def erase_forgotten(self) -> None:
        with self.lock:
            forgotten = {
                revision: Erased(task=correction.task, arrived=arrived, withdrawn=int(withdrawn))
                for revision, (correction, arrived, withdrawn) in self.kept.items()
                if withdrawn < math.inf and self.is_forgotten(correction)
            }
        self.append(forgotten)
