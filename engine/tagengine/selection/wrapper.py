"""Asks the learner itself what features are worth (the thesis's 7.2).

One feature is too rare to measure, so each is worth what its template is: the held-out F1 that is lost when
the trained model has to do without it.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.progress import Progress
from tagengine.features.decision_list import ALL, Condition, DecisionList, Rule
from tagengine.features.templates import Template
from tagengine.selection.meta_dataset import HIGH, LOW, MEDIUM
from tagengine.selection.trial import Trial

_NOISE = 0.0003


def _without(templates: Iterable[Template]) -> DecisionList:
    return DecisionList((*(Rule((Condition("template", "=", str(t)),), 0.0) for t in templates), *ALL.rules))


def effectiveness(trial: Trial, per_label: bool, progress: Progress) -> Array:
    """Low, medium or high, by template and label."""
    model, templates = trial.train(ALL), trial.blank.extractor.templates
    full = trial.f1(model, soft=True)
    worth = np.array(
        [
            full - trial.f1(model.under(_without([t])), soft=True)
            for t in progress(templates, "Weighing features")
        ]
    )
    # A template may go if its loss changes little either way: a gain is as likely noise as a loss is.
    # The token itself always stays, since it is how a single correction is remembered.
    idle = [
        index
        for index, template in enumerate(templates)
        if abs(worth[index, -1]) < _NOISE and str(template) != "token@0"
    ]
    spared = sorted(idle, key=lambda index: np.abs(worth[index]).sum())[: len(templates) // 6]
    # Such templates may stand in for one another, so retraining has the last word.
    while (
        spared
        and trial.f1(trial.train(_without(templates[i] for i in spared)), soft=True)[-1] < full[-1] - _NOISE
    ):
        spared = spared[: len(spared) // 2]
    worth = worth[:, :-1] if per_label else np.tile(worth[:, -1:], len(full) - 1)
    classes = np.where(worth < _NOISE, MEDIUM, HIGH)
    classes[spared] = np.where(classes[spared] == HIGH, HIGH, LOW)
    classes[trial.blind_to_lines()] = LOW
    return classes
