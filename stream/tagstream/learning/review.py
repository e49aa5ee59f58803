"""The `review` log: documents that a person should look at, and who is looking at which."""

from __future__ import annotations

import random
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Self

import msgspec
from msgspec.structs import replace

from tagengine import Span
from tagengine.core.layout import Layout
from tagengine.core.results import Result
from tagstream.learning.corrections import Correction, Corrections, text_id
from tagstream.learning.releases import Releases
from tagstream.learning.store import Fold, Store, Stored, append_what_fits, digest, encode, now
from tagstream.monitoring import metrics
from tagstream.runtime.settings import REVIEW_RATE

RETENTION_MS = 7 * 86_400_000
CLAIM_MS = 600_000
QUEUE_LENGTH = 2000
QUEUE_BYTES = 32 * 2**20
"""Both are for each task, of each kind."""

AUDIT_EVERY = 4
MAX_ITEM_BYTES = 2_000_000
"""As stored, with its spans and layout. The topic takes a little more."""
USUAL_ITEM_BYTES = 30_000
"""A larger item counts as several against the rate, so that papers do not fill the disk."""
DOUBTFUL = 0.8


class Item(Stored, frozen=True, dict=True, tag="item"):
    task: str
    id: str
    model: str
    text: str
    spans: list[Span]
    confidence: float
    audit: bool
    time: int
    part_of: str | None = msgspec.field(default=None, name="manuscript")
    layout: Layout = ()
    uploaded: bool = False
    """Whether a person put it here to be labelled. Its spans then follow the live model."""

    @classmethod
    def of(cls, stage: Result, whole: Result, audit: bool) -> Item:
        seen, part_of = stage.as_seen(whole), None if stage.document is whole.document else whole.id
        names = stage.task.name, stage.id, stage.model
        return cls(*names, seen.text, list(seen.spans), stage.confidence, audit, now(), part_of, seen.layout)

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Those by which it can be erased. The last is its text's."""
        return self.id, *filter(None, [self.part_of]), text_id(self.text)

    @cached_property
    def size(self) -> int:
        return len(encode(self))

    @property
    def share(self) -> float:
        """Of a full queue."""
        return max(1 / QUEUE_LENGTH, self.size / QUEUE_BYTES)


class Claim(Stored, frozen=True, tag="claim"):
    """The first claim on an item holds until it lapses, or until its reviewer skips the item."""

    item: str
    reviewer: str
    time: int
    skipped: bool = False


def key_of(task: str, id: str) -> str:
    return digest(task, id)


@dataclass
class Sampler:
    """Chooses among one worker's tagged documents: a random share, and the least confident of the rest."""

    per_minute: float = REVIEW_RATE
    audit_share: float = 0.02
    _allowances: dict[tuple[str, bool], tuple[float, float]] = field(default_factory=dict)

    def choose(self, documents: Sequence[Result]) -> dict[str, Item]:
        """Each stage is reviewed as a document of its own task."""
        stages = [(stage, whole) for whole in documents for _, stage in whole.walk() if is_reviewable(stage)]
        drawn = [each for each in stages if random.random() < self.audit_share]
        # Under load the allowance is nearly always spent, and confidences need not be worked out.
        tasks = {task for task in {stage.task.name for stage, _ in stages} if self._allows(task, False)}
        doubtful = sorted(
            (each for each in stages if each[0].task.name in tasks and each[0].confidence < DOUBTFUL),
            key=lambda each: each[0].confidence,
        )
        items: dict[str, Item] = {}
        for audit, candidates in ((True, drawn), (False, doubtful)):
            spent: set[str] = set()
            for stage, whole in candidates:
                if (task := stage.task.name) in spent or not self._allows(task, audit):
                    spent.add(task)
                elif (item := Item.of(stage, whole, audit)).size <= MAX_ITEM_BYTES:
                    self._charge(task, audit, max(1, item.size / USUAL_ITEM_BYTES))
                    items.setdefault(key_of(task, stage.id), item)
        for item in items.values():
            metrics.REVIEW_SAMPLES.labels(item.task, metrics.review_kind(item.audit)).inc()
        return items

    def _allows(self, task: str, audit: bool) -> bool:
        """A token bucket for each kind, so that doubtful documents cannot crowd out the random ones."""
        rate, moment = self.per_minute * (1 if audit else AUDIT_EVERY - 1) / AUDIT_EVERY, time.monotonic()
        burst = rate and max(rate, 1)
        left, then = self._allowances.get((task, audit), (burst, moment))
        left = min(burst, left + rate * (moment - then) / 60)
        self._allowances[task, audit] = left, moment
        return left >= 1

    def _charge(self, task: str, audit: bool, cost: float) -> None:
        left, moment = self._allowances[task, audit]
        self._allowances[task, audit] = left - cost, moment


def is_reviewable(result: Result) -> bool:
    return result.task.review and len(result.document.text) <= MAX_ITEM_BYTES


def save(store: Store, items: Mapping[str, Item], releases: Releases) -> None:
    """Adds samples to the log, but for documents that were forgotten or are too large."""
    kept = {
        key: encode(item)
        for key, item in items.items()
        if item.size <= MAX_ITEM_BYTES and not releases.has_forgotten(item.ids)
    }
    append_what_fits(store, "review", kept)


