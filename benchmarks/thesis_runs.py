"""The experiments of the thesis's chapter 6, on one corpus."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

import tagengine
from benchmarks.pages import corpus
from tagengine import DecisionList, Example, Model, Task
from tagengine.evaluation.approach import Approach
from tagengine.evaluation.cross_validation import Result, cross_validate, make_folds
from tagengine.features.decision_list import TOKEN_AND_DISTANCE
from tagengine.features.heuristics import HEURISTICS
from tagengine.features.keys import templates_of
from tagengine.selection.manual import manual

CORPORA = ("seminars", "skills", "resumes")
TRANSFERS = {"skills": "resumes", "resumes": "skills"}
FOLDS = 5
WINDOWS = (2, 4, 10, 20)
TOKENS = [("frequency", "token"), ("distance", "token")]
CHARACTERS = [("frequency", "character"), ("distance", "character")]


@dataclass(frozen=True)
class Runs:
    results: dict[str, Result]
    learned: DecisionList
    """From the whole training split: the list that is shown, and transferred."""
    kept: dict[str, float]
    """By type of feature, the percentage of (feature, tag) pairs that `learned` keeps."""
    purity: float
    """The percentage of all kept pairs that are of the type token and distance."""


def learned_list(examples: Sequence[Example]) -> DecisionList:
    return tagengine.select(examples, Task(name="thesis"), "naive-bayes", by="odds-ratio").decision_list


def run(name: str, lists: dict[str, DecisionList]) -> Runs:
    examples = corpus(name, "train")
    # Only the threshold is fitted in each fold. The rest of matching is the same for every approach.
    matching = Approach(Task(name=name), "naive-bayes")(corpus(name, "dev")).matching
    options = {"window": int(matching.window), "length_allowance": float(matching.length_allowance)}
    plain = Approach(Task(name=name), "naive-bayes", options=options).settled(examples)
    token_and_distance = replace(plain, features=TOKEN_AND_DISTANCE)

    learners = {
        **{each: replace(plain, options=options | {"heuristic": each}) for each in HEURISTICS},
        "learned list": lambda train: replace(plain, features=learned_list(train))(train),
        "manual": replace(plain, features=manual([("distance", "token")], 8)),
        "tokens": replace(plain, features=manual(TOKENS, None)),
        "tokens and characters": replace(plain, features=manual(TOKENS + CHARACTERS, None)),
        **{f"no selection, {size}": plain.at_window(size) for size in WINDOWS},
        **{f"token and distance, {size}": token_and_distance.at_window(size) for size in WINDOWS},
    }
    if name in TRANSFERS:
        learners["transferred list"] = replace(plain, features=lists[TRANSFERS[name]])

    folds, results = make_folds(examples, FOLDS), {}
    for title, learn in learners.items():
        results[title] = cross_validate(learn, folds)
        print(f"{name}, {title}: {results[title].f1:.1f}", file=sys.stderr)
    results["no selection"] = results["no selection, 10"]
    return Runs(results, lists[name], *_kept(lists[name], plain(examples)))


def _kept(decision_list: DecisionList, model: Model) -> tuple[dict[str, float], float]:
    templates, keys = model.extractor.templates, model.counts.keys
    groups, weights = decision_list.weights(templates, keys, model.task.tags)
    kept = (weights > 0).mean(axis=1)[groups]
    types = np.array(["{object} and {class}".format_map(each.properties) for each in templates])
    types = types[templates_of(keys)]
    shares = {str(kind): 100 * float(kept[types == kind].mean()) for kind in np.unique(types)}
    return shares, 100 * float(kept[types == "token and distance"].sum() / kept.sum())


def run_all() -> dict[str, Runs]:
    lists = {name: learned_list(corpus(name, "train")) for name in CORPORA}
    return {name: run(name, lists) for name in CORPORA}
