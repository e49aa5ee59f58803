from __future__ import annotations

from collections.abc import Sequence

import click

from tagstream.cli.display.terminal import printable
from tagstream.cli.options.learning import opened_learning
from tagstream.cli.options.stores import StoreLocation, models_option, store_options
from tagstream.kafka import topics
from tagstream.learning.forgetting import forget
from tagstream.learning.trainer import Trainer

PURGE_SECONDS = 30


@click.command("forget")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@store_options
@models_option
def command(location: StoreLocation, model_names: Sequence[str], ids: tuple[str, ...]) -> None:
    """Erase documents from the corrections and the review queue, and from the models that learned them.

    A document's id covers its items. Models are replaced even if the task is pinned or needs approval.
    If interrupted, run it again.
    """
    with opened_learning(location, model_names) as learning:
        outcome = forget(Trainer(learning), ids, lambda line: click.echo(printable(line)), PURGE_SECONDS)
    if outcome.failures:
        raise outcome.failures[0]
    if location.cluster:
        click.echo("\n".join(topics.still_holding(location.cluster)))
