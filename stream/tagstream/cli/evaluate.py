from __future__ import annotations

from dataclasses import asdict

import click
import orjson
from rich import box
from rich.console import Console
from rich.table import Column, Table

import tagengine
from tagengine.errors import InputError
from tagengine.evaluation.scores import Score, Scores, score
from tagengine.formats import Split, read_examples
from tagstream.cli.terminal import files_argument, progress_bar, split_option

EXAMPLES_PER_STEP = 64


@click.command("evaluate")
@click.argument("model_name", metavar="MODEL")
@files_argument
@click.option("--json", "as_json", is_flag=True, help="Write the figures as JSON, unrounded.")
@split_option
def command(model_name: str, files: tuple[str, ...], as_json: bool, split: Split | None) -> None:
    """Score MODEL on the examples in FILES, or on standard input.

    A span counts only if its start, end and label all match.
    """
    model = tagengine.load(model_name)
    examples = [model.task.adapt(example) for example in read_examples(files, split or model.task.split)]
    if not any(example.spans for example in examples):
        raise InputError('nothing to score: give JSON Lines with "spans", or text with inline tags')
    predictions = []
    for start in progress_bar(range(0, len(examples), EXAMPLES_PER_STEP), "Tagging"):
        predictions += model.tag([example.text for example in examples[start : start + EXAMPLES_PER_STEP]])
    scores = score(examples, predictions)

    if as_json:
        report = {
            "model": model.version,
            "documents": len(examples),
            "perfect": scores.perfect,
            "all": _figures(scores.overall),
            "labels": {label: _figures(result) for label, result in scores.by_label.items()},
        }
        click.echo(orjson.dumps(report))
    else:
        Console(markup=False, emoji=False, highlight=False).print(_table(scores))
        click.echo(f"{scores.perfect:.1f}% of {len(examples):,} documents are entirely right.")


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
