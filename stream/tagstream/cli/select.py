from __future__ import annotations

from pathlib import Path
from typing import get_args

import click

import tagengine
from tagengine.core.errors import InputError
from tagengine.formats import Hints, Split, read_examples
from tagengine.methods.feature_model import SelectionMethod
from tagstream.cli.display.terminal import progress_bar
from tagstream.cli.options.files import files_argument, input_options, split_option
from tagstream.cli.options.training import (
    check_not_among,
    method_option,
    options_option,
    out_option,
    seed_option,
    task_for,
    task_option,
)


@click.command("select")
@files_argument
@out_option
@task_option
@method_option
@click.option(
    "--by",
    type=click.Choice(get_args(SelectionMethod)),
    help="How to measure features.  [default: the method's]",
)
@click.option("--per-tag", is_flag=True, help="Learn rules for each tag.")
@click.option("--weighted", is_flag=True, help="Give middling features half weight.")
@click.option("--tune", is_flag=True, help="Search the method's options too.")
@click.option(
    "--arff", type=click.Path(dir_okay=False, path_type=Path), help="Also write the meta-dataset, for Weka."
)
@options_option
@seed_option
@split_option
@input_options
def command(
    files: tuple[str, ...],
    out: Path,
    task_name: str | None,
    method: str | None,
    by: SelectionMethod | None,
    per_tag: bool,
    weighted: bool,
    tune: bool,
    arff: Path | None,
    options: dict[str, str],
    seed: int,
    split: Split | None,
    hints: Hints,
) -> None:
    """Learn which features to extract from the examples in FILES, as rules for `train --features`."""
    if tune and by not in (None, "search"):
        raise InputError("--tune goes with --by search")
    if arff:
        check_not_among(files, arff, "--arff")
    task = task_for(task_name, split, files, out)
    selection = tagengine.select(
        read_examples(files, task.split, hints.about(task)),
        task,
        method,
        by="search" if tune else by,
        per_tag=per_tag,
        weighted=weighted,
        tune=tune,
        options=options,
        seed=seed,
        progress=progress_bar,
    )
    tuned = " ".join(f"--option {name}={value}" for name, value in selection.options.items())
    rules = (f"# Train with {tuned}\n" if tuned else "") + str(selection.decision_list)
    out.write_text(rules, "utf-8")
    click.echo(rules, nl=False)
    if not selection.meta_dataset:
        click.echo(
            "Too few examples to learn from, so this is the method's usual list; --by insists.", err=True
        )
    elif arff:
        arff.write_text(selection.meta_dataset.table.to_arff("features"), "utf-8")
