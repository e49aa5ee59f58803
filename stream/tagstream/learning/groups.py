"""Corrections that were set aside together, and what they would change."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tagstream.learning.contrast import Change, Contrast, Tally
from tagstream.learning.corrections import Corrections, Revision, Verdict, newest

_AUTHORS_NAMED = 3


@dataclass(frozen=True)
class Group:
    name: str
    members: Sequence[Revision]
    contrasts: Sequence[tuple[Revision, Contrast]]
    """One for each text."""

    @classmethod
    def of(cls, name: str, members: Sequence[Revision], corrections: Corrections) -> Group:
        known = ((each, corrections.contrasts.get(each.correction.revision)) for each in newest(members))
        return cls(name, members, [(each, contrast or Contrast((), ())) for each, contrast in known])

    @property
    def authors(self) -> list[str]:
        return [name for name, _ in Counter(each.correction.author for each in self.members).most_common()]

    @property
    def tally(self) -> Tally:
        return Tally.of(contrast for _, contrast in self.contrasts)

    def convention(self) -> list[Change]:
        """The changes that it makes nearly every time, if it leaves the other labels alone."""
        tally = self.tally
        made = [each for each, count in tally.changes() if count >= max(10, 0.8 * tally.labelled(each.old))]
        return made if len(made) <= 2 else []

    def __str__(self) -> str:
        count, (authors, changes) = len(self.contrasts), (self.authors, self.tally.summary())
        others = f" and {len(authors) - _AUTHORS_NAMED:,} more" * (len(authors) > _AUTHORS_NAMED)
        whose = f"{count:,} correction{'s' * (count != 1)} by {', '.join(authors[:_AUTHORS_NAMED])}{others}"
        return f"{whose} ({changes})" if changes else whose


def groups(corrections: Corrections, task: str, verdict: Verdict = "held") -> dict[str, Group]:
    members: defaultdict[str, list[Revision]] = defaultdict(list)
    for each in corrections.standing(task):
        if name := each.history.group(verdict):
            members[name].append(each)
    return {name: Group.of(name, own, corrections) for name, own in members.items()}
