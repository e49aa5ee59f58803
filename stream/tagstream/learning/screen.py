"""Finds runs of corrections that contradict the live model in a way that careful work does not.

Each fault is a hypothesis about how often sure spans are changed. A reviewer's corrections, in the order in
which they were made, are cut into runs that it explains and runs that care explains (Viterbi's algorithm).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tagengine.core.compiled import Array
from tagstream.learning.contrast import DROPPED, Change, Contrast, Tally
from tagstream.learning.corrections import Revision
from tagstream.learning.store import digest

LOOK_BACK = 300
"""Earlier corrections of an author that are weighed with the new ones, since a slow drip is a run too."""

_OUTLIERS = 0.01  # careful work that looks like the fault, so that no single document decides
_LAPSES = 0.05  # faulty work that looks careful
_CUT_WITHIN_BATCH = 4.0
_BENEFIT_OF_DOUBT = 0.05
_COMMON_LABEL = 0.05  # on a rarer label, a model may well be wrong every time


@dataclass(frozen=True)
class Fault:
    at_risk: Callable[[Change], bool]
    shows: Callable[[Change], bool]
    careful: Mapping[float, float]
    """Rates at which careful work shows it, each with the share of documents that have that rate."""
    faulty: Mapping[float, float]
    threshold: float
    """The log likelihood ratio that a run must reach."""

    def evidence(self, contrasts: Sequence[Contrast], usual: Tally) -> Array:
        """Each document's log likelihood ratio. A model that is often contradicted is given less say."""
        spans, hits = np.array([self._count(each.counts) for each in contrasts], float).T
        usual_spans, usual_hits = self._count(list(usual.items()))
        floor = usual_hits / (usual_spans + 100)
        if 2 * floor > min(self.faulty):
            return np.zeros(len(contrasts))

        def likelihood(rates: Mapping[float, float]) -> Array:
            rate, share = np.maximum(list(rates), floor)[:, None], np.array([*rates.values()])[:, None]
            logs = np.log(share) + hits * np.log(rate) + (spans - hits) * np.log1p(-rate)
            return np.asarray(np.logaddexp.reduce(logs))

        odds = np.exp((likelihood(self.faulty) - likelihood(self.careful)).clip(-50, 50))
        return np.asarray(np.log((odds * (1 - _LAPSES) + _LAPSES) / (1 - _OUTLIERS + odds * _OUTLIERS)))

    def _count(self, counts: Sequence[tuple[Change, int]]) -> tuple[int, int]:
        at_risk = [(change, count) for change, count in counts if self.at_risk(change)]
        return sum(count for _, count in at_risk), sum(count for each, count in at_risk if self.shows(each))


def _is_dropped(change: Change) -> bool:
    return change.new == DROPPED


def _is_relabelled(change: Change) -> bool:
    return change.new not in (change.old, DROPPED)


_LEAVING_OUT = Fault(bool, _is_dropped, {0.005: 0.9, 0.12: 0.1}, {0.4: 0.7, 0.95: 0.3}, 8)
# Where nearly every word belongs to a field, a sure span is hardly ever nothing at all.
_LEAVING_GAPS = Fault(bool, _is_dropped, {0.005: 1}, {0.35: 0.7, 0.95: 0.3}, 7.5)
_MIXING_UP = Fault(bool, _is_relabelled, {0.05: 0.9, 0.3: 0.1}, {0.65: 1}, 16)


def _faults(contrasts: Sequence[Contrast]) -> Iterator[Fault]:
    """The two kinds of carelessness, and each change that could be a swap or a new convention."""
    yield _LEAVING_GAPS if 2 * sum(each.dense for each in contrasts) > len(contrasts) else _LEAVING_OUT
    yield _MIXING_UP
    tally = Tally.of(contrasts)
    for change, count in tally.changes():
        if count >= 10 and tally.labelled(change.old) >= _COMMON_LABEL * tally.total():
            yield _convention(change)


def _convention(change: Change) -> Fault:
    return Fault(lambda each: each.old == change.old, lambda each: each == change, {0.1: 1}, {0.95: 1}, 30)


def suspects(
    standing: Sequence[Revision], contrasts: Mapping[str, Contrast], new: set[str], usual: Tally
) -> dict[str, list[Revision]]:
    """Corrections to set aside, by the name of their group, which may exist already or absorb others.

    `standing` is oldest first. `new` are the revisions that have not been decided on, and `usual` is how
    those that were learned contradicted the model.
    """
    # Repeats of one correction are evidence once, and share its fate.
    copies: defaultdict[object, list[Revision]] = defaultdict(list)
    for each in standing:
        correction = each.correction
        if correction.revision in contrasts and not each.history.group("approved"):
            copies[correction.author, correction.text, correction.spans].append(each)
    unique = sorted(copies.values(), key=lambda same: (same[-1].correction.time, same[-1].history.arrived))
    evidence = [contrasts[same[-1].correction.revision] for same in unique]
    groups = [same[-1].history.group("held") for same in unique]
    is_new = [same[-1].correction.revision in new for same in unique]

    def screen(order: list[int]) -> None:
        own, times = [evidence[n] for n in order], [unique[n][-1].correction.time for n in order]
        runs = [run for fault in _faults(own) for run in _runs(fault.evidence(own, usual), times, fault)]
        for _, start, end in sorted(runs, reverse=True):
            members = order[start:end]
            if any(is_new[n] and not groups[n] for n in members):
                joined = [name for n in members if (name := groups[n])]
                name = joined[0] if joined else group_name(unique[members[0]][-1].correction.revision)
                for n in members:
                    groups[n] = name

    by_author: defaultdict[str, list[int]] = defaultdict(list)
    for n, same in enumerate(unique):
        by_author[same[-1].correction.author].append(n)
    for order in by_author.values():
        if any(is_new[n] for n in order):
            earlier = [n for n in order if not is_new[n]][-LOOK_BACK:]
            screen(sorted(earlier + [n for n in order if is_new[n]]))
    # Many names may share one source, each with too few corrections to judge.
    if rest := [n for n in range(len(unique)) if is_new[n] and not groups[n]]:
        screen(rest)

    found: defaultdict[str, list[Revision]] = defaultdict(list)
    for same, name in zip(unique, groups, strict=True):
        if name and same[-1].history.group("held") != name:
            found[name] += same
    return found


def group_name(*seed: object) -> str:
    return f"group-{digest(*seed)[:6]}"


def _runs(evidence: Array, times: Sequence[int], fault: Fault) -> Iterator[tuple[float, int, int]]:
    """The weight, start and end of each faulty run. What was sent together tends to stay together."""
    cuts = np.append(0, _CUT_WITHIN_BATCH * (np.diff(times) == 0)).tolist()
    careful, faulty, switches = 0.0, -np.inf, []
    for weight, cut in zip((evidence - _BENEFIT_OF_DOUBT).tolist(), cuts, strict=True):
        ending, beginning = faulty - cut, careful - cut - fault.threshold
        switches.append((ending > careful, beginning > faulty))
        careful, faulty = max(careful, ending), max(faulty, beginning) + weight
    is_faulty, end = faulty > careful, len(evidence)
    for position in reversed(range(len(evidence))):
        if switches[position][is_faulty]:
            if is_faulty:
                yield float(evidence[position:end].sum()), position, end
            is_faulty, end = not is_faulty, position
