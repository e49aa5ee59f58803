from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations

import click
import numpy as np

from tagengine.core.errors import InputError
from tagengine.evaluation import plots
from tagengine.evaluation.cross_validation import Result, cross_validate
from tagengine.evaluation.significance import paired_t_test, ranking
from tagengine.evaluation.sweeps import Curve, learning_curve, threshold_sweep, window_sweep
from tagengine.features.templates import MAX_DISTANCE
from tagstream.cli.display.report import Row, report, save_csv
from tagstream.cli.display.terminal import progress_bar
from tagstream.cli.options.experiments import Experiment, experiment_options, numbers_option

LOG_THRESHOLDS = (-32.0, -16.0, -8.0, -4.0, -2.0, 0.0, 2.0, 4.0, 8.0, 16.0, 32.0)
CONFIDENCES = tuple(tenths / 10 for tenths in range(10))
WINDOWS = (2, 4, 6, 10, 16)


@click.group("experiment")
def command() -> None:
    """Cross-validate on your own examples; write tables and plots.

    \b
    tagstream experiment compare examples.jsonl --method chain \\
        --method naive-bayes --method 'naive-bayes heuristic=odds-ratio'
    """


@command.command()
@experiment_options
def compare(experiment: Experiment) -> None:
    """Compare methods, options and lists, with paired t-tests."""
    folds, out = experiment.folds, experiment.out
    results = {
        name: cross_validate(each, progress_bar(folds, "Folds")) for name, each in experiment.announced()
    }
    f1 = {name: result.f1_by_fold for name, result in results.items()}
    overlap = 1 / (len(folds) / experiment.repeats - 1) if experiment.repeats > 1 else 0.0
    statuses = sorted(ranking(f1, test_to_train=overlap), key=lambda each: -results[each.name].f1)
    results = {name: results[name] for name, *_ in statuses}

    summary: list[Row] = [
        {"method": name, **_figures(results[name]), "wins": wins, "losses": losses}
        for name, wins, losses in statuses
    ]
    report(summary, out / "compare")
    tests: list[Row] = []
    for ours, theirs in combinations(results, 2):
        test = paired_t_test(f1[ours], f1[theirs], overlap)
        verdict = "yes" if test.wins else "no"
        tests.append(
            {"method": ours, "against": theirs, "difference": test.mean, "p": test.p, "significant": verdict}
        )
    if tests:
        report(tests, out / "compare-tests")
    save_csv(
        [row for name, result in results.items() for row in _counts(name, result)], out / "compare-folds"
    )
    with plots.panels(out / "compare.png", height=1 + 0.6 * len(results)) as [axes]:
        plots.bars(axes, results)


@command.command()
@experiment_options
@numbers_option("--sizes", click.IntRange(1), "Numbers of training examples.  [default: all, halved 4 times]")
def curve(experiment: Experiment, sizes: list[int]) -> None:
    """Vary the number of examples, to see whether more would help."""
    most = min(len(fold.train) for fold in experiment.folds)
    sizes = sizes or sorted({max(most >> halvings, 1) for halvings in range(5)})
    if sizes[-1] > most:
        raise InputError(f"--sizes: a fold has only {most:,} examples to train on")
    curves = {
        name: learning_curve(each, experiment.folds, sizes, progress_bar)
        for name, each in experiment.announced()
    }
    report(_points(curves, "examples"), experiment.out / "curve")
    with plots.panels(experiment.out / "curve.png") as [axes]:
        plots.curves(axes, curves, "training examples")


@command.command()
@experiment_options
@numbers_option(
    "--log-thresholds",
    click.FloatRange(-300, 300),
    "The thresholds to try for naive-bayes.  [default: -32 to 32]",
)
@numbers_option(
    "--confidences", click.FloatRange(0, 1), "The thresholds to try for other methods.  [default: 0 to 0.9]"
)
def threshold(experiment: Experiment, log_thresholds: list[float], confidences: list[float]) -> None:
    """Trade precision against recall."""
    if np.isnan(log_thresholds + confidences).any():
        raise click.UsageError("nan is not a threshold")
    curves, units = {}, {}
    for name, approach in experiment.announced():
        units[name], values = (
            ("log10 of the threshold", log_thresholds or LOG_THRESHOLDS)
            if approach.method == "naive-bayes"
            else ("least confidence", confidences or CONFIDENCES)
        )
        curves[name] = threshold_sweep(approach, experiment.folds, values, progress_bar)
    report(_points(curves, "threshold"), experiment.out / "threshold")
    with plots.panels(experiment.out / "threshold.png", len(curves), width=5) as panels:
        for axes, name in zip(panels, curves, strict=True):
            plots.trade_off(axes, curves[name], units[name], name)


@command.command()
@experiment_options
@numbers_option(
    "--windows", click.IntRange(1, 2 * MAX_DISTANCE), "The window sizes to try.  [default: 2,4,6,10,16]"
)
def window(experiment: Experiment, windows: list[int]) -> None:
    """Vary how far the features look to either side."""
    for name, approach in experiment.approaches.items():
        if approach.at_window(2) == approach.at_window(4):
            raise InputError(f"{name} has no feature with a window to vary, such as token@-2..2")
    curves = {
        name: window_sweep(each, experiment.folds, windows or WINDOWS, progress_bar)
        for name, each in experiment.announced()
    }
    report(_points(curves, "window"), experiment.out / "window")
    with plots.panels(experiment.out / "window.png") as [axes]:
        plots.curves(axes, curves, "window")


def _figures(result: Result) -> Row:
    return {
        "precision": result.precision,
        "recall": result.recall,
        "F1": result.f1,
        "sd": result.deviation,
        "training s": result.training_time,
        "tagging s": result.tagging_time,
    }


def _points(curves: Mapping[str, Curve], axis: str) -> list[Row]:
    return [
        {"method": name, axis: value, **_figures(result)}
        for name, points in curves.items()
        for value, result in points.items()
    ]


def _counts(name: str, result: Result) -> list[Row]:
    return [
        {"method": name, "fold": number, "label": label, **vars(score), "F1": score.f1}
        for number, trial in enumerate(result.trials, 1)
        for label, score in trial.scores.by_label.items()
    ]
