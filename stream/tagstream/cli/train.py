from __future__ import annotations

from pathlib import Path

import click

import tagengine
from tagengine.core.documents import flatten
from tagengine.formats import Hints, Split, read_examples
from tagstream.cli.display.terminal import progress_bar
from tagstream.cli.options.files import files_argument, input_options, split_option
from tagstream.cli.options.training import (
    method_option,
    options_option,
    out_option,
    read_list,
    seed_option,
    task_for,
    task_option,
)


@click.command("train")
@files_argument
@out_option
@task_option
@method_option
@click.option(
    "--features",
    metavar="LIST_FILE|all",
    help="A decision list of the features to use.  [default: learn one]",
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
    features: str | None,
    options: dict[str, str],
    seed: int,
    split: Split | None,
    hints: Hints,
) -> None:
    """Train a model on the examples in FILES, or on standard input.

    Examples are JSON Lines with "text" and "spans", text with inline tags, what `tag` wrote,
    JATS, GROBID's TEI, AnyStyle's XML, CoNLL or a Label Studio export.
    """
    task = task_for(task_name, split, files, out)
    decision_list = read_list(features) if features else None
    needs_no_examples = (method or task.method) == "rules" and files == ("-",)
    examples = [] if needs_no_examples else list(read_examples(files, task.split, hints.about(task)))
    spans = sum(len(example.spans) for example in examples)
    if dropped := spans - sum(len(flatten(example.spans)) for example in examples):
        click.echo(f"Overlapping spans dropped: {dropped:,} of {spans:,} (the longer is kept).", err=True)

    model = tagengine.train(
        examples, task, method, features=decision_list, options=options, seed=seed, progress=progress_bar
    )
    model.save(out)
    if model.method == "rules" and not any(cue.label for cue in task.cues.values()):
        click.echo("The task has no pattern or lexicon with a label, so these rules find nothing.", err=True)
    click.echo(
        f"Wrote {out}: {model.method} model {model.version}, from {len(examples):,} examples.", err=True
    )
