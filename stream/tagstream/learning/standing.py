"""Which correction of a text stands now, counting those that are still on their way to a trainer."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterable
from typing import Self

from tagengine.core.documents import Link
from tagstream.learning.corrections import Correction, Corrections, text_id

MAX_RELAYED_SIZE = 50_000_000
"""In characters. Past it, the oldest are known only once a trainer has read them."""
_OVERHEAD = 1000


class Standing:
    def __init__(self, corrections: Corrections) -> None:
        self.corrections = corrections
        self.saving = threading.Lock()
        """Held from checking what a save is based on until it is submitted."""
        self._relayed: dict[str, Correction] = {}
        self._by_text: dict[tuple[str, str], list[Correction]] = {}

    def relayed(self, corrections: Iterable[Correction]) -> None:
        """Notes corrections that this process has put in the `feedback` log."""
        with self.corrections.lock:
            self._relayed |= {each.revision: each for each in corrections}
            self._prune()

    def catch_up(self) -> Self:
        with self.corrections.catch_up().lock:
            self._prune()
        return self

    def _prune(self) -> None:
        known, room, waiting = self.corrections, MAX_RELAYED_SIZE, []
        for revision, each in reversed(self._relayed.items()):
            if not (revision in known.kept or known.is_forgotten(each)):
                if (room := room - len(each.text) - _OVERHEAD) < 0:
                    break
                waiting.append(each)
        self._relayed, self._by_text = {each.revision: each for each in reversed(waiting)}, {}
        for each in self._relayed.values():
            self._by_text.setdefault((each.task, each.text), []).append(each)

    def of(self, task: str, text: str) -> Correction | None:
        """The newest that is not withdrawn."""
        known = self.corrections
        with known.lock:
            kept = (known.kept[revision] for revision in known.revisions.get(text_id(text), ()))
            found = [
                (each.time, history.arrived, each)
                for each, history in kept
                if (each.task, each.text, history.withdrawn) == (task, text, math.inf)
            ]
            found += [
                (each.time, known.position + 1 + order, each)
                for order, each in enumerate(self._by_text.get((task, text), ()))
                if each.revision not in known.kept and not any(known.withdrawals_of(each))
            ]
        return max(found, key=lambda each: each[:2])[2] if found else None

    def links(self, task: str, text: str) -> list[Link]:
        """Those that stand for a document. Each has a text of its own, and the document's hash as its id."""
        known, id = self.corrections, text_id(text)
        with known.lock:
            own = [known.kept[revision].correction for revision in known.revisions.get(id, ())]
            texts = {each.text for each in (*own, *self._relayed.values()) if each.links and each.id == id}
        standing = filter(None, (self.of(task, each) for each in texts))
        return [link for each in sorted(standing, key=lambda each: each.time) for link in each.links]

    def earlier(self, correction: Correction) -> Correction | None:
        """The same save, if it was received before."""
        with self.corrections.lock:
            kept = self.corrections.kept.get(correction.revision)
            return kept.correction if kept else self._relayed.get(correction.revision)

    def unread(self) -> list[Correction]:
        """Those that stand, and that no trainer has read."""
        with self.catch_up().corrections.lock:
            return [each for each in self._relayed.values() if not any(self.corrections.withdrawals_of(each))]
