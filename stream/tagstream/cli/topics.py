from __future__ import annotations

import click

from tagstream.cli.display.terminal import print_table
from tagstream.cli.options.service import cluster_options, option
from tagstream.kafka import provisioning, rights, topics
from tagstream.runtime.settings import Cluster, SetupError

LONGEST_NAME = 249  # that Kafka allows a topic


@click.command("topics")
@click.option(
    "--print", "only_print", is_flag=True, help="List topics, settings and ACLs; contact no broker."
)
@option(
    "--partitions",
    type=click.IntRange(min=1),
    default=6,
    help="Partitions of each traffic topic, and so the most workers that can be busy.",
)
@option(
    "--replicas",
    type=click.IntRange(1, 32767),
    help="Replicas of each topic.  [default: three, or as many as the cluster allows]",
)
@cluster_options
def command(cluster: Cluster, only_print: bool, partitions: int, replicas: int | None) -> None:
    """Create the Kafka topics that are missing, and check the others."""
    if only_print:
        _print_needs(cluster, partitions, replicas)
        return
    reports = provisioning.ensure(cluster, partitions, replicas)
    for report in reports:
        click.echo(f"{report.name}: {report.state}")
        for note in report.notes:
            click.echo(f"  {note}")
    if failed := [report for report in reports if report.failed]:
        names = ", ".join(report.name for report in failed)
        raise SetupError(f"Not usable: {names}.\n{failed[0].name}: {' '.join(failed[0].notes)}")


def _print_needs(cluster: Cluster, partitions: int, replicas: int | None) -> None:
    replicas = replicas or topics.REPLICAS
    copies = {"min.insync.replicas": str(topics.in_sync(replicas))}
    rows = [
        (
            name,
            str(1 if topic.ordered else partitions),
            str(replicas),
            " ".join(f"{key}={value}" for key, value in (topic.configs | copies).items()),
        )
        for name, topic in topics.named(cluster).items()
    ]
    print_table(("TOPIC", "PARTITIONS", "REPLICAS", "SETTINGS"), rows, LONGEST_NAME)
    click.echo()
    print_table(("ROLE", "RESOURCE", "NAME", "ALLOW", "NEEDED ONLY FOR"), rights.acls(cluster), LONGEST_NAME)
