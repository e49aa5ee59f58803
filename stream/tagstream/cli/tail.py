from __future__ import annotations

from contextlib import closing, suppress
from itertools import islice

import click
import orjson

from tagengine.core.errors import InputError
from tagstream.cli.options.service import cluster_options, option
from tagstream.kafka import transfer
from tagstream.kafka.topics import TOPICS
from tagstream.runtime.settings import Cluster


@click.command("tail")
@click.argument("topic", type=click.Choice([role for role in TOPICS if role != "models"]), default="tagged")
@option(
    "--format", "output_format", type=click.Choice(["jsonl", "xml"]), default="jsonl", help="What to write."
)
@option("--count", type=click.IntRange(min=1), help="Stop after this many messages.")
@option("--follow/--no-follow", default=True, help="Wait for more messages at the end of the topic.")
@option("--new", is_flag=True, help="Skip the messages that are already there.")
@cluster_options
def command(
    topic: str, output_format: str, count: int | None, follow: bool, new: bool, cluster: Cluster
) -> None:
    """Print a topic's messages from its beginning; by default, the tagged documents."""
    with (
        suppress(KeyboardInterrupt),
        closing(transfer.tail(cluster, topic, only_new=new, follow=follow)) as values,
    ):
        for value in islice(values, count):
            # In JSON, a line break can only be spacing.
            click.echo(_xml(value) if output_format == "xml" else b" ".join(value.splitlines()))


def _xml(value: bytes) -> bytes:
    try:
        return str(orjson.loads(value)["xml"]).encode()
    except (orjson.JSONDecodeError, LookupError, TypeError):
        raise InputError("This topic has a message without XML. Use --format jsonl.") from None
