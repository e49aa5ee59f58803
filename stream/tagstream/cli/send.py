from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import click

from tagengine import tasks
from tagengine.formats import read_documents
from tagstream.cli.service_options import cluster_options, option
from tagstream.kafka import transfer
from tagstream.settings import Cluster


@click.command("send")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@option("--task", help="The task of documents that name none; by default, the worker's.")
@option(
    "--split",
    type=click.Choice(["lines", "paragraphs", "none"]),
    help="How plain text divides into documents; by default as a bundled --task says, or else by lines.",
)
@cluster_options
def command(files: Sequence[str], task: str | None, split: Any, cluster: Cluster) -> None:
    """Send documents to Kafka, from JSONL or text files or from standard input."""
    split = split or (task in tasks.BUNDLED and tasks.find(str(task)).split) or "lines"
    documents = read_documents(files or ["-"], split)
    sent = transfer.send(cluster, (dataclasses.replace(each, task=each.task or task) for each in documents))
    click.echo(f"Sent {sent:,} document{'' if sent == 1 else 's'} to {cluster.topic('documents')}.", err=True)
