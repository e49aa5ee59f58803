"""Statistics that rank a feature for a tag, as Mladenić and Grobelnik define them and the thesis compares.

Each takes P(feature | tag), P(feature | no tag) and P(tag), as arrays that broadcast to features by tags.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tagengine.core.compiled import Array


def frequency(with_tag: Array, without_tag: Array, tag: Array) -> Array:
    return np.asarray(tag * with_tag + (1 - tag) * without_tag)


def log_probability_ratio(with_tag: Array, without_tag: Array, tag: Array) -> Array:
    return np.asarray(np.log(with_tag / without_tag))


def odds_ratio(with_tag: Array, without_tag: Array, tag: Array) -> Array:
    return np.asarray(np.log(with_tag * (1 - without_tag) / ((1 - with_tag) * without_tag)))


def weighted_odds_ratio(*probabilities: Array) -> Array:
    return np.asarray(frequency(*probabilities) * odds_ratio(*probabilities))


def mutual_information(with_tag: Array, without_tag: Array, tag: Array) -> Array:
    overall = frequency(with_tag, without_tag, tag)
    return np.asarray(tag * np.log(with_tag / overall) + (1 - tag) * np.log(without_tag / overall))


def cross_entropy(with_tag: Array, without_tag: Array, tag: Array) -> Array:
    overall = frequency(with_tag, without_tag, tag)
    tagged, untagged = tag * with_tag, (1 - tag) * without_tag
    return np.asarray(tagged * np.log(with_tag / overall) + untagged * np.log(without_tag / overall))


def information_gain(with_tag: Array, without_tag: Array, tag: Array) -> Array:
    return np.asarray(
        cross_entropy(with_tag, without_tag, tag) + cross_entropy(1 - with_tag, 1 - without_tag, tag)
    )


def arbitrary(with_tag: Array, without_tag: Array, tag: Array) -> Array:
    """The thesis's control: as few features as a heuristic picks, for no reason."""
    return np.random.default_rng(0).random(with_tag.shape, np.float32)


HEURISTICS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "odds-ratio": odds_ratio,
    "weighted-odds-ratio": weighted_odds_ratio,
    "log-probability-ratio": log_probability_ratio,
    "cross-entropy": cross_entropy,
    "information-gain": information_gain,
    "mutual-information": mutual_information,
    "frequency": frequency,
    "arbitrary": arbitrary,
}
