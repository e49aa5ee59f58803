from __future__ import annotations

import click

import tagengine
from tagengine.formats.writing import schema


@click.command("schema")
@click.argument("model_name", metavar="MODEL")
def command(model_name: str) -> None:
    """Print the XML Schema of the inline XML that MODEL writes."""
    click.echo(schema.write(tagengine.load(model_name).task).encode(), nl=False)
