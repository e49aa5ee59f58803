"""The formats that a tagged message carries besides its own."""

import click

from tagengine.formats import WRITERS
from tagstream.cli.options.service import option

formats_option = option(
    "--format",
    "formats",
    type=click.Choice([name for name in WRITERS if name not in ("xml", "jsonl", "csv", "parquet")]),
    multiple=True,
    help="Add a field in this format to the messages of each task that it suits. May be repeated.",
)
