"""What the commands that learn from examples have in common."""

from __future__ import annotations

from pathlib import Path

import click
from msgspec.structs import replace

from tagengine.core import bundled
from tagengine.core.errors import InputError
from tagengine.core.task import Task
from tagengine.features.decision_list import ALL, DecisionList
from tagengine.formats import Split, source
from tagengine.methods import METHODS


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


def read_list(name: str) -> DecisionList:
    try:
        return ALL if name == "all" else DecisionList.parse(Path(name).read_text("utf-8-sig"))
    except (InputError, UnicodeDecodeError) as error:
        raise InputError(f"{name}: {error}") from None


def check_not_among(files: tuple[str, ...], path: Path, option: str) -> None:
    if path.exists() and any(file != "-" and path.samefile(file) for file in source.files(files)):
        raise InputError(f"{path} is one of the training files; choose another {option}")


def task_for(name: str | None, split: Split | None, files: tuple[str, ...], out: Path) -> Task:
    check_not_among(files, out, "--out")
    task = bundled.find(name) if name else Task(name=out.stem)
    return replace(task, split=split or task.split)  # the model will split its input the same way


out_option = click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_writable,
    help="The file to write.",
)
task_option = click.option(
    "--task",
    "task_name",
    metavar="NAME|TOML",
    help="A bundled task or a task file. Without one, labels come from the examples.",
)
method_option = click.option(
    "--method", type=click.Choice(METHODS.own), help="How to learn.  [default: the task's]"
)
options_option = click.option(
    "--option",
    "options",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_settings,
    help="Set an option of the method. May be repeated.",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, help="The same data and seed give the same result."
)
