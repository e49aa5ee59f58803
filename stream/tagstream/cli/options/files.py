"""The parameters of the commands that read files."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, get_args

import click

from tagengine.formats import READERS, Hints, Split
from tagengine.formats.paths import Paths
from tagstream.cli.options.service import bundle, path_options, take_paths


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

    @click.option("--input-format", type=click.Choice(READERS), help="The format, if it is not recognised.")
    @click.option("--text-column", metavar="NAME", help="The text's column, or Label Studio field.")
    @click.option("--id-column", metavar="NAME", help="The id's column, or Label Studio field.")
    @wraps(command)
    def gathered(
        *given: Any, input_format: str | None, text_column: str | None, id_column: str | None, **others: Any
    ) -> None:
        command(*given, hints=Hints(input_format, text_column, id_column), **others)

    return gathered


def document_options(command: Callable[..., None]) -> Callable[..., None]:
    """`input_options`, and a worker's paths. No variable sets these, since those describe a topic."""

    @input_options
    @bundle("paths", take_paths, *path_options(click.option))
    @wraps(command)
    def gathered(*given: Any, hints: Hints, paths: Paths, **others: Any) -> None:
        text = hints.text_column or (None if paths.text_field == "text" else paths.text_field)
        id = hints.id_column or (None if paths.id_field == "id" else paths.id_field)
        command(*given, hints=replace(hints, text_column=text, id_column=id, paths=paths), **others)

    return gathered


stage_option = click.option(
    "--stage",
    "stages",
    metavar="MODEL",
    multiple=True,
    help="A model to use for one stage of a pipeline. May be repeated.",
)