class Queue(Fold[Item | Claim]):
    log = "review"
    entry_type = Item | Claim

    def __init__(self, store: Store, corrections: Corrections) -> None:
        super().__init__(store)
        self.corrections = corrections
        self.items: dict[str, Item] = {}
        self._strays: set[str] = set()
        """Keys of forgotten documents that the log may still hold."""
        self._erasures = 0
        self._claims: dict[str, Claim] = {}
        self._skipped: defaultdict[str, set[str]] = defaultdict(set)
        self._handed = 0
        self._room = 1.0
        """Until the next trim, in full queues."""

    def catch_up(self) -> Self:
        """Erasures are taken from the examples log, since a tombstone here may expire before it is read."""
        with self.lock:
            if self._erasures != self.corrections.catch_up().erasures:
                self._erasures = self.corrections.erasures
                self._strays |= {key for key, item in self.items.items() if self._is_forgotten(item)}
                self.items = {key: item for key, item in self.items.items() if key not in self._strays}
            return super().catch_up()

    def _is_forgotten(self, item: Item) -> bool:
        forgotten = self.corrections.forgotten
        return bool(forgotten) and any(id in forgotten for id in item.ids)

    def apply(self, position: int, key: str, entry: Item | Claim | None) -> None:
        match entry:
            case None:
                self.items.pop(key, None)
                self._strays.discard(key)
            case Item() if self._is_forgotten(entry):
                self._strays.add(key)
            case Item() if not (key in self.items and self.items[key].audit):
                self._strays.discard(key)
                self.items[key] = entry
                self._room -= entry.share
                if self._room < 0:
                    self._trim()
            case Claim():
                holder = self._claims.get(entry.item)
                if not holder or holder.reviewer == entry.reviewer or holder.time + CLAIM_MS < entry.time:
                    self._claims[entry.item] = entry
                    if entry.skipped:
                        self._skipped[entry.item].add(entry.reviewer)
                        del self._claims[entry.item]

    def _trim(self) -> None:
        tasks = {item.task for item in self.items.values()}
        kept = {}
        for task, audit in product(tasks, (False, True)):
            size = 0
            for key in self.waiting(task, audit)[:QUEUE_LENGTH]:
                if (size := size + self.items[key].size) <= QUEUE_BYTES or self._holder(key):
                    kept[key] = self.items[key]
        self.items = kept
        self._claims = {key: claim for key, claim in self._claims.items() if key in self.items}
        self._skipped = defaultdict(
            set, {key: who for key, who in self._skipped.items() if key in self.items}
        )
        self._room = 1 + sum(item.share for item in kept.values()) / 4

    def waiting(self, task: str | None, audit: bool) -> list[str]:
        """Keys of one kind. Audits come newest first: an order that owes nothing to their content."""
        with self.lock:
            oldest = now() - RETENTION_MS
            ranked = [
                (-item.time if audit else item.confidence, key)
                for key, item in self.items.items()
                if item.audit == audit
                and task in (None, item.task)
                and item.time > oldest
                and not self.corrections.is_corrected(item.task, item.ids[-1])
            ]
        return [key for _, key in sorted(ranked)]

    def recent(self, task: str) -> list[str]:
        """The texts of recent traffic: the random sample first, and newest first."""
        with self.catch_up().lock:
            items = [item for item in self.items.values() if item.task == task]
        return list(dict.fromkeys(item.text for item in sorted(items, key=lambda i: (not i.audit, -i.time))))

    def claim(self, reviewer: str, task: str | None = None, besides: Collection[str] = ()) -> Item | None:
        """The reviewer's next document, other than those with the keys in `besides`."""
        with self.lock:
            self.catch_up()
            audit_turn = self._handed % AUDIT_EVERY == AUDIT_EVERY - 1
            keys = self.waiting(task, audit_turn) + self.waiting(task, not audit_turn)
            for key in sorted(keys, key=lambda key: self._holder(key) != reviewer):
                is_free = self._holder(key) in (None, reviewer) and reviewer not in self._skipped.get(key, ())
                if is_free and key not in besides and self._claim(key, reviewer) and key in self.items:
                    self._handed += 1
                    return self.items[key]
        return None

    def hold(self, reviewer: str, task: str, id: str) -> bool:
        """Renews a claim, or takes back a skipped document. False if someone else has it."""
        return self._claim(key_of(task, id), reviewer)

    def skip(self, reviewer: str, task: str, id: str) -> None:
        self._claim(key_of(task, id), reviewer, skipped=True)

    def completed(self, corrections: Sequence[Correction]) -> list[Correction]:
        """A correction of a queued item has that item's whole and layout, whether or not it says so."""
        queued = self.catch_up().items
        items = (queued.get(key_of(each.task, each.id)) for each in corrections)
        return [
            replace(each, part_of=each.part_of or item.part_of, layout=each.layout or tuple(item.layout))
            if item and item.text == each.text
            else each
            for each, item in zip(corrections, items, strict=True)
        ]

    def index(self) -> dict[str, tuple[str, ...]]:
        """The ids of each item in the whole log, which still holds those that were trimmed from the queue."""
        return _Index(self.store).catch_up().ids

    def erase_forgotten(self) -> None:
        """For samples that a worker wrote before it had heard of the erasure."""
        with self.catch_up().lock:
            self.append(dict.fromkeys(self._strays))

    def _claim(self, key: str, reviewer: str, skipped: bool = False) -> bool:
        claim = Claim(item=key, reviewer=reviewer, time=now(), skipped=skipped)
        with self.lock:
            self.append({digest(key, reviewer): claim})
            if self.is_behind:  # at worst, two people review one document
                self.apply(self.position, key, claim)
        return self._holder(key) == reviewer

    def _holder(self, key: str) -> str | None:
        claim = self._claims.get(key)
        return claim.reviewer if claim and now() < claim.time + CLAIM_MS else None


class _Index(Fold[Item | Claim]):
    log, entry_type = Queue.log, Queue.entry_type

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.ids: dict[str, tuple[str, ...]] = {}

    def apply(self, position: int, key: str, entry: Item | Claim | None) -> None:
        if isinstance(entry, Item):
            self.ids[key] = entry.ids
        else:
            self.ids.pop(key, None)
