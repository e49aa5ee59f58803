"""k-fold cross-validation by document. Approaches that share their folds can be compared pair by pair."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tagengine.core.documents import Document, Example, Span
from tagengine.core.errors import InputError
from tagengine.evaluation.scores import Scores, score
from tagengine.methods.model import Model

Learner = Callable[[Sequence[Example]], Model[Any]]
Tagger = Callable[[list[Document]], list[list[Span]]]
In = TypeVar("In")
Out = TypeVar("Out")


class Fold(NamedTuple):
    """`train` is shuffled and starts with an example that has spans, so any start of it can be learned."""

    train: list[Example]
    test: list[Example]


def make_folds(examples: Sequence[Example], count: int = 10, repeats: int = 1, seed: int = 0) -> list[Fold]:
    """Copies of a text stay together, and every fold gets its share of the texts that have spans."""
    with_spans = {example.text for example in examples if example.spans}
    if not 2 <= count <= len(with_spans):
        raise InputError(
            f"cannot make {count} folds: it takes at least 2, and a different labelled text for each; "
            f"the examples hold {len(with_spans)}"
        )
    chance, folds = np.random.default_rng(seed), []
    for _ in range(repeats):
        shuffled = [examples[index] for index in chance.permutation(len(examples))]
        texts = sorted(dict.fromkeys(each.text for each in shuffled), key=with_spans.__contains__)
        fold_of = {text: place % count for place, text in enumerate(texts)}
        for number in range(count):
            train = [each for each in shuffled if fold_of[each.text] != number]
            train.insert(0, train.pop(next(place for place, each in enumerate(train) if each.spans)))
            folds.append(Fold(train, [each for each in shuffled if fold_of[each.text] == number]))
    return folds


class Trial(NamedTuple):
    """What happened in one fold. Times are CPU seconds."""

    scores: Scores
    training_time: float
    tagging_time: float


@dataclass(frozen=True)
class Result:
    """Scores are means over the folds. Times are medians, since the first fold also loads the kernels."""

    trials: Sequence[Trial]

    @property
    def f1_by_fold(self) -> list[float]:
        return [trial.scores.overall.f1 for trial in self.trials]

    @property
    def f1(self) -> float:
        return float(np.mean(self.f1_by_fold))

    @property
    def deviation(self) -> float:
        """The standard deviation of F1 between folds."""
        return float(np.std(self.f1_by_fold, ddof=1))

    @property
    def precision(self) -> float:
        return float(np.mean([trial.scores.overall.precision for trial in self.trials]))

    @property
    def recall(self) -> float:
        return float(np.mean([trial.scores.overall.recall for trial in self.trials]))

    @property
    def training_time(self) -> float:
        return float(np.median([trial.training_time for trial in self.trials]))

    @property
    def tagging_time(self) -> float:
        return float(np.median([trial.tagging_time for trial in self.trials]))


def cross_validate(learn: Learner, folds: Iterable[Fold]) -> Result:
    trials = []
    for fold in folds:
        model, training_time = timed(learn, fold.train)
        trials.append(judge(model.tag, fold.test, training_time))
    return Result(trials)


def judge(tag: Tagger, examples: Sequence[Example], training_time: float) -> Trial:
    spans, tagging_time = timed(tag, [Document(each.text, layout=each.layout) for each in examples])
    return Trial(score(examples, spans), training_time, tagging_time)


def timed(job: Callable[[In], Out], argument: In) -> tuple[Out, float]:
    began = time.process_time()
    return job(argument), time.process_time() - began
