"""The parameters of the commands that read files."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import click

from tagengine.formats import READERS, Hints, Split


def _or_standard_input(context: click.Context, _: click.Parameter, files: tuple[str, ...]) -> tuple[str, ...]:
    return files or ("-",)


files_argument = click.argument(
    "files",
    nargs=-1,
    type=click.Path(exists=True, allow_dash=True),
    callback=_or_standard_input,
)

split_option = click.option(
    "--split",
    type=click.Choice(get_args(Split)),
    help="What one document is in a text file; none means the whole file.  [default: the task's]",
)


def input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that say how to read the files, and passes them on as `hints`."""

    @click.option("--input-format", type=click.Choice(READERS), help="For files that are not recognised.")
    @click.option("--text-column", metavar="NAME", help="Where the text is, in CSV or Label Studio.")
    @click.option("--id-column", metavar="NAME", help="Where the id is, in CSV or Label Studio.")
    @wraps(command)
    def gathered(
        *given: Any, input_format: str | None, text_column: str | None, id_column: str | None, **others: Any
    ) -> None:
        command(*given, hints=Hints(input_format, text_column, id_column), **others)

    return gathered


stage_option = click.option(
    "--stage",
    "stages",
    metavar="MODEL",
    multiple=True,
    help="The model of one of its stages; may be repeated.",
)
