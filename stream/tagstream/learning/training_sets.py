"""Turns the corrections that count into what a candidate is made from and judged on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from tagengine import Example
from tagstream.learning.candidates import TrainingExample, TrainingSet, Trial, without
from tagstream.learning.contrast import Tally
from tagstream.learning.corrections import Revision
from tagstream.learning.groups import groups
from tagstream.learning.releases import State
from tagstream.learning.state import LearningState

TRAFFIC_DOCUMENTS = 500
SETTLED_SPANS = 300
"""Until the live model has learned so many spans of an added label, it cannot speak for that label."""


class TrainingSets:
    def __init__(self, learning: LearningState, task: str, state: State, learned: Sequence[Revision]) -> None:
        self._ledger, self._name, self._state, self._learned = learning, task, state, learned
        self._definition = learning.registry.definition(state.definition)
        self._approved = list(groups(learning.corrections, task, "approved").values())
        self._examples: dict[str, Example] = {}

    def example(self, kept: Revision) -> Example:
        """Made once, since screening, training and the trial all need it, and many are large."""
        if (revision := kept.correction.revision) not in self._examples:
            self._examples[revision] = self._example(kept)
        return self._examples[revision]

    def _example(self, kept: Revision) -> Example:
        """A correction says nothing of the labels that the task gained after it."""
        task = self._definition.task
        example = task.adapt(kept.correction.example())
        later = {
            label for label, position in self._definition.added.items() if kept.history.arrived <= position
        }
        return without(example, later - {span.label for span in example.spans}, task)

    def training_set(self, corrections: Sequence[Revision]) -> TrainingSet:
        examples = [TrainingExample(self.example(each), self._outdated(each)) for each in corrections]
        base = self._ledger.registry.model_store.get(self._state.base)
        return TrainingSet(self._definition.task, base, examples, self._definition.format > 1)

    def trial(
        self, incumbent: bytes | TrainingSet, wanted: Sequence[Revision], new: Sequence[Revision]
    ) -> Trial:
        """Where a person has corrected a text, the person is right, and the text is no evidence."""
        corrected, task = {each.correction.text for each in wanted}, self._definition.task
        outdated = {label for _, _, labels in self._conventions for label in labels} | self._split(wanted)

        def unknown(labels: set[str]) -> set[str]:
            return outdated | (labels - set(task.labels)) | (self._definition.added.keys() - labels)

        guard = [
            without(example, unknown({span.label for span in example.spans}), task)
            for example in self._definition.guard_examples()
            if example.text not in corrected
        ]
        traffic = [text for text in self._ledger.queue.recent(self._name) if text not in corrected]
        examples = [self.example(each) for each in new if not each.correction.links]
        return Trial(incumbent, examples, guard, traffic[:TRAFFIC_DOCUMENTS], self.exempt, not self._approved)

    @cached_property
    def exempt(self) -> frozenset[str]:
        counts = Counter(label for each in self._learned for _, _, label in each.correction.spans)
        return frozenset(label for label in self._definition.added if counts[label] < SETTLED_SPANS)

    def _split(self, wanted: Sequence[Revision]) -> set[str]:
        """The labels that an added one has taken spans from, such as `institution` for `department`."""
        contrasts = self._ledger.corrections.contrasts
        tally = Tally.of(filter(None, (contrasts.get(each.correction.revision) for each in wanted)))
        return {change.old for change, _ in tally.changes() if change.new in self._definition.added}

    @cached_property
    def _conventions(self) -> list[tuple[str, int, frozenset[str]]]:
        """Each approved group's name, when it was approved, and the labels whose meaning it changed."""
        return [
            (
                group.name,
                group.members[0].history.rulings[-1].position,
                frozenset(label for change in group.convention() for label in change if label),
            )
            for group in self._approved
        ]

    def _outdated(self, kept: Revision) -> frozenset[str]:
        own = kept.history.group("approved")
        labels = {name: labels for name, _, labels in self._conventions}.get(own or "")
        return frozenset().union(
            *(
                changed
                for _, at, changed in self._conventions
                if kept.history.arrived < at and changed != labels
            )
        )
