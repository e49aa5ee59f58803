"""Cross-validation along one axis: the amount of training data, the threshold, or the window."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tagengine.core.progress import Progress, silently
from tagengine.evaluation.approach import Approach
from tagengine.evaluation.cross_validation import (
    Fold,
    Learner,
    Result,
    Tagger,
    Trial,
    cross_validate,
    judge,
    timed,
)
from tagengine.methods.model import Model
from tagengine.methods.naive_bayes import NaiveBayes

Curve = dict[float, Result]


def learning_curve(
    learn: Learner, folds: Sequence[Fold], sizes: Iterable[int], progress: Progress = silently
) -> Curve:
    """Each training set holds the smaller ones, and the test sets stay the same."""
    return {
        size: cross_validate(
            learn, progress([Fold(train[:size], test) for train, test in folds], f"{size:,} examples")
        )
        for size in sizes
    }


def window_sweep(
    approach: Approach, folds: Sequence[Fold], windows: Iterable[int], progress: Progress = silently
) -> Curve:
    return {
        window: cross_validate(approach.at_window(window), progress(folds, f"Window {window}"))
        for window in windows
    }


def threshold_sweep(
    learn: Learner, folds: Sequence[Fold], thresholds: Iterable[float], progress: Progress = silently
) -> Curve:
    """Trains once a fold. A threshold is the log10 of naive Bayes's ratio, or another method's confidence."""
    trials: dict[float, list[Trial]] = {threshold: [] for threshold in thresholds}
    for fold in progress(folds, "Folds"):
        model, training_time = timed(learn, fold.train)
        for threshold, so_far in trials.items():
            so_far.append(judge(_tagger_at(model, threshold), fold.test, training_time))
    return {threshold: Result(each) for threshold, each in trials.items()}


def _tagger_at(model: Model[Any], threshold: float) -> Tagger:
    if isinstance(model, NaiveBayes):
        matching = np.array(model.matching._replace(log_threshold=threshold * np.log(10)))
        return NaiveBayes(model.task, model.decision_list, {**model.arrays, "matching": matching}).tag
    return lambda texts: [[s for s in spans if s.confidence >= threshold] for spans in model.tag(texts)]
