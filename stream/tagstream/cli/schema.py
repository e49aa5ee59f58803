from __future__ import annotations

import click

from tagengine.formats.writing import schema
from tagengine.pipeline.loading import load_pipeline
from tagstream.cli.options.files import stage_option


@click.command("schema")
@click.argument("model_name", metavar="MODEL")
@stage_option
def command(model_name: str, stages: tuple[str, ...]) -> None:
    """Print the XML Schema of the inline XML that MODEL writes."""
    pipeline = load_pipeline(model_name, stages)
    click.echo(schema.write(pipeline.task, pipeline.tasks).encode(), nl=False)
