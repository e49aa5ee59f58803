from __future__ import annotations

from pathlib import Path

import click
from msgspec.structs import replace

import tagengine
from tagengine import tasks
from tagengine.documents import flatten
from tagengine.errors import InputError
from tagengine.formats import Split, read_examples
from tagengine.methods import METHODS
from tagengine.selection.decision_list import ALL, DecisionList
from tagengine.task import Task
from tagstream.cli.terminal import files_argument, progress_bar, split_option


def _writable(context: click.Context, _: click.Parameter, path: Path) -> Path:
    # Found out now, rather than after the training.
    if not path.parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist")
    return path


def _settings(context: click.Context, _: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


def _decision_list(context: click.Context, _: click.Parameter, name: str | None) -> DecisionList | None:
    if name is None:
        return None
    try:
        return ALL if name == "all" else DecisionList.parse(Path(name).read_text("utf-8-sig"))
    except (InputError, UnicodeDecodeError) as error:
        raise InputError(f"{name}: {error}") from None


@click.command("train")
@files_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_writable,
    help="The model file to write.",
)
@click.option("--task", "task_name", metavar="NAME|TOML", help="Without one, labels come from the examples.")
@click.option("--method", type=click.Choice(METHODS), help="How to learn.  [default: the task's]")
@click.option(
    "--features",
    metavar="LIST_FILE|all",
    callback=_decision_list,
    help="A decision list of the features to use.  [default: the task's]",
)
@click.option(
    "--option",
    "options",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_settings,
    help="Set a method's option.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="The same data and seed give the same model.")
@split_option
def command(
    files: tuple[str, ...],
    out: Path,
    task_name: str | None,
    method: str | None,
    features: DecisionList | None,
    options: dict[str, str],
    seed: int,
    split: Split | None,
) -> None:
    """Train a model on the examples in FILES, or on standard input.

    Examples are JSON Lines with "text" and "spans", text with inline tags, or what `tag` wrote.
    """
    if out.exists() and any(name != "-" and out.samefile(name) for name in files):
        raise InputError(f"{out} is one of the training files; choose another --out")
    task = tasks.find(task_name) if task_name else Task(name=out.stem)
    task = replace(task, split=split or task.split)  # the model will split its input the same way
    needs_no_examples = (method or task.method) == "rules" and files == ("-",)
    examples = [] if needs_no_examples else list(read_examples(files, task.split))
    spans = sum(len(example.spans) for example in examples)
    if dropped := spans - sum(len(flatten(example.spans)) for example in examples):
        click.echo(f"Overlapping spans dropped: {dropped:,} of {spans:,} (the longer is kept).", err=True)

    model = tagengine.train(
        examples, task, method, features=features, options=options, seed=seed, progress=progress_bar
    )
    model.save(out)
    click.echo(
        f"Wrote {out}: {model.method} model {model.version}, from {len(examples):,} examples.", err=True
    )
