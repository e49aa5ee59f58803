"""The `examples` log: corrections, what was decided about them, and which of them count.

Each revision of a document has a key of its own, so neither a replay nor compaction changes anything, and
withdrawing one revision brings back the one before.
"""

from __future__ import annotations

import math
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

import msgspec

from tagengine import Example, Span
from tagengine.core.documents import Link, default_id
from tagengine.core.layout import Stretch
from tagstream.learning.contrast import Contrast
from tagstream.learning.store import Fold, Store, Stored, digest

Verdict = Literal["held", "approved", "rejected"]
Value = TypeVar("Value")

_REVISIONS_PER_RECORD = 1000


def text_id(text: str) -> str:
    """By which a text is erased, whatever its document is called."""
    return default_id("", text)


class Audit(msgspec.Struct, frozen=True):
    """How a model did on a randomly sampled document, judged before anything was learned from it."""

    model: str
    hits: int
    wanted: int
    given: int
    uploaded: bool = False
    """If so, a person chose the document, and it is no part of the audited accuracy."""


class Correction(Stored, frozen=True, dict=True, tag="correction"):
    task: str
    id: str
    text: str
    spans: tuple[tuple[int, int, str], ...]
    labels: tuple[str, ...] | None
    author: str
    time: int
    audit: Audit | None = None
    part_of: str | None = msgspec.field(default=None, name="manuscript")
    """The id of the document that this is a stage of."""
    claimed: int | None = None
    """The time that its sender gave, if that lay ahead. A replay is recognised by it."""
    layout: tuple[Stretch, ...] = ()
    links: tuple[Link, ...] = ()
    """If there are any, `text` only names their place. A reader that ignores them learns nothing from it."""
    save_id: str | None = None
    """By which a repeat is recognised, whenever it comes."""

    @cached_property
    def revision(self) -> str:
        when = self.save_id or self.claimed or self.time
        return digest(
            self.task, *self.ids[:-1], self.text, self.spans, self.labels, self.author, when, *self.links
        )

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Those by which it can be withdrawn or erased."""
        whole = () if self.part_of in (None, self.id) else (str(self.part_of),)
        return self.id, *whole, text_id(self.text)

    def example(self) -> Example:
        spans = [Span(start, end, label, self.text[start:end]) for start, end, label in self.spans]
        labels = None if self.labels is None else frozenset(self.labels)
        return Example(self.text, spans, self.id, labels, self.layout, self.links)

    def message(self) -> dict[str, object]:
        """As feedback, and as a line of a training file."""
        return {
            "id": self.id,
            "task": self.task,
            "text": self.text,
            "spans": [{"start": start, "end": end, "label": label} for start, end, label in self.spans],
            **({} if self.labels is None else {"labels": self.labels}),
            **({} if self.part_of is None else {"manuscript": self.part_of}),
            **({"text_layout": self.layout} if self.layout else {}),
            **({"corrected_links": self.links} if self.links else {}),
            **({"save_id": self.save_id} if self.save_id else {}),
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
            self.task in (None, correction.task)
            and self.author in (None, correction.author)
            and self.id in (None, *correction.ids)
            and any(
                time and self.since <= time <= self.until for time in (correction.time, correction.claimed)
            )
        )


class Screening(Stored, frozen=True, kw_only=True, tag="screening"):
    """How corrections differed from the live model when the trainer first saw them, by revision."""

    format: int = 2
    contrasts: dict[str, Contrast]


class Ruling(Stored, frozen=True, kw_only=True, tag="ruling"):
    """Sets corrections aside in a group, or settles those that were."""

    format: int = 2
    verdict: Verdict
    group: str
    revisions: tuple[str, ...]


class Status(NamedTuple):
    position: int
    verdict: Verdict
    group: str


class History(NamedTuple):
    """What happened to one correction, by positions in the log."""

    arrived: int
    withdrawn: float = math.inf
    rulings: tuple[Status, ...] = ()

    def counts(self, horizon: int, seen: int) -> bool:
        """For a model made at position `seen`, from what had arrived by `horizon` or been approved."""
        if self.withdrawn <= seen:
            return False
        for position, verdict, _ in reversed(self.rulings):
            if position <= seen:
                return verdict == "approved"
        return self.arrived <= horizon

    def group(self, verdict: Verdict) -> str | None:
        """The group in which it stands with that verdict now."""
        stands = self.rulings and self.rulings[-1].verdict == verdict and self.withdrawn == math.inf
        return self.rulings[-1].group if stands else None


class Erased(Stored, frozen=True, tag="erased"):
    """Takes an erased correction's key, and remembers which models can have learned it."""

    task: str
    arrived: int
    withdrawn: int
    rulings: tuple[Status, ...] = ()


