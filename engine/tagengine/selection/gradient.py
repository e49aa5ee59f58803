"""Finds the templates that a chain can do without, from one training run.

A chain's scores are sums over templates. So one pass over held-out examples gives the slope and curvature of
their loss by a factor on each template, and from those follows what is lost if a factor becomes zero and the
others make up for it: Hassibi and Stork (1993), "Second order derivatives for network pruning".
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.errors import InputError
from tagengine.core.progress import Progress
from tagengine.features.attributes import ATTRIBUTES
from tagengine.features.decision_list import ALL, STRENGTH, Condition, DecisionList, Rule
from tagengine.features.extraction import Extractor
from tagengine.features.labelled import Labelled
from tagengine.methods.chain import Chain
from tagengine.methods.chain.training import errors
from tagengine.methods.feature_model import FeatureModel
from tagengine.selection.meta_dataset import HIGH, LOW
from tagengine.selection.trial import Trial

_TOLERANCE = 0.013  # the loss allowed, as a share of that from dropping every template
_ENOUGH_SPANS = 1_500  # with fewer held out, a useful template can look idle, so the tolerance shrinks fast
_LEAST_COST = 0.5  # this share stays, for what later corrections may need
_NEIGHBOURS = 8  # tokens whose errors count as one, since a span's go together
_NEGLIGIBLE = 0.005  # of the largest error
_DAMPING = 0.02  # keeps templates that say the same from making the curvature singular
_WEAK = 6  # a strength; beyond it, tasks that rest on rare words lose accuracy

# Rough times in tagging, beside that of looking up one feature and adding its weights.
_PART_COST, _MATCHER_COST = 0.25, 3.5
_ATTRIBUTE_COSTS = {"affix": 1.5, "mention": 1.5}


def effectiveness(trial: Trial, progress: Progress) -> Array:
    """Low or high, by template. What loses least for the time that it saves goes first."""
    blank = trial.blank
    if not isinstance(blank, Chain):
        raise InputError(f"only the chain method can select by gradient, not {blank.method}")
    model = Chain(blank.task, ALL, blank.fitted(trial.rest, blank.task, trial.seed, progress))
    extractor, slopes = model.extractor, _slopes(model, trial.judged)
    count, curvature = len(extractor.templates), slopes.T @ slopes
    floor = 1e-6 * curvature.max() + 1e-12  # for a template that no held-out token has
    inverse = np.linalg.inv(curvature + np.diag(_DAMPING * curvature.diagonal() + floor))
    factors = 1 - inverse @ slopes.sum(axis=0)
    everything = factors[:count] @ np.linalg.solve(inverse[:count, :count], factors[:count])
    allowed = everything * _TOLERANCE * min(len(trial.judged.spans.first) / _ENOUGH_SPANS, 1) ** 3

    own, reads, shared = _costs(extractor)
    kept, needed = np.ones(count, bool), _needed(model)
    least = _LEAST_COST * (own.sum() + shared.sum())
    while len(free := np.flatnonzero(kept & ~needed)):
        readers = reads[kept].sum(axis=0)
        losses = factors[free] ** 2 / inverse[free, free]
        best = np.argmin(losses / (own[free] + reads[free] @ (shared / np.maximum(readers, 1))))
        allowed, index = allowed - losses[best], free[best]
        if allowed < 0 or own[kept].sum() + shared[readers > 0].sum() <= least:
            break
        making_up = inverse[index] / inverse[index, index]
        factors -= making_up * factors[index]
        inverse -= np.outer(making_up, inverse[index])
        kept[index] = False
    kept[trial.blind_to_lines()] = False
    return np.where(kept, HIGH, LOW)


def completed(learned: DecisionList, blank: FeatureModel[Any]) -> DecisionList:
    """With a rule against weak features, and weights by which fewer features learn as fast as all would."""
    share = len(blank.under(learned).extractor.slots) / len(blank.extractor.slots)
    weight = round(min(share, 1) ** -0.5, 1)
    weak = Rule((Condition(STRENGTH, "<", _WEAK), Condition("template", "!=", "token@0")), 0.0)
    return DecisionList((weak, *(Rule(rule.conditions, rule.weight * weight) for rule in learned.rules)))


def _slopes(model: Chain, data: Labelled) -> Array:
    """For each run of tokens, the loss's slope by each template's factor, then by each score's bias."""
    extractor, tokens = model.extractor, data.tokens
    by_score = errors(model.scores(tokens), model.arrays["transitions"][0], data).reshape(len(tokens), -1)
    by_token = np.abs(by_score).max(axis=1)
    erring = np.flatnonzero(by_token >= _NEGLIGIBLE * by_token.max())
    by_score, weights = by_score[erring], model.arrays["weights"].reshape(-1, by_score.shape[1])
    by_factor = np.zeros((len(extractor.templates), len(erring)))
    for index, rows in zip(extractor.slots[:, 0], extractor.rows(tokens, model.vocabulary), strict=True):
        by_factor[index] += np.einsum("ts,ts->t", weights[rows[erring]], by_score) * model.arrays["unit"]
    runs = np.flatnonzero(np.diff(erring // _NEIGHBOURS, prepend=-1))
    return np.add.reduceat(np.column_stack([by_factor.T, by_score]), runs)


def _costs(extractor: Extractor) -> tuple[Array, Array, Array]:
    """Each template's own cost, which attributes it reads, and the cost of each of those."""
    own = np.zeros(len(extractor.templates))
    reads = np.zeros((len(own), len(extractor.columns)), bool)
    for index, first, end, _ in extractor.slots:
        own[index] += 1 + _PART_COST * (end - first - 1)
        reads[index, extractor.reads[first:end, 0]] = True
    shared = [
        _MATCHER_COST if name in extractor.matchers else _ATTRIBUTE_COSTS.get(ATTRIBUTES[name].kind, 1)
        for name, *_ in extractor.columns
    ]
    return own, reads, np.array(shared)


def _needed(model: Chain) -> Array:
    """The token is how a single correction is remembered, and the choice of an answer reads the matchers."""
    names = ["token@0", "bias@0", *(f"{name}@0" for name in model.extractor.matchers if model.task.single)]
    return np.isin([str(template) for template in model.extractor.templates], names)
