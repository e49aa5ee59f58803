"""How many corrections each author has made, and how far they agree with the others'."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator

import msgspec

from tagstream.learning.browsing import place
from tagstream.learning.corrections import Correction, Corrections


class Reviewer(msgspec.Struct):
    """Withdrawn and rejected corrections are in none of the figures.

    `shared` counts the texts in which someone else checked some of the same labels. `agreement` is the F1,
    from 0 to 1, of exact fields with those labels, between this author's newest correction of each such text
    and each other author's. It is null if there is no field to compare.
    """

    author: str
    corrections: int
    shared: int
    agreement: float | None


def reviewers(corrections: Corrections, task: str | None) -> list[Reviewer]:
    """The busiest first."""
    with corrections.catch_up().lock:
        every, repeated = list(corrections.kept.values()), corrections.repeated()
        names = {each.author for each, _ in every if task in (None, each.task)}
    made = Counter(
        each.author for each, history in every if history.withdrawn == math.inf and task in (None, each.task)
    )
    shared, same, fields = Counter[str](), Counter[str](), Counter[str]()
    for group in repeated:
        standing = sorted((each for each in group if each.history.withdrawn == math.inf), key=place)
        newest = {each.author: each for each, _ in standing if task in (None, each.task)}
        for author, agreed, compared in _compared(newest.values()) if len(newest) > 1 else ():
            shared[author] += 1
            same[author] += agreed
            fields[author] += compared
    return [
        Reviewer(name, made[name], shared[name], 2 * same[name] / fields[name] if fields[name] else None)
        for name in sorted(names, key=lambda name: (-made[name], name))
    ]


def _compared(corrections: Collection[Correction]) -> Iterator[tuple[str, int, int]]:
    """For each author, summed over the others: the fields that both have, and the fields of both.

    It works from totals, since comparing each pair would be slow for a text that many have corrected.
    """
    marked = Counter([span for each in corrections for span in each.spans])
    by_label = Counter([span[2] for each in corrections for span in each.spans])
    checked = Counter([label for each in corrections for label in each.labels or ()])
    thorough = sum(each.labels is None for each in corrections)
    for each in corrections:
        if each.labels is None:
            overlaps, theirs = thorough > 1 or bool(checked), by_label.total()
        else:
            overlaps = any(thorough + checked[label] > 1 for label in each.labels)
            theirs = sum(by_label[label] for label in each.labels)
        if overlaps:
            # Either sum takes in the author's own fields once.
            mine = sum([thorough + checked[span[2]] for span in each.spans])
            own = len(each.spans)
            yield each.author, sum([marked[span] for span in each.spans]) - own, mine + theirs - 2 * own
