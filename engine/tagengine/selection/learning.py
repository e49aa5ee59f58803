"""Learns a decision list: measure the features, make the meta-dataset, and let PART find the pattern."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec.structs import replace

from tagengine.core.compiled import Array
from tagengine.core.documents import Example
from tagengine.core.progress import Progress, silently
from tagengine.features.decision_list import ALL, NUMERIC, Condition, DecisionList, Rule
from tagengine.features.discretisation import cut_points, stratified
from tagengine.features.keys import templates_of
from tagengine.features.labelled import Labelled
from tagengine.methods.feature_model import FeatureModel, SelectionMethod
from tagengine.methods.naive_bayes import NaiveBayes
from tagengine.selection import gradient, wrapper
from tagengine.selection.meta_dataset import HIGH, LOW, MEDIUM, MetaDataset, for_tags
from tagengine.selection.search import search
from tagengine.selection.trial import Trial, sample

ROWS_PER_BIN = 10_000
ROWS_PER_TEMPLATE = 8
_THESIS_PROPERTIES = ("class", "object", "content", *NUMERIC, "capitalization")
_TEMPLATE_PROPERTIES = ("class", "object", "attribute", "template")


@dataclass(frozen=True)
class Selection:
    decision_list: DecisionList
    options: dict[str, Any] = field(default_factory=dict)
    """The method's options that a search found best."""
    meta_dataset: MetaDataset | None = None


def learn(
    blank: FeatureModel[Any],
    examples: Sequence[Example],
    by: SelectionMethod,
    *,
    per_tag: bool,
    weighted: bool,
    tune: bool,
    seed: int,
    progress: Progress,
) -> Selection:
    data, random = Labelled(sample(examples, seed), blank.task), np.random.default_rng(seed)
    if by == "gradient" and not (per_tag or weighted):
        by_template = gradient.effectiveness(Trial(blank, data, seed), progress)
        keys, tags = _from_each_template(blank, data, random)
        rows = keys, tags, by_template[templates_of(keys)]
        selection = _with_part(blank, data, rows, _TEMPLATE_PROPERTIES, per_tag, min_leaf=2)
        return Selection(gradient.completed(selection.decision_list, blank), {}, selection.meta_dataset)
    if by in ("wrapper", "gradient"):  # the gradient only keeps or drops, and for all tags at once
        by_label = wrapper.effectiveness(Trial(blank, data, seed), per_tag, progress)
        keys, tags = _from_each_template(blank, data, random)
        classes = by_label[templates_of(keys), tags // 2]
        classes = classes if weighted else np.where(classes == MEDIUM, HIGH, classes)
        return _with_part(blank, data, (keys, tags, classes), _TEMPLATE_PROPERTIES, per_tag, min_leaf=2)

    keys, tags, classes = _by_odds_ratio(blank, data, per_tag, random)
    classes = classes if weighted else np.where(classes == MEDIUM, LOW, classes)
    # A rule must cover a hundredth of its rows, which keeps the list short and general.
    min_leaf = max(2, len(keys) // 100 // (len(blank.task.tags) if per_tag else 1))
    selection = _with_part(blank, data, (keys, tags, classes), _THESIS_PROPERTIES, per_tag, min_leaf)
    if by == "search":
        found = search(Trial(blank, data, seed), selection.decision_list, per_tag, tune, progress)
        return Selection(*found, selection.meta_dataset)
    return selection


def _with_part(
    blank: FeatureModel[Any],
    data: Labelled,
    rows: tuple[Array, Array, Array],
    properties: Sequence[str],
    per_tag: bool,
    min_leaf: int,
) -> Selection:
    keys, columns, classes = rows
    templates, tags = blank.extractor.templates, [blank.task.tags[column] for column in columns]
    meta = MetaDataset.of(templates, data.tokens, keys, tags, classes, properties)

    def rules(tag: str | None) -> Sequence[Rule]:
        learned = meta.rules(min_leaf, tag)
        return learned if any(rule.weight for rule in learned) else ALL.rules  # PART found no pattern

    if per_tag:
        learned = for_tags({Condition("tag", "=", tag): rules(tag) for tag in dict.fromkeys(tags)})
    else:
        learned = DecisionList(tuple(rules(None)))
    learned = learned.simplified(templates, blank.task.tags)
    return Selection(learned if learned.accepted(templates, blank.task.tags) else ALL, {}, meta)


def _by_odds_ratio(
    blank: FeatureModel[Any], data: Labelled, per_tag: bool, random: np.random.Generator
) -> tuple[Array, Array, Array]:
    """As many rows from each bin of odds ratios: their keys, tags and classes. The top bin is high."""
    task = replace(blank.task, options={"published": True, "heuristic": "odds-ratio"})
    counted = NaiveBayes(task, ALL, NaiveBayes(task, ALL, {}).learn(data, task, 0, silently))
    merits = counted.merits[1:, : len(task.tags)]
    groups = np.arange(len(task.tags)).reshape(-1, 1) if per_tag else [np.arange(len(task.tags))]
    rows = []
    for group in groups:
        ratios = merits[:, group].ravel()
        cuts = cut_points(ratios)
        bins = np.searchsorted(cuts, ratios)
        chosen = stratified(bins, min(ROWS_PER_BIN // len(groups), int(np.sum(bins == len(cuts)))), random)
        classes = np.maximum(bins[chosen] - len(cuts) + HIGH, LOW)
        rows.append((counted.counts.keys[chosen // len(group)], group[chosen % len(group)], classes))
    keys, tags, classes = map(np.concatenate, zip(*rows, strict=True))
    return keys, tags, classes


def _from_each_template(
    blank: FeatureModel[Any], data: Labelled, random: np.random.Generator
) -> tuple[Array, Array]:
    """Keys and tags, as many from a template with one feature as from one with thousands."""
    keys = blank.extractor.keys(data.tokens)
    _, slots = np.unique(blank.extractor.slots[:, 0], return_index=True)
    drawn = np.concatenate(
        [random.choice(row[row != 0], ROWS_PER_TEMPLATE) for row in keys[slots] if row.any()]
    )
    tags = len(blank.task.tags)
    return np.repeat(drawn, tags), np.tile(np.arange(tags), len(drawn))
