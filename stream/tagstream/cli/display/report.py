"""A table of figures, shown in the terminal and saved as CSV and Markdown."""

from __future__ import annotations

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table

from tagstream.cli.display.terminal import printable

Cell = str | int | float
Row = Mapping[str, Cell]

_FORMATS = {"p": ".3f", "difference": "+.1f", "threshold": "g", "training s": ".2f", "tagging s": ".3f"}


def report(rows: Sequence[Row], path: Path) -> None:
    """Prints the rows, and writes them to `path` with the suffixes .csv and .md."""
    save_csv(rows, path)
    header, shown = list(rows[0]), [[_shown(*item) for item in row.items()] for row in rows]
    escaped = [[re.sub(r"[\\|<>&*_`\[\]$~]", r"\\\g<0>", cell) for cell in line] for line in [header, *shown]]
    escaped.insert(1, ["---"] * len(header))
    path.with_suffix(".md").write_text("".join(f"| {' | '.join(line)} |\n" for line in escaped), "utf-8")

    columns = (
        Column(name, overflow="fold")
        if isinstance(cell, str)
        else Column(name, justify="right", no_wrap=True)
        for name, cell in rows[0].items()
    )
    table = Table(*columns, box=box.HORIZONTALS, show_edge=False, pad_edge=False, collapse_padding=True)
    for line in shown:
        table.add_row(*line)
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000  # a row stays one line, for grep
    console.print(table, "")


def save_csv(rows: Sequence[Row], path: Path) -> None:
    """Unrounded, and with the byte order mark by which spreadsheets know UTF-8."""
    with path.with_suffix(".csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([list(rows[0]), *(map(_inert, row.values()) for row in rows)])


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-+=@]", cell) else cell


def _shown(column: str, cell: Cell) -> str:
    if isinstance(cell, float):
        return format(cell, _FORMATS.get(column, ".1f"))
    return printable(str(cell))
