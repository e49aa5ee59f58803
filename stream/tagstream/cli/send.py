from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import click

from tagengine.core import bundled
from tagengine.formats import Hints, Split, read_documents
from tagstream.cli.display.terminal import counted
from tagstream.cli.options.files import files_argument, input_options, split_option
from tagstream.cli.options.service import cluster_options, option
from tagstream.kafka import transfer
from tagstream.runtime.settings import Cluster


@click.command("send")
@files_argument
@option("--task", help="The task of documents that name none; by default, the worker's.")
@split_option
@input_options
@cluster_options
def command(
    files: Sequence[str], task: str | None, split: Split | None, hints: Hints, cluster: Cluster
) -> None:
    """Send documents to Kafka, from files and folders that `tag` reads or from standard input."""
    if task and task in bundled.folders():
        known = bundled.find(task)
        split, hints = split or known.split, hints.about(known)
    documents = read_documents(files, split, hints)
    sent = transfer.send(cluster, (dataclasses.replace(each, task=each.task or task) for each in documents))
    click.echo(f"Sent {counted(sent, 'document')} to {cluster.topic('documents')}.", err=True)
