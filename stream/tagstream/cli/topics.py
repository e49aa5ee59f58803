from __future__ import annotations

import click

from tagstream.cli.display.terminal import print_table
from tagstream.cli.options.service import cluster_options, option
from tagstream.kafka import rights, topics
from tagstream.runtime.settings import Cluster

LONGEST_NAME = 249  # that Kafka allows a topic


@click.command("topics")
@click.option(
    "--print", "only_print", is_flag=True, help="List topics, settings and ACLs; contact no broker."
)
@option("--partitions", type=click.IntRange(min=1), default=6, help="Also the most workers that can be busy.")
@option("--replicas", type=click.IntRange(1, 32767), help="By default, the cluster's replication factor.")
@cluster_options
def command(cluster: Cluster, only_print: bool, partitions: int, replicas: int | None) -> None:
    """Create the Kafka topics that are missing, and check the others."""
    if only_print:
        _print_needs(cluster, partitions, replicas)
        return
    for report in topics.ensure(cluster, partitions, replicas):
        state = "created" if report.created else "exists"
        click.echo(f"{report.name}: {state} (partitions: {report.partitions}, replicas: {report.replicas})")
        for note in report.notes:
            click.echo(f"  {note}")


def _print_needs(cluster: Cluster, partitions: int, replicas: int | None) -> None:
    rows = [
        (
            name,
            str(1 if topic.ordered else partitions),
            str(replicas or "default"),
            " ".join(f"{key}={value}" for key, value in topic.configs.items()),
        )
        for name, topic in topics.named(cluster).items()
    ]
    print_table(("TOPIC", "PARTITIONS", "REPLICAS", "SETTINGS"), rows, LONGEST_NAME)
    click.echo()
    print_table(("ROLE", "RESOURCE", "NAME", "ALLOW", "NEEDED ONLY FOR"), rights.acls(cluster), LONGEST_NAME)
