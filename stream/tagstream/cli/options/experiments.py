"""What all experiments start from: approaches, folds, and a folder for the results."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from tagengine.core import bundled
from tagengine.core.errors import InputError
from tagengine.core.task import Task
from tagengine.evaluation.approach import Approach
from tagengine.evaluation.cross_validation import Fold, make_folds
from tagengine.features.labelled import check_labels
from tagengine.formats import Hints, Split, read_examples
from tagengine.methods import METHODS
from tagstream.cli.options.files import files_argument, input_options, split_option
from tagstream.cli.options.training import options_option, read_list, seed_option, task_option


@dataclass(frozen=True)
class Experiment:
    approaches: Mapping[str, Approach]
    folds: Sequence[Fold]
    repeats: int
    out: Path

    def announced(self) -> Iterator[tuple[str, Approach]]:
        self.out.mkdir(parents=True, exist_ok=True)  # a folder that cannot be made is found before the work
        for name, approach in self.approaches.items():
            click.echo(f"Cross-validating {name}", err=True)
            yield name, approach


def experiment_options(run: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the shared parameters, and hands it an `Experiment` in their place."""

    @files_argument
    @click.option(
        "--out",
        type=click.Path(file_okay=False, writable=True, path_type=Path),
        default="experiment",
        help="The folder for tables and plots.",
    )
    @task_option
    @click.option(
        "--method",
        "methods",
        metavar="'NAME [SETTING=VALUE]...'",
        multiple=True,
        help="A method to try, with its own options or features=; repeat it to compare.  "
        "[default: each method that learns]",
    )
    @click.option(
        "--features",
        metavar="LIST_FILE|all|learn",
        default="all",
        help="The decision list; learn makes one in each fold.",
    )
    @options_option
    @click.option(
        "--folds", type=click.IntRange(2, 100), default=10, help="How many parts to split the examples into."
    )
    @click.option(
        "--repeats",
        type=click.IntRange(1, 100),
        default=1,
        help="How often to cross-validate, with new folds.",
    )
    @seed_option
    @split_option
    @input_options
    @wraps(run)
    def prepared(
        files: tuple[str, ...],
        out: Path,
        task_name: str | None,
        methods: tuple[str, ...],
        features: str,
        options: dict[str, str],
        folds: int,
        repeats: int,
        seed: int,
        split: Split | None,
        hints: Hints,
        **own: Any,
    ) -> None:
        task = bundled.find(task_name) if task_name else Task(name="experiment")
        task = replace(task, split=split or task.split)
        examples = list(read_examples(files, task.split, hints.about(task)))
        made = make_folds(examples, folds, repeats, seed)
        for example in examples if task.labels else ():
            check_labels(example, task)
        approaches = {
            name: _approach(name, task, {"features": features, **options}, seed).settled(examples)
            for name in methods or [method for method in METHODS if method != "rules"]
        }
        run(Experiment(approaches, made, repeats, out), **own)
        click.echo(f"Wrote tables and a plot to {out}", err=True)

    return prepared


def _approach(description: str, task: Task, shared: Mapping[str, str], seed: int) -> Approach:
    try:
        method, *pairs = shlex.split(description)
        options = {**shared, **dict(pair.split("=", 1) for pair in pairs)}
    except ValueError:
        raise InputError(f"--method {description!r}: expected a method, then any SETTING=VALUE") from None
    features = options.pop("features")
    return Approach(task, method, None if features == "learn" else read_list(features), options, seed)


def numbers_option(name: str, kind: click.ParamType, help: str) -> Callable[..., Any]:
    """An option that takes numbers with commas between them, and gives them in order."""

    def parse(context: click.Context, parameter: click.Parameter, text: str | None) -> Iterable[Any]:
        return sorted({kind.convert(word, parameter, context) for word in text.split(",")}) if text else []

    return click.option(name, metavar="N,N,...", callback=parse, help=help)
