"""All of the loop's state on one store, and what people do with corrections."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import orjson
from msgspec.structs import replace

from tagengine import Model
from tagengine.evaluation.scores import Score, score
from tagstream import metrics
from tagstream.learning.corrections import Audit, Correction, Corrections, Withdrawal
from tagstream.learning.registry import Registry
from tagstream.learning.review import Queue, key_of
from tagstream.learning.store import Store, now


class Ledger:
    def __init__(self, store: Store, starting: Mapping[str, Model[Any]]) -> None:
        self.store = store
        self.corrections = Corrections(store)
        self.queue = Queue(store, self.corrections)
        self.registry = Registry(store, self.corrections, starting)

    def submit(self, corrections: Sequence[Correction]) -> None:
        """From a person's side. Durable on return."""
        if not self.store.relays_feedback:
            self.accept(corrections)
        elif corrections:
            self.store.append(
                "feedback", {each.revision: orjson.dumps(each.message()) for each in corrections}
            )

    def accept(self, corrections: Iterable[Correction]) -> None:
        """Adds checked corrections to the examples. One that is known or was forgotten changes nothing."""
        self.queue.catch_up()
        with self.corrections.lock:
            known = self.corrections.catch_up()
            fresh = {
                revision: self._audited(correction)
                for correction in corrections
                if (revision := correction.revision) not in known.kept and not known.is_forgotten(correction)
            }
            known.append(fresh)
        for task, count in Counter(correction.task for correction in fresh.values()).items():
            metrics.CORRECTIONS.labels(task).inc(count)

    def _audited(self, correction: Correction) -> Correction:
        item = self.queue.items.get(key_of(correction.task, correction.id))
        if not (item and item.audit and item.text == correction.text):
            return correction
        if self.corrections.is_corrected(item.task, item.id):
            return correction  # the model may have learned this very document
        result = score([correction.example()], [item.spans]).overall
        return replace(correction, audit=Audit(item.model, result.hits, result.wanted, result.given))

    def audits(self) -> dict[tuple[str, str], tuple[int, Score]]:
        """For each task and model version: how many random documents were reviewed, and its score on them."""
        found: defaultdict[tuple[str, str], list[Audit]] = defaultdict(list)
        with self.corrections.lock:
            for correction, _, withdrawn in self.corrections.catch_up().kept.values():
                if correction.audit and withdrawn > self.corrections.position:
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
                each.correction
                for each in kept
                if each.withdrawn > self.corrections.position and withdrawal.covers(each.correction)
            ]
            # Reaching further ahead than it must would take in corrections that are yet to be made.
            until = min(withdrawal.until, max([now(), *(correction.time for correction in covered)]))
            self.corrections.withdraw(replace(withdrawal, until=until))
        return covered

    def present(self, id: str | None = None) -> int:
        """Now, or the time of the latest correction (of one document) if its sender's clock was ahead."""
        with self.corrections.lock:
            kept = self.corrections.catch_up().kept.values()
            return max(
                [now(), *(each.correction.time for each in kept if id in (None, *each.correction.ids))]
            )

    def forget(self, *ids: str) -> list[Correction]:
        """Erases documents' text, or manuscripts' items, and returns the corrections that held it.

        `Trainer.round` then sees to the models.
        """
        for id in ids:
            self.withdraw(Withdrawal(id=id, until=self.present(id), erases=True))
        with self.corrections.lock:
            revisions = {revision for id in ids for revision in self.corrections.revisions.get(id, ())}
            erased = [self.corrections.kept[revision].correction for revision in revisions]
        self.corrections.erase_forgotten()
        self.queue.erase(ids)
        self.store.tidy()
        return erased
