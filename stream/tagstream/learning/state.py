"""All of the loop's state on one store, and what people do with corrections."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from tagengine import Model
from tagengine.evaluation.scores import Score, score
from tagstream.learning.corrections import Audit, Correction, Corrections, Withdrawal
from tagstream.learning.decisions import Decisions
from tagstream.learning.publishing import Publisher
from tagstream.learning.registry import Registry
from tagstream.learning.review import Queue, key_of
from tagstream.learning.standing import Standing
from tagstream.learning.store import Store, append_what_fits, now
from tagstream.monitoring import metrics
from tagstream.runtime.messages import Reason, Rejection


class Erasure(NamedTuple):
    corrections: list[Correction]
    items: list[tuple[str, ...]]
    """The ids of each item of the review log."""


class LearningState:
    def __init__(self, store: Store, starting: Mapping[str, Model[Any]]) -> None:
        self.store = store
        self.corrections = Corrections(store)
        self.standing = Standing(self.corrections)
        self.queue = Queue(store, self.corrections)
        self.registry = Registry(store, self.corrections, starting)
        self.publisher, self.decisions = Publisher(self.registry), Decisions(self.registry)

    def submit(self, corrections: Sequence[Correction]) -> dict[int, Rejection]:
        """From a person's side. Durable on return, but for those that are too large, by their positions."""
        if not self.store.relays_feedback:
            self.accept(corrections)
            return {}
        records = {each.revision: msgspec.json.encode(each.message()) for each in corrections}
        too_large = set(append_what_fits(self.store, "feedback", records))
        self.standing.relayed(each for each in corrections if each.revision not in too_large)
        return {
            position: Rejection(
                Reason.DOCUMENT_TOO_LARGE,
                f"The correction makes a record of {len(records[each.revision]):,} bytes, "
                "which is over the max.message.bytes of the feedback topic.",
                each.id,
            )
            for position, each in enumerate(corrections)
            if too_large and each.revision in too_large
        }

    def accept(self, corrections: Iterable[Correction]) -> None:
        """Adds checked corrections to the examples. One that is known or was forgotten changes nothing."""
        self.queue.catch_up()
        with self.corrections.lock:
            known = self.corrections.catch_up()
            fresh = {
                revision: self._audited(correction)
                for correction in corrections
                if (revision := correction.revision) not in known.kept
                and revision not in known.erased
                and not known.is_forgotten(correction)
            }
            known.append(fresh)
        for task, count in Counter(correction.task for correction in fresh.values()).items():
            metrics.CORRECTIONS.labels(task).inc(count)

    def _audited(self, correction: Correction) -> Correction:
        item = self.queue.items.get(key_of(correction.task, correction.id))
        if not (item and (item.audit or item.uploaded) and item.text == correction.text):
            return correction
        if self.corrections.is_corrected(item.task, item.ids[-1]):
            return correction  # the model may have learned this very document
        result = score([correction.example()], [item.spans]).overall
        audit = Audit(item.model, result.hits, result.wanted, result.given, item.uploaded)
        return replace(correction, audit=audit)

    def audits(self) -> dict[tuple[str, str], tuple[int, Score]]:
        """For each task and model version: how many random documents were reviewed, and its score on them."""
        found: defaultdict[tuple[str, str], list[Audit]] = defaultdict(list)
        with self.corrections.lock:
            for correction, history in self.corrections.catch_up().standing():
                if correction.audit and not (correction.audit.uploaded or history.group("held")):
                    found[correction.task, correction.audit.model].append(correction.audit)
        return {
            key: (
                len(audits),
                Score(*(sum(getattr(a, part) for a in audits) for part in ("hits", "wanted", "given"))),
            )
            for key, audits in found.items()
        }

    def withdraw(self, withdrawal: Withdrawal) -> list[Correction]:
        """Returns the corrections that stood until now. Set `until` with `present` to cover all so far."""
        with self.corrections.lock:
            kept = self.corrections.catch_up().kept.values()
            covered = [
                correction
                for correction, history in kept
                if history.withdrawn > self.corrections.position and withdrawal.covers(correction)
            ]
            # Reaching further ahead than it must would take in corrections that are yet to be made.
            until = min(withdrawal.until, max([now(), *(correction.time for correction in covered)]))
            self.corrections.withdraw([replace(withdrawal, until=until)])
        return covered

    def present(self, id: str | None = None) -> int:
        """Now, or the time of the latest correction (of one document) if another process's clock is ahead."""
        with self.corrections.lock:
            kept = self.corrections.catch_up().kept
            revisions = kept if id is None else self.corrections.revisions.get(id, ())
            return max([now(), *(kept[revision].correction.time for revision in revisions)])

    def forget(self, *ids: str) -> Erasure:
        """Erases documents' text, under these ids and any other. `Trainer.round` then sees to the models.

        The items of a longer document are erased from it alone, since others may have the same references.
        """
        self.registry.releases.forget(ids)  # first, so that workers stop sampling them
        queued = self.queue.index()
        named = [each.ids for each in self._corrections_of(ids)]
        named += [own for own in queued.values() if not set(ids).isdisjoint(own)]
        self.registry.releases.forget(own[-1] for own in named)
        every = {*ids, *(own[-1] for own in named if own[0] in ids)}
        items = {key: own for key, own in queued.items() if not every.isdisjoint(own)}
        erased = self._corrections_of(every)
        self.corrections.withdraw(Withdrawal(id=id, until=self.present(id), erases=True) for id in every)
        self.queue.append(dict.fromkeys(items))
        self.erase_forgotten()
        return Erasure(erased, list(items.values()))

    def _corrections_of(self, ids: Iterable[str]) -> list[Correction]:
        with self.corrections.catch_up().lock:
            revisions = {revision for id in ids for revision in self.corrections.revisions.get(id, ())}
            return [self.corrections.kept[revision].correction for revision in revisions]

    def erase_forgotten(self) -> None:
        """Finishes any erasure that was interrupted, or that a late arrival has undone."""
        with self.corrections.catch_up().lock:
            forgotten = set(self.corrections.forgotten)
        self.registry.releases.forget(forgotten)
        self.corrections.erase_forgotten()
        self.queue.erase_forgotten()

    def purge(self, seconds: float) -> bool:
        """Whether erased text has left the files, or been handed over to the broker, within that time."""
        deadline = time.monotonic() + seconds
        while not (is_clean := self.store.tidy()) and time.monotonic() < deadline:
            time.sleep(0.2)
        return is_clean
