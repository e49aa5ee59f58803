"""From tags at insertion points to fillers: the second half of the thesis's section 3.2."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features.keys import row_of
from tagengine.features.labelled import TokenSpans
from tagengine.features.tokens import Tokens
from tagengine.methods.naive_bayes.counts import Counts, filler_key
from tagengine.methods.overlaps import without_overlaps

TOP_TAGS = 3
VIRTUAL_EXAMPLES = 0.5
MIN_FILLER_SCORE = 0.5


class Matching(NamedTuple):
    log_threshold: float
    window: float
    length_allowance: float


class Picks:
    """The best tags of each point, ready to be matched under any settings."""

    def __init__(self, tokens: Tokens, log_ratios: Array, counts: Counts) -> None:
        self.points, self.counts = tokens.points, counts
        self.tags, self.log_ratios = _top(np.ascontiguousarray(log_ratios))
        self.words = tokens.words[self.points]
        self.owners = tokens.owners[self.points]

    def match(self, settings: Matching) -> TokenSpans:
        """The thesis lets fillers overlap. Spans here are flat, so the more confident one stays."""
        counts = self.counts
        tags = np.where(self.log_ratios >= settings.log_threshold, self.tags, -1)
        mean_lengths = counts.lengths / np.maximum(counts.spans, 1)
        length_scores = settings.length_allowance - np.abs(
            np.arange(int(settings.window) + 1) - mean_lengths[:, None]
        )
        chosen = _match(tags, self.words, self.owners, length_scores, counts.spans, *counts.fillers)
        opens, opening, closes, closing = chosen.T
        odds = np.array([self.log_ratios[opens, opening], self.log_ratios[closes, closing]], np.float64)
        confidence = np.exp(-np.logaddexp(0, -odds).mean(axis=0))
        found = TokenSpans(self.points[opens], self.points[closes - 1], tags[opens, opening] // 2, confidence)
        return without_overlaps(found, np.argsort(-odds.sum(axis=0), kind="stable"))


@kernel
def _top(log_ratios: Array) -> tuple[Array, Array]:
    tags = np.full((len(log_ratios), TOP_TAGS), -1, np.int64)
    best = np.full((len(log_ratios), TOP_TAGS), -np.inf, np.float32)
    for point in range(len(log_ratios)):
        for tag in range(log_ratios.shape[1]):
            place = TOP_TAGS
            while place and log_ratios[point, tag] > best[point, place - 1]:
                place -= 1
                if place + 1 < TOP_TAGS:
                    tags[point, place + 1], best[point, place + 1] = tags[point, place], best[point, place]
                tags[point, place], best[point, place] = tag, log_ratios[point, tag]
    return tags, best


@kernel
def _match(
    tags: Array,
    words: Array,
    owners: Array,
    length_scores: Array,
    spans: Array,
    fillers: Array,
    counts: Array,
) -> Array:
    """For each point that opens a filler, its best one: both points, each with the rank of its tag."""
    chosen = np.empty((len(tags), 4), np.int64)
    count = 0
    for opens in range(len(tags)):
        best = -np.inf
        for opening in range(TOP_TAGS):
            tag = tags[opens, opening]
            if tag < 0 or tag % 2:
                continue
            label = tag // 2
            for closes in range(opens + 1, min(opens + length_scores.shape[1], len(tags))):
                for closing in range(TOP_TAGS):
                    if tags[closes, closing] != tag + 1 or owners[closes] != owners[opens]:
                        continue
                    known = counts[row_of(fillers, filler_key(words[opens:closes], label))]
                    score = (
                        1000 * (known + VIRTUAL_EXAMPLES) / spans[label]
                        + length_scores[label, closes - opens]
                    )
                    if score > best:
                        best = score
                        chosen[count] = opens, opening, closes, closing
        count += best >= MIN_FILLER_SCORE
    return chosen[:count]
