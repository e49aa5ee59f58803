"""Looks through the corrections: how each stands, which match a search, and what one changed."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

import msgspec

from tagengine import Document, Span
from tagengine.core.documents import flatten
from tagstream.learning.corrections import Correction, Corrections, Revision
from tagstream.learning.registry import Registry

Standing = Literal["current", "held", "replaced", "withdrawn", "rejected"]
Place = tuple[int, int]
Field = tuple[int, int, str]


class Filter(msgspec.Struct, kw_only=True):
    task: str | None = None
    author: str | None = None
    since: int = 0
    until: float = math.inf
    state: Standing | None = None
    search: str = ""
    """Each of its words must be in the text or an id, in any letter case."""


class Page(NamedTuple):
    found: list[tuple[Revision, Standing]]
    states: Counter[Standing]
    """Of all that match the rest of the filter."""
    has_more: bool


def place(revision: Revision) -> Place:
    """Its order among the others. It never changes, so a page may begin after it."""
    return revision.correction.time, revision.history.arrived


def page(corrections: Corrections, wanted: Filter, before: Place | None, limit: int) -> Page:
    """Newest first. It scans outside the lock, and keeps no index that an erasure would have to clean."""
    with corrections.catch_up().lock:
        every, repeated = list(corrections.kept.values()), corrections.repeated()
    replaced = {each.history.arrived for group in repeated for each in _replaced(group)}
    task, author, since, until = wanted.task, wanted.author, wanted.since, wanted.until
    matching = [
        each
        for each in reversed(every)
        if since <= (own := each.correction).time <= until
        and (task is None or own.task == task)
        and (author is None or own.author == author)
    ]
    for word in dict.fromkeys(wanted.search.casefold().split()):
        matching = [each for each in matching if _holds(each.correction, word)]
    states = [_standing(corrections, each, replaced) for each in matching]
    later = (
        (each, state)
        for each, state in zip(matching, states, strict=True)
        if state and wanted.state in (None, state) and (before is None or place(each) < before)
    )
    found = heapq.nlargest(limit + 1, later, key=lambda pair: place(pair[0]))
    return Page(found[:limit], Counter(filter(None, states)), len(found) > limit)


def revisions_of(corrections: Corrections, key: str) -> list[tuple[Revision, Standing]]:
    """All of one revision's task and text, oldest first; none if it is unknown or forgotten."""
    with corrections.catch_up().lock:
        if not (asked := corrections.kept.get(key)):
            return []
        same = (corrections.kept[each] for each in corrections.revisions[asked.correction.ids[-1]])
        group = sorted((each for each in same if each.correction.task == asked.correction.task), key=place)
        replaced = {each.history.arrived for each in _replaced(group)}
        return [(each, state) for each in group if (state := _standing(corrections, each, replaced))]


def _holds(correction: Correction, word: str) -> bool:
    return word in f"{correction.text} {correction.id} {correction.part_of or ''}".casefold()


def _replaced(group: Iterable[Revision]) -> list[Revision]:
    counting = [
        each for each in group if each.history.withdrawn == math.inf and not each.history.group("held")
    ]
    return sorted(counting, key=place)[:-1]


def _standing(corrections: Corrections, revision: Revision, replaced: set[int]) -> Standing | None:
    """None for one whose erasure has begun."""
    correction, (arrived, withdrawn, rulings) = revision
    if withdrawn < math.inf:
        if not corrections.forgotten.isdisjoint(correction.ids) and corrections.is_forgotten(correction):
            return None
        is_rejected = any((each.position, each.verdict) == (withdrawn, "rejected") for each in rulings)
        return "rejected" if is_rejected else "withdrawn"
    if rulings and rulings[-1].verdict == "held":
        return "held"
    return "replaced" if arrived in replaced else "current"


def preceding(revision: Revision, others: Iterable[Revision]) -> Revision | None:
    """The correction of the same text that counted when this one arrived."""
    at = revision.history.arrived
    earlier = [each for each in others if place(each) < place(revision) and each.history.counts(at, at)]
    return max(earlier, key=place, default=None)


def uninformed(registry: Registry, revision: Revision) -> tuple[str, list[Span]] | None:
    """The version and output of the newest kept model that cannot have learned a correction.

    What its author saw is not stored, and a later model only repeats the correction.
    """
    correction, task = revision.correction, revision.correction.task
    if state := registry.releases.catch_up().states.get(task):
        older = [each for each in registry.kept(task, state) if each.horizon < revision.history.arrived]
        model = registry.model(older[-1].model)
    elif task in registry.starting:
        model = registry.starting[task]
    else:
        return None
    [spans] = model.tag([Document(correction.text, layout=correction.layout)])
    return model.version, flatten(spans)


def changes(before: Iterable[Field], correction: Correction) -> list[tuple[Field | None, Field | None]]:
    """Old and new, in the text's order. Fields that overlap are a pair. Unchecked labels are not changed."""
    old = {each for each in before if correction.labels is None or each[2] in correction.labels}
    gone = sorted(old.difference(correction.spans), reverse=True)
    found: list[tuple[Field | None, Field | None]] = []
    for new in sorted(set(correction.spans) - old):
        while gone and gone[-1][1] <= new[0]:
            found.append((gone.pop(), None))
        found.append((gone.pop() if gone and gone[-1][0] < new[1] else None, new))
    return found + [(each, None) for each in reversed(gone)]