class Revision(NamedTuple):
    correction: Correction
    history: History


Entry = Correction | Withdrawal | Screening | Ruling | Erased


class Corrections(Fold[Entry]):
    log = "examples"
    entry_type = Entry

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.kept: dict[str, Revision] = {}
        self.erased: dict[str, Erased] = {}
        self.contrasts: dict[str, Contrast] = {}
        self.forgotten: set[str] = set()
        """The ids that were ever erased."""
        self.erasures = 0
        self.revisions: defaultdict[str, set[str]] = defaultdict(set)  # by id
        self._repeated: set[str] = set()  # the ids of texts that have had several revisions
        self._withdrawals: defaultdict[str | None, list[tuple[int, Withdrawal]]] = defaultdict(list)
        self._rulings: dict[str, tuple[Status, ...]] = {}

    def apply(self, position: int, key: str, entry: Entry | None) -> None:
        match entry:
            case Correction() if key not in self.kept:
                withdrawn = min((at for at, _ in self.withdrawals_of(entry)), default=math.inf)
                self.kept[key] = Revision(entry, History(position, withdrawn))
                self._apply_rulings(key)  # compaction keeps the later of two copies
                for id in entry.ids:
                    self.revisions[id].add(key)
                if len(self.revisions[entry.ids[-1]]) > 1:
                    self._repeated.add(entry.ids[-1])
            case Withdrawal():
                self._withdrawals[entry.id].append((position, entry))
                if entry.erases and entry.id:
                    self.forgotten.add(entry.id)
                    self.erasures += 1
                for revision in self.kept if entry.id is None else self.revisions.get(entry.id, ()):
                    correction, history = self.kept[revision]
                    if history.withdrawn > position and entry.covers(correction):
                        self.kept[revision] = Revision(correction, history._replace(withdrawn=position))
            case Screening():
                self.contrasts.update(entry.contrasts)
            case Ruling():
                status = Status(position, entry.verdict, entry.group)
                for revision in entry.revisions:
                    self._rulings[revision] = (*self._rulings.get(revision, ()), status)
                    self._apply_rulings(revision)
            case Erased():
                self.erased[key] = entry
                if gone := self.kept.pop(key, None):
                    for id in gone.correction.ids:
                        self.revisions[id].discard(key)

    def _apply_rulings(self, revision: str) -> None:
        if (rulings := self._rulings.get(revision)) and revision in self.kept:
            correction, (arrived, withdrawn, _) = self.kept[revision]
            withdrawn = min([withdrawn, *(each.position for each in rulings if each.verdict == "rejected")])
            self.kept[revision] = Revision(correction, History(arrived, withdrawn, rulings))

    def withdrawals_of(self, correction: Correction) -> Iterator[tuple[int, Withdrawal]]:
        candidates = (each for id in (None, *correction.ids) for each in self._withdrawals.get(id, ()))
        return ((position, each) for position, each in candidates if each.covers(correction))

    def is_forgotten(self, correction: Correction) -> bool:
        return any(withdrawal.erases for _, withdrawal in self.withdrawals_of(correction))

    def standing(self, task: str | None = None) -> list[Revision]:
        """Every revision that is not withdrawn, oldest first."""
        return [each for each in self._in_order(task) if each.history.withdrawn == math.inf]

    def eligible(self, task: str, horizon: int, seen: int) -> list[Revision]:
        """The revisions that a model may learn (see `History.counts`), oldest first."""
        return [each for each in self._in_order(task) if each.history.counts(horizon, seen)]

    def _in_order(self, task: str | None) -> list[Revision]:
        with self.lock:
            own = [each for each in self.kept.values() if task in (None, each.correction.task)]
        return sorted(own, key=lambda each: (each.correction.time, each.history.arrived))

    def live(self, task: str | None = None) -> list[Correction]:
        """The newest correction of each text, and the newest that is set aside."""
        latest = {
            (correction.task, correction.text, bool(history.group("held"))): correction
            for correction, history in self.standing(task)
        }
        return list(latest.values())

    def repeated(self) -> list[list[Revision]]:
        """The revisions of each task and text that has several."""
        groups = defaultdict[tuple[str, str], list[Revision]](list)
        with self.lock:
            for id in self._repeated:
                for revision in self.revisions[id]:
                    each = self.kept[revision]
                    if each.correction.ids[-1] == id:
                        groups[each.correction.task, id].append(each)
        return [group for group in groups.values() if len(group) > 1]

    def is_corrected(self, task: str, id: str) -> bool:
        with self.lock:
            revisions = (self.kept[revision] for revision in self.revisions.get(id, ()))
            return any((each.task, history.withdrawn) == (task, math.inf) for each, history in revisions)

    def has_erased(self, task: str, horizon: int, seen: int) -> bool:
        """Whether an erased correction was among those that a model could learn."""
        with self.lock:
            own = [each for each in self.erased.values() if each.task == task]
        return any(History(each.arrived, each.withdrawn, each.rulings).counts(horizon, seen) for each in own)

    def withdraw(self, withdrawals: Iterable[Withdrawal]) -> None:
        self.append({digest(each): each for each in withdrawals})

    def rule(self, verdict: Verdict, group: str, members: Iterable[Revision]) -> None:
        revisions = [each.correction.revision for each in members]
        rulings = (Ruling(verdict=verdict, group=group, revisions=part) for part in _parts(revisions))
        self.append({uuid.uuid4().hex: ruling for ruling in rulings})

    def note(self, contrasts: Mapping[str, Contrast]) -> None:
        screenings = (Screening(contrasts=dict(part)) for part in _parts(list(contrasts.items())))
        self.append({uuid.uuid4().hex: screening for screening in screenings})

    def erase_forgotten(self) -> None:
        with self.lock:
            forgotten = {
                revision: Erased(task=each.task, arrived=arrived, withdrawn=int(withdrawn), rulings=rulings)
                for revision, (each, (arrived, withdrawn, rulings)) in self.kept.items()
                if withdrawn < math.inf and self.is_forgotten(each)
            }
        self.append(forgotten)


def exported(corrections: Iterable[Correction]) -> bytes:
    """As JSON Lines, oldest first, which `train` and `feedback send` read."""
    in_order = sorted(corrections, key=lambda each: each.time)
    return msgspec.json.Encoder().encode_lines([each.message() for each in in_order])


def newest(revisions: Iterable[Revision]) -> list[Revision]:
    """Of those given oldest first, the last of each text. Their order owes nothing to when they came."""
    latest = {each.correction.text: each for each in revisions}
    return sorted(latest.values(), key=lambda each: (each.correction.id, each.correction.text))


def _parts(values: Sequence[Value]) -> Iterator[tuple[Value, ...]]:
    for start in range(0, len(values), _REVISIONS_PER_RECORD):
        yield tuple(values[start : start + _REVISIONS_PER_RECORD])
