"""The `review` log: documents that a person should look at, and who is looking at which."""

from __future__ import annotations

import random
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from tagengine import Span
from tagengine.results import Result
from tagstream import metrics
from tagstream.learning.corrections import Correction, Corrections
from tagstream.learning.store import Fold, Store, Stored, digest, now
from tagstream.tagging import Tagged

RETENTION_MS = 7 * 86_400_000
CLAIM_MS = 600_000
QUEUE_LENGTH = 2000
"""For each task, of each kind."""

AUDIT_EVERY = 4
MAX_ITEM_LENGTH = 30_000
DOUBTFUL = 0.8


class Item(Stored, frozen=True, tag="item"):
    task: str
    id: str
    model: str
    text: str
    spans: list[Span]
    confidence: float
    audit: bool
    time: int
    manuscript: str | None = None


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

    per_minute: float = 30
    audit_share: float = 0.02
    _allowances: dict[tuple[str, bool], tuple[float, float]] = field(default_factory=dict)

    def choose(self, documents: Sequence[Tagged]) -> dict[str, Item]:
        """A manuscript is reviewed item by item."""
        results = [part for document in documents for part in document.result.parts]
        manuscripts = {id(item.result): each.id for each in documents for item in each.result.items or ()}
        drawn = [result for result in results if random.random() < self.audit_share]
        doubtful = sorted(
            (each for each in results if each.confidence < DOUBTFUL), key=lambda each: each.confidence
        )
        items: dict[str, Item] = {}
        for audit, candidates in ((True, drawn), (False, doubtful[: int(self.per_minute) + 1])):
            for result in candidates:
                if len(result.document.text) <= MAX_ITEM_LENGTH and self._allows(result.task.name, audit):
                    item = _item(result, audit, manuscripts.get(id(result)))
                    items.setdefault(key_of(item.task, item.id), item)
        for item in items.values():
            metrics.REVIEW_SAMPLES.labels(item.task, metrics.review_kind(item.audit)).inc()
        return items

    def _allows(self, task: str, audit: bool) -> bool:
        """A token bucket for each kind, so that doubtful documents cannot crowd out the random ones."""
        rate, moment = self.per_minute * (1 if audit else AUDIT_EVERY - 1) / AUDIT_EVERY, time.monotonic()
        burst = rate and max(rate, 1)
        left, then = self._allowances.get((task, audit), (burst, moment))
        left = min(burst, left + rate * (moment - then) / 60)
        self._allowances[task, audit] = left - (left >= 1), moment
        return left >= 1


def _item(result: Result, audit: bool, manuscript: str | None) -> Item:
    return Item(
        task=result.task.name,
        id=result.id,
        model=result.model,
        text=result.document.text,
        spans=result.spans,
        confidence=result.confidence,
        audit=audit,
        time=now(),
        manuscript=manuscript,
    )


class Queue(Fold[Item | Claim]):
    log = "review"
    entry_type = Item | Claim

    def __init__(self, store: Store, corrections: Corrections) -> None:
        super().__init__(store)
        self.corrections = corrections
        self.items: dict[str, Item] = {}
        self._claims: dict[str, Claim] = {}
        self._skipped: defaultdict[str, set[str]] = defaultdict(set)
        self._handed = 0
        self._trim_at = QUEUE_LENGTH

    def apply(self, position: int, key: str, entry: Item | Claim | None) -> None:
        match entry:
            case None:
                self.items.pop(key, None)
            case Item() if not (key in self.items and self.items[key].audit):
                self.items[key] = entry
                if len(self.items) > self._trim_at:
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
        queues = (self.waiting(task, audit)[:QUEUE_LENGTH] for task in tasks for audit in (False, True))
        self.items = {key: self.items[key] for queue in queues for key in queue}
        self._claims = {key: claim for key, claim in self._claims.items() if key in self.items}
        self._skipped = defaultdict(
            set, {key: who for key, who in self._skipped.items() if key in self.items}
        )
        self._trim_at = len(self.items) + QUEUE_LENGTH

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
                and not self.corrections.is_corrected(item.task, item.id)
            ]
        return [key for _, key in sorted(ranked)]

    def claim(self, reviewer: str, task: str | None = None, besides: Sequence[str] = ()) -> Item | None:
        """The reviewer's next document, other than those with the keys in `besides`."""
        with self.lock:
            self.corrections.catch_up()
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

    def with_manuscripts(self, corrections: Sequence[Correction]) -> list[Correction]:
        """A correction of a queued item belongs to that item's manuscript, whether or not it says so."""
        queued = self.catch_up().items
        items = (queued.get(key_of(each.task, each.id)) for each in corrections)
        return [
            replace(each, manuscript=each.manuscript or item.manuscript) if item else each
            for each, item in zip(corrections, items, strict=True)
        ]

    def erase(self, ids: Collection[str]) -> None:
        """Searches the whole log, which still holds the items that were trimmed from the queue."""
        self.append(dict.fromkeys(_Search(self.store, ids).catch_up().keys))

    def _claim(self, key: str, reviewer: str, skipped: bool = False) -> bool:
        self.append({digest(key, reviewer): Claim(item=key, reviewer=reviewer, time=now(), skipped=skipped)})
        return self._holder(key) == reviewer

    def _holder(self, key: str) -> str | None:
        claim = self._claims.get(key)
        return claim.reviewer if claim and now() < claim.time + CLAIM_MS else None


class _Search(Fold[Item | Claim]):
    """The keys of the items that have one of some ids, or come from a manuscript that has."""

    log, entry_type = Queue.log, Queue.entry_type

    def __init__(self, store: Store, ids: Collection[str]) -> None:
        super().__init__(store)
        self.ids, self.keys = set(ids), set[str]()

    def apply(self, position: int, key: str, entry: Item | Claim | None) -> None:
        if isinstance(entry, Item) and self.ids & {entry.id, entry.manuscript}:
            self.keys.add(key)
