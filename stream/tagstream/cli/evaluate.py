from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click
import orjson
from rich import box
from rich.console import Console
from rich.table import Column, Table

import tagengine
from tagengine.core import bundled
from tagengine.core.documents import Example
from tagengine.core.errors import InputError
from tagengine.core.task import Task
from tagengine.evaluation.pairing import Pairing, pair
from tagengine.evaluation.scores import Score, Scores, score
from tagengine.formats import READERS, Hints, Split, read_examples
from tagstream.cli.display.terminal import progress_bar
from tagstream.cli.options.files import input_options, split_option

EXAMPLES_PER_STEP = 64
UNPAIRED_SHOWN = 5


@click.command("evaluate")
@click.argument("arguments", nargs=-1, metavar="[MODEL] [FILES]...")
@click.option(
    "--predicted",
    multiple=True,
    type=click.Path(exists=True, allow_dash=True),
    metavar="FILE",
    help="Score this output of another tool instead of a model; may be repeated.",
)
@click.option(
    "--predicted-format",
    type=click.Choice(READERS),
    help="The format of --predicted, if it is not recognised.",
)
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Write the figures as JSON, unrounded, with the counts behind them.",
)
@split_option
@input_options
def command(
    arguments: tuple[str, ...],
    predicted: tuple[str, ...],
    predicted_format: str | None,
    as_json: bool,
    split: Split | None,
    hints: Hints,
) -> None:
    """Score MODEL, or the --predicted spans, on the examples in FILES or on standard input.

    A span counts only if its start, end and label all match. With --predicted, a MODEL is not
    needed; one that is named lends its task's label names and --split to both sides.
    """
    if not (arguments or predicted):
        raise click.UsageError("Give a MODEL, or --predicted FILE.")
    names_model = not predicted or (bool(arguments) and _is_model(arguments[0]))
    model = tagengine.load_model(arguments[0]) if names_model else None
    task = model.task if model else Task(name="any")
    files = arguments[names_model:] or ("-",)
    if "-" in files and "-" in predicted:
        raise click.UsageError("Only one side can be read from standard input.")

    def read(paths: tuple[str, ...], hints: Hints) -> list[Example]:
        return [task.adapt(each) for each in read_examples(paths, split or task.split, hints.about(task))]

    examples = read(files, hints)
    if not any(example.spans for example in examples):
        raise InputError('nothing to score: give JSON Lines with "spans", or text with inline tags')
    report: dict[str, Any]
    if model and not predicted:
        report, predictions = {"model": model.version}, []
        for start in progress_bar(range(0, len(examples), EXAMPLES_PER_STEP), "Tagging"):
            predictions += model.tag([each.document for each in examples[start : start + EXAMPLES_PER_STEP]])
    else:
        output = read(predicted, replace(hints, format=predicted_format, predictions=True))
        pairing = pair(examples, output)
        _say_unpaired(pairing, examples, output)
        unpaired = {
            "examples": [n + 1 for n in pairing.missing],
            "predictions": [n + 1 for n in pairing.surplus],
        }
        report, predictions = {"model": None, "unpaired": unpaired}, pairing.predictions
    scores = score(examples, predictions)

    if as_json:
        report |= {
            "documents": len(examples),
            "perfect": scores.perfect,
            "all": _figures(scores.overall),
            "labels": {label: _figures(result) for label, result in scores.by_label.items()},
        }
        click.echo(orjson.dumps(report))
    else:
        Console(markup=False, emoji=False, highlight=False).print(_table(scores))
        click.echo(f"{scores.perfect:.1f}% of {len(examples):,} documents are entirely right.")


def _is_model(argument: str) -> bool:
    return argument.endswith(".model") or (
        argument.partition(":")[0] in bundled.folders() and not Path(argument).exists()
    )


def _say_unpaired(pairing: Pairing, examples: list[Example], output: list[Example]) -> None:
    if len(pairing.missing) == len(examples):
        raise InputError(
            f"none of the {len(output):,} predictions has the text of any of the {len(examples):,} examples"
        )
    for heading, positions, records in (
        ("Examples with no prediction, whose spans count as missed", pairing.missing, examples),
        ("Predictions with no example, which are not scored", pairing.surplus, output),
    ):
        if positions:
            click.echo(f"{heading}: {len(positions):,} of {len(records):,}.", err=True)
        for position in positions[:UNPAIRED_SHOWN]:
            id = f" (id {records[position].id!r})" if records[position].id else ""
            click.echo(f"  number {position + 1}{id}: {records[position].text[:60]!r}", err=True)
        if len(positions) > UNPAIRED_SHOWN:
            click.echo("  ... (--json lists them all)", err=True)


def _figures(result: Score) -> dict[str, float]:
    return {"precision": result.precision, "recall": result.recall, "f1": result.f1, **asdict(result)}


def _table(scores: Scores) -> Table:
    def cells(result: Score) -> list[str]:
        return [f"{result.precision:.1f}", f"{result.recall:.1f}", f"{result.f1:.1f}", f"{result.wanted:,}"]

    figures = (Column(name, justify="right") for name in ("precision", "recall", "F1", "spans"))
    table = Table("label", *figures, box=box.HORIZONTALS, show_edge=False, pad_edge=False)
    for label, result in scores.by_label.items():
        table.add_row(label, *cells(result))
    table.add_section()
    table.add_row("all", *cells(scores.overall), style="bold")
    return table
