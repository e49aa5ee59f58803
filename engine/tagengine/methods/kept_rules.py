"""A task's rules, in force beside a learned model wherever corrections do not say otherwise."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.core.explanation import Reason
from tagengine.core.task import Task
from tagengine.features.extraction import matcher
from tagengine.features.keys import mix
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.features.matchers import Matcher
from tagengine.features.tokens import Tokens
from tagengine.methods.overlaps import first_come

PREFIX = "rules."

# An outcome is what a correction made of a match: twice its span's label, plus 1 if the edges differ.
_UNTAGGED, _MIXED = -2, -4

# Fewer contradictions than these are exceptions, not a verdict on the rule.
_FEWEST_MATCHES, _FEWEST_ENTRIES = 2, 3
# With so many, the model has learned the rule as a feature, and the rule adds more errors than finds.
_MANY_CONTRADICTIONS, _CONFIRMATIONS_FOR_EACH = 10, 4


class KeptRules:
    """Each row of `tallies` is a rule, an outcome and a count, for the hashed phrase in `phrases`."""

    def __init__(self, task: Task, phrases: Array | None = None, tallies: Array | None = None) -> None:
        self.task = task
        self.phrases = np.empty(0, np.uint64) if phrases is None else phrases
        self.tallies = np.empty((0, 3), np.int64) if tallies is None else tallies
        cues = {name: cue for name, cue in sorted(task.cues.items()) if cue.label}
        self.names = list(cues)
        self.labels = np.array([task.labels.index(cue.label) for cue in cues.values()], np.int64)
        self.confidences = np.array([cue.confidence for cue in cues.values()])
        self.is_lexicon = np.array([name.startswith("lexicon:") for name in cues], bool)

    @classmethod
    def stored(cls, arrays: Mapping[str, Array], task: Task) -> KeptRules | None:
        if not any(name.startswith(PREFIX) for name in arrays):
            return None
        phrases, tallies = arrays[f"{PREFIX}phrases"], arrays[f"{PREFIX}tallies"]
        kept = cls(task, phrases, tallies)
        if not (
            kept.names
            and phrases.dtype == np.uint64
            and tallies.dtype == np.int64
            and (phrases.ndim, tallies.shape) == (1, (phrases.size, 3))
            and (tallies >= (0, _UNTAGGED, 1)).all()
            and (tallies < (len(kept.names), 2 * len(task.labels), 1 << 40)).all()
            and (tallies[:, 1] != -1).all()
        ):
            raise ValueError("its record of the rules does not fit its task")
        return kept

    def arrays(self) -> dict[str, Array]:
        return {f"{PREFIX}phrases": self.phrases, f"{PREFIX}tallies": self.tallies} if self.names else {}

    def judged(self, data: Labelled, task: Task) -> KeptRules:
        """With what `data` makes of the matches counted as well."""
        found, rules, phrases = self._matches(data.tokens, np.arange(len(self.names)))
        spans = _padded(data.spans)
        over, overlaps = _first_overlapping(found, spans)
        exact = (spans.first[over] == found.first) & (spans.last[over] == found.last)
        outcomes = np.where(overlaps, 2 * spans.label[over] + ~exact, _UNTAGGED)
        right = outcomes == 2 * found.label
        # A match that gives way to another rule's right one does no harm.
        won = first_come(found, np.lexsort((found.first - found.last, -found.confidence)))
        hidden = _first_overlapping(found, _padded(found.where(won[right[won]])))[1]
        known = overlaps | data.covered[data.tokens.owners[found.first], found.label]
        new = np.column_stack([phrases.view(np.int64), rules, outcomes])[right | (known & ~hidden)]
        old = np.column_stack([self.phrases.view(np.int64), self.tallies[:, :2]])
        rows, row_of = np.unique(np.vstack([old, new]), axis=0, return_inverse=True)
        counts = np.bincount(row_of.ravel(), np.append(self.tallies[:, 2], np.ones(len(new))), len(rows))
        tallies = np.column_stack([rows[:, 1:], counts.astype(np.int64)])
        return KeptRules(task, rows[:, 0].astype(np.uint64), tallies)

    def applied(self, tokens: Tokens, learned: TokenSpans) -> tuple[TokenSpans, Array]:
        """The spans, and for each the rule that made it, or -1 if the model did."""
        found, rules, phrases = self._matches(tokens, self._in_force)
        keys, verdicts = self._verdicts
        rows = keys.searchsorted(phrases)
        outcomes = np.where(keys[rows] == phrases, verdicts[rows], 2 * found.label)
        spans = _padded(learned)
        over, overlaps = _first_overlapping(found, spans)
        exact = (spans.first[over] == found.first) & (spans.last[over] == found.last)
        is_entry = self.is_lexicon[rules]
        relabelled = is_entry & (outcomes >= 0) & (outcomes % 2 == 0)
        standing = relabelled | (outcomes == 2 * found.label)
        found = found._replace(label=np.where(relabelled, outcomes // 2, found.label))
        agreed = exact & (spans.label[over] == found.label)
        yields = overlaps & self._overruled[rules, 2 * spans.label[over] + ~exact]
        standing &= ~yields
        vetoed = over[agreed & is_entry & (outcomes == _UNTAGGED)]
        # The rules settle their own overlaps first; where one agrees with the model, the model's span stays.
        best = np.lexsort((found.first - found.last, -found.confidence))
        won = first_come(found, best[standing[best]])
        won = won[~agreed[won]]
        learned = learned.where(np.setdiff1d(np.arange(len(learned.first)), vetoed))
        both = TokenSpans(*map(np.concatenate, zip(found.where(won), learned, strict=True)))
        kept = first_come(both, np.arange(len(both.first)))
        return both.where(kept), np.append(rules[won], np.full(len(learned.first), -1))[kept]

    def reason(self, rule: int, label: int) -> Reason:
        name = self.names[rule]
        return Reason(
            name, "a match", "", float(self.confidences[rule]), f"{name} -> {self.task.labels[label]}"
        )

    @cached_property
    def _matchers(self) -> list[Matcher]:
        return [matcher(self.task, name) for name in self.names]

    def _matches(self, tokens: Tokens, rules: Array) -> tuple[TokenSpans, Array, Array]:
        """The matches, the rule of each, and a hash of its rule and words."""
        matches = [np.empty((3, 0), np.int64)]
        for rule in rules:
            first, last, _ = self._matchers[rule].find(tokens)
            matches.append(np.array([first, last, np.full(len(first), rule)], np.int64))
        first, last, by = np.hstack(matches)
        return (
            TokenSpans(first, last, self.labels[by], self.confidences[by]),
            by,
            _hashed(tokens.words, first, last, by),
        )

    @cached_property
    def _in_force(self) -> Array:
        rules, outcomes, counts = self.tallies.T
        # One ambiguous entry says little of the rest of a lexicon, however often it occurs.
        weights = np.where(self.is_lexicon[rules], 1, counts)
        confirms = outcomes == 2 * self.labels[rules]
        right, wrong = (np.bincount(rules, weights * each, len(self.names)) for each in (confirms, ~confirms))
        contradicted = (wrong > right) & (
            wrong >= np.where(self.is_lexicon, _FEWEST_ENTRIES, _FEWEST_MATCHES)
        )
        harmful = (wrong >= _MANY_CONTRADICTIONS) & (wrong * _CONFIRMATIONS_FOR_EACH > right)
        return np.flatnonzero(~(contradicted | harmful))

    @cached_property
    def _verdicts(self) -> tuple[Array, Array]:
        """The sorted phrases, each with its only outcome. The highest key ends every search."""
        keys, rows, kinds = np.unique(self.phrases, return_index=True, return_counts=True)
        outcomes = np.where(kinds == 1, self.tallies[rows, 1], _MIXED)
        return np.append(keys, ~np.uint64(0)), np.append(outcomes, _MIXED)

    @cached_property
    def _overruled(self) -> Array:
        """By rule and outcome: whether a correction has done that to a match, so that the model may too."""
        rules, outcomes, _ = self.tallies.T
        # Another label for one entry of a lexicon holds for that entry alone.
        general = (outcomes % 2 == 1) | (
            (outcomes >= 0) & (outcomes != 2 * self.labels[rules]) & ~self.is_lexicon[rules]
        )
        overruled = np.zeros((len(self.names), 2 * len(self.task.labels)), bool)
        overruled[rules[general], outcomes[general]] = True
        return overruled


def _padded(spans: TokenSpans) -> TokenSpans:
    """With a last span beyond every token, which ends every search."""
    beyond = np.iinfo(np.int64).max
    return TokenSpans(*map(np.append, spans, (beyond, beyond, 0, 0)))


def _first_overlapping(found: TokenSpans, padded: TokenSpans) -> tuple[Array, Array]:
    """For each match, the first span that does not end before it, and whether they overlap."""
    nearest = padded.last.searchsorted(found.first)
    return nearest, padded.first[nearest] <= found.last


@kernel
def _hashed(words: Array, firsts: Array, lasts: Array, rules: Array) -> Array:
    hashes = np.empty(len(firsts), np.uint64)
    for match in range(len(firsts)):
        hashes[match] = mix(np.uint64(1), np.uint64(rules[match]))
        for token in range(firsts[match], lasts[match] + 1):
            hashes[match] = mix(hashes[match], words[token])
    return hashes
