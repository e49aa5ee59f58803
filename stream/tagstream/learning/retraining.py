"""One task's next decision: what to set aside, what to train on, and what becomes of the candidate."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

import msgspec

from tagstream.learning import candidates, gate, screen
from tagstream.learning.candidates import Candidate
from tagstream.learning.contrast import Contrast, Tally
from tagstream.learning.corrections import Revision, newest
from tagstream.learning.groups import Group, groups
from tagstream.learning.model_store import Unavailable
from tagstream.learning.releases import Action, Lineage, Release
from tagstream.learning.retagging import queue_changed_items
from tagstream.learning.state import LearningState
from tagstream.learning.store import digest
from tagstream.learning.training_sets import TrainingSets

Result = TypeVar("Result")

EXPERIENCED_TOKENS = 25_000
TRACK_RECORD_SPANS = 300
"""A model with neither is young: it is rightly contradicted often, so its opinion counts for nothing."""

_USUAL_CORRECTIONS = 500


class Runner(Protocol):
    """Calls a function, here or in another process."""

    def __call__(self, function: Callable[..., Result], /, *arguments: Any) -> Result: ...


class Retraining:
    """A snapshot of one task. After any decision, take another."""

    def __init__(self, learning: LearningState, task: str, run: Runner) -> None:
        self.learning, self.task, self.run = learning, task, run
        self.registry, self.corrections = learning.registry, learning.corrections
        self.state = self.registry.state(task)
        live, self.position = self.state.live, self.corrections.catch_up().position
        self.learned = newest(self.corrections.eligible(task, live.horizon, live.seen))
        self.remaining = newest(self.corrections.eligible(task, live.horizon, self.position))
        """What the live model learned, less what it has lost since, and with what was approved."""
        self.eligible = self.corrections.eligible(task, self.position, self.position)
        self.wanted = newest(self.eligible)
        self.pending = [
            each for each in self.eligible if not each.history.counts(live.horizon, self.position)
        ]

    @cached_property
    def training_sets(self) -> TrainingSets:
        return TrainingSets(self.learning, self.task, self.state, self.learned)

    @cached_property
    def live(self) -> bytes | None:
        try:
            return self.registry.model_store.get(self.state.live.model)
        except Unavailable:
            return None

    def erase(self) -> Release | None:
        """What an erasure demands, whether or not the task is pinned or needs approval."""
        if self.registry.is_tainted(self.task, self.state.live):
            return self._remake("Retrained without a forgotten document.")
        if self.state.waiting and self.registry.is_tainted(self.task, self.state.waiting):
            return self._release("refuse", "The waiting model had learned a forgotten document.")
        return None

    def decide(self) -> Release | Mapping[str, tuple[Group, str]] | None:
        """A release to propose, or groups to set aside, each with the reason."""
        state = self.state
        if release := self.erase():
            return release
        if not self.live:
            return self._remake("Made again, since its file was damaged.", "promote")
        if state.approving:
            return self._remake("Retrained with the approved corrections.")
        if state.pinned:
            return None
        revisions = _revisions(self.wanted)
        considered = digest(state.live.model.name, state.base.sha256, state.definition.sha256, revisions)
        if considered == state.considered and not (state.requested or state.failure):
            return None
        if suspects := self._screened():
            return {
                group.name: (group, "They contradict what the live model is sure of.") for group in suspects
            }
        if revisions != _revisions(self.learned) or self._causes():
            return self._retrain(considered)
        if state.waiting:
            return self._release("refuse", "What the waiting model had learned no longer counts.", considered)
        if not (state.requested or state.failure):
            return None
        if held := groups(self.corrections, self.task):
            listed = "; ".join(f"{name}, {group}" for name, group in list(held.items())[-3:])
            reason = f"There is nothing new to learn but what waits for a person: {listed}."
            return self._release("hold", reason, considered, group=next(reversed(held)))
        return self._release("refuse", "There is nothing new to learn.", considered)

    def _screened(self) -> list[Group]:
        contrasts = self.corrections.contrasts
        if unseen := [each for each in self.pending if each.correction.revision not in contrasts]:
            examples = [self.training_sets.example(each) for each in unseen]
            found = self.run(candidates.contrasts, self.live, examples)
            wholes = (each.correction.part_of or each.correction.id for each in unseen)
            queue_changed_items(self.learning, self.task, list(zip(examples, wholes, strict=True)))
            self.corrections.note(dict(zip(_revisions(unseen), found, strict=True)))
        if not self.pending or self._is_young:
            return []
        standing = self.corrections.standing(self.task)
        named = screen.suspects(
            standing, self._contrasts(standing), set(_revisions(self.pending)), self._usual
        )
        return [Group.of(name, members, self.corrections) for name, members in named.items()]

    @cached_property
    def _usual(self) -> Tally:
        """How the latest corrections that were learned had contradicted the model of their day."""
        routine = sorted(
            (each for each in self.learned if not each.history.rulings), key=lambda each: each.history
        )
        return self._tally(routine[-_USUAL_CORRECTIONS:])

    @cached_property
    def _is_young(self) -> bool:
        has_record = self._usual.total() >= TRACK_RECORD_SPANS
        return not has_record and self.run(candidates.tokens_learned, self.live) < EXPERIENCED_TOKENS

    def _tally(self, corrections: Sequence[Revision]) -> Tally:
        return Tally.of(self._contrasts(corrections).values())

    def _contrasts(self, corrections: Sequence[Revision]) -> dict[str, Contrast]:
        known, exempt = self.corrections.contrasts, self.training_sets.exempt
        return {each: known[each].besides(exempt) for each in _revisions(corrections) if each in known}

    def _retrain(self, considered: str) -> Release | Mapping[str, tuple[Group, str]]:
        """Only new corrections are judged: a withdrawal or a change to the task is never refused."""
        began, pending = time.monotonic(), set(_revisions(self.pending))
        new = [each for each in self.wanted if each.correction.revision in pending]
        causes, trial = self._causes(), None
        if new and self.live:
            incumbent = self.training_sets.training_set(self.remaining) if causes else self.live
            trial = self.training_sets.trial(incumbent, self.wanted, new)
            causes.append(f"with {len(new):,} new correction{'s' * (len(new) > 1)}")
        candidate = self.run(candidates.make, self.training_sets.training_set(self.wanted), trial)
        traffic = None if not trial or self._is_young else candidate.traffic
        if harms := gate.harms(candidate.comparisons, traffic, self._usual if traffic else Tally()):
            why = f"A model that learned them did harm: {'; '.join(harms)}."
            return {group.name: (group, why) for group in self._likeliest_culprits()}
        reason = f"Retrained {' and '.join(causes)}."
        reason += f" {gate.findings(candidate.comparisons, traffic)}" if trial else ""
        action: Action = "promote"
        if candidate.version in self.state.rolled_back:
            action, reason = "hold", f"{reason} This model was rolled back, so it waits for a person."
        elif self.registry.definition(self.state.definition).task.approval:
            action = "hold"
        return self._outcome(action, reason, candidate, self.position, len(self.wanted), began, considered)

    def _causes(self) -> list[str]:
        before, after = (set(_revisions(each)) for each in (self.learned, self.remaining))
        histories = [each.history for each in self.learned if each.correction.revision not in after]
        held = sum(bool(each.group("held")) for each in histories)
        causes = {
            "for the changed task": self.state.is_outdated,
            "to remember corrected texts": self.state.requested and self.learned and not self.state.remembers,
            "without withdrawn corrections": len(histories) > held,
            "without corrections that were set aside": held,
            "with approved corrections": after - before and not histories,
        }
        return [cause for cause, applies in causes.items() if applies]

    def _likeliest_culprits(self) -> list[Group]:
        """The half of the pending batches that contradict the model most. The rest are then tried again."""
        batches: defaultdict[tuple[str, int], list[Revision]] = defaultdict(list)
        for each in self.pending:
            batches[each.correction.author, each.correction.time].append(each)
        ranked = sorted(batches.values(), key=lambda batch: -self._tally(batch).changed)
        by_author: defaultdict[str, list[Revision]] = defaultdict(list)
        for batch in ranked[: max(len(ranked) // 2, 1)]:
            by_author[batch[0].correction.author] += batch
        last = max(each.history.arrived for each in self.corrections.standing(self.task))
        return [
            Group.of(screen.group_name(author, last), members, self.corrections)
            for author, members in by_author.items()
        ]

    def _remake(self, reason: str, if_same: Action = "keep") -> Release:
        """This passes a pin and a wait for approval, so a change to the task must not go with it."""
        began, live = time.monotonic(), self.state.live
        if self.registry.is_intact(live.definition):
            self.state = replace(self.state, base=live.base, definition=live.definition)
        candidate = self.run(candidates.make, self.training_sets.training_set(self.remaining))
        return self._outcome(
            "promote", reason, candidate, live.horizon, len(self.remaining), began, None, if_same
        )

    def _outcome(
        self,
        action: Action,
        reason: str,
        candidate: Candidate,
        horizon: int,
        count: int,
        began: float,
        considered: str | None,
        if_same: Action = "keep",
    ) -> Release:
        state, is_same = self.state, candidate.version == self.state.live.model.name
        if is_same and if_same == "keep":
            action, reason, file = "keep", f"{reason} The model is unchanged.", state.live.model
        else:
            file = self.registry.model_store.put(candidate.version, candidate.content)
        return msgspec.structs.replace(
            self._release(action, reason, considered),
            lineage=Lineage(file, state.base, state.definition, horizon, self.position, count),
            comparisons=candidate.comparisons,
            seconds=round(time.monotonic() - began, 2),
        )

    def _release(
        self, action: Action, reason: str, considered: str | None = None, group: str | None = None
    ) -> Release:
        return Release(
            task=self.task,
            parent=self.state.head,
            action=action,
            by="trainer",
            reason=reason,
            considered=considered,
            group=group,
        )


def _revisions(corrections: Sequence[Revision]) -> list[str]:
    return [each.correction.revision for each in corrections]
