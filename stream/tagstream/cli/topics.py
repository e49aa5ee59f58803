from __future__ import annotations

import click

from tagstream.cli.service_options import cluster_options, option
from tagstream.kafka import topics
from tagstream.settings import Cluster


@click.command("topics")
@option("--partitions", type=click.IntRange(min=1), default=6, help="Also the most workers that can be busy.")
@option("--replicas", type=click.IntRange(1, 32767), help="By default, the cluster's replication factor.")
@cluster_options
def command(cluster: Cluster, partitions: int, replicas: int | None) -> None:
    """Create the Kafka topics that are missing, and check the others."""
    for report in topics.ensure(cluster, partitions, replicas):
        state = "created" if report.created else "exists"
        click.echo(f"{report.name}: {state} (partitions: {report.partitions}, replicas: {report.replicas})")
        for note in report.notes:
            click.echo(f"  {note}")
