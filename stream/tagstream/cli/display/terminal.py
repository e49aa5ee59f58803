"""Messages, plain tables and progress bars."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import click


def moment(milliseconds: int) -> str:
    return f"{datetime.fromtimestamp(milliseconds // 1000, UTC):%Y-%m-%dT%H:%M:%SZ}"


def printable(text: str) -> str:
    """Users' text on one line, with nothing left in it that a terminal would act on."""
    return "".join(character if character.isprintable() else " " for character in text)


def say(message: str) -> None:
    click.echo(printable(message), sys.stderr)  # which a progress bar replaces, to stay below the messages


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], padded_to: int = 40) -> None:
    """A row stays one line, for grep. A cell longer than `padded_to` juts out of its column."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [min(max(map(len, column)), padded_to) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def progress_bar(steps: Sequence[Any], description: str) -> Iterable[Any]:
    """A `tagengine.core.progress.Progress` that draws on standard error, if that is a terminal."""
    from rich.console import Console  # here, to keep it out of the start-up of `tag`
    from rich.markup import escape
    from rich.progress import track

    console = Console(stderr=True)
    return track(steps, escape(description), console=console, transient=True, disable=not console.is_terminal)
