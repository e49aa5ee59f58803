"""Beam search over feature types, windows and the method's options (the thesis's 7.1.2)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from tagengine.core.compiled import Array
from tagengine.core.progress import Progress
from tagengine.features.decision_list import Condition, DecisionList
from tagengine.selection.manual import FeatureType, manual
from tagengine.selection.meta_dataset import for_tags
from tagengine.selection.trial import Trial

BEAM = 2
ROUNDS = 4
WINDOWS = (None, 8, 6, 4, 2)


class Candidate(NamedTuple):
    types: frozenset[FeatureType]
    window: int | None = None
    options: tuple[tuple[str, Any], ...] = ()

    @property
    def decision_list(self) -> DecisionList:
        return manual(self.types, self.window)


def search(
    trial: Trial, rival: DecisionList, per_label: bool, tune: bool, progress: Progress
) -> tuple[DecisionList, dict[str, Any]]:
    """Starts from all types and from each alone, and stops when a round brings no better held-out F1.

    The `rival` is returned if the search finds nothing better. With `tune`, options are searched as well.
    """
    blank = trial.blank
    types = sorted(
        {(str(t.properties["class"]), str(t.properties["object"])) for t in blank.extractor.templates}
    )

    def neighbours(candidate: Candidate) -> Iterator[Candidate]:
        yield from (candidate._replace(types=candidate.types ^ {kind}) for kind in types)
        yield from (candidate._replace(window=window) for window in WINDOWS)
        for name, values in blank.searched_options.items() if tune else ():
            for value in values:
                yield candidate._replace(
                    options=tuple(sorted((dict(candidate.options) | {name: value}).items()))
                )

    def judge(decision_list: DecisionList, options: dict[str, Any]) -> Array:
        model = trial.train(decision_list, options)
        return trial.f1(model) - model.slot_cost * len(model.extractor.slots)

    scores: dict[Candidate, Array] = {}
    waiting, beam = (
        [*(Candidate(frozenset([kind])) for kind in types), Candidate(frozenset(types))],
        list[Candidate](),
    )
    for round in range(ROUNDS):
        for candidate in progress(waiting, f"Searching, round {round + 1}"):
            if candidate.types and candidate.decision_list.accepted(
                blank.extractor.templates, blank.task.tags
            ):
                scores[candidate] = judge(candidate.decision_list, dict(candidate.options))
        previous, beam = beam, sorted(scores, key=lambda candidate: -scores[candidate][-1])[:BEAM]
        if beam[:1] == previous[:1]:
            break
        waiting = list(
            dict.fromkeys(near for kept in beam for near in neighbours(kept) if near not in scores)
        )

    best = beam[0]
    if not per_label:
        beaten = judge(rival, dict(best.options))[-1] > scores[best][-1]
        return rival if beaten else best.decision_list, dict(best.options)
    comparable = [best, *(candidate for candidate in scores if candidate.options == best.options)]
    return for_tags(
        {
            Condition("label", "=", label): max(
                comparable, key=lambda c: scores[c][index]
            ).decision_list.rules
            for index, label in enumerate(blank.task.labels)
        }
    ), dict(best.options)
