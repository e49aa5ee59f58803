from __future__ import annotations

import os
from collections.abc import Iterable

import click
import msgspec
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

import tagengine
from tagengine import Document
from tagengine.core.explanation import Explanation
from tagengine.formats import Hints, read_documents
from tagengine.pipeline import steps


@click.command("explain")
@click.argument("model_name", metavar="MODEL")
@click.argument("text", required=False)
@click.option("--top", type=click.IntRange(1), default=5, help="How many features to show for each span.")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON array for each document.")
def command(model_name: str, text: str | None, top: int, as_json: bool) -> None:
    """Show the features behind each span in TEXT, and the rule that selected each feature.

    TEXT may be the name of a file. Without it, the documents on standard input are explained.
    """
    model, console = tagengine.load_model(model_name), Console()
    if text and not os.path.isfile(text):  # noqa: PTH113 - Path raises on a long text
        documents: Iterable[Document] = [Document(text)]
    else:
        documents = read_documents([text or "-"], model.task.split, Hints().about(model.task))
    for each in documents:
        explanations = steps.explain(each, model, top)
        if as_json:
            click.echo(msgspec.json.encode(explanations))
        else:
            console.print(*map(_table, explanations) if explanations else ["No spans found."])


def _table(explanation: Explanation) -> Table:
    span = explanation.span
    title = Text.assemble(
        "\n", (span.label, "bold cyan"), f" {span.text!r}  confidence {span.confidence:.2f}"
    )
    columns = (Column(name, overflow="fold") for name in ("At", "Feature", "Content", "Rule"))
    table = Table(
        Column("Weight", justify="right"),
        *columns,
        title=title,
        title_justify="left",
        title_style="",
        box=None,
    )
    for reason in explanation.reasons:
        cells = f"{reason.weight:+.2f}", repr(reason.at), reason.feature, repr(reason.content), reason.rule
        table.add_row(*map(Text, cells))
    return table
