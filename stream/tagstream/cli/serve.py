from __future__ import annotations

import logging
import queue
import signal
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from tagengine.core.errors import InputError
from tagstream.cli.options.service import (
    FILE,
    field_options,
    log_level_option,
    option,
    retrain_every_option,
    review_rate_option,
    shutdown_timeout_option,
    trainer_group_option,
)
from tagstream.cli.options.stores import StoreLocation, load_models, models_option, store_options
from tagstream.kafka import rights, topics
from tagstream.kafka.identity import watching
from tagstream.kafka.observer import observing
from tagstream.monitoring import logs
from tagstream.monitoring.watchdog import abort
from tagstream.web.access import read_tokens
from tagstream.web.server import Settings, serving

log = logging.getLogger(__name__)


@click.command("serve")
@option("--host", default=Settings.host, help="Where to listen. Any address but loopback needs tokens.")
@option(
    "--port", type=click.IntRange(0, 65535), default=Settings.port, help="The port; 0 takes any free one."
)
@retrain_every_option
@models_option
@option("--task", help="The task of messages that name none; by default, the first model's.")
@review_rate_option
@field_options
@option(
    "--tokens",
    metavar="NAME:ROLE:SECRET[,...]",
    help="Who may call. ROLE is reviewer or admin. Prefer the variable: others can see arguments.",
)
@option("--tokens-file", type=FILE, help="A file of more tokens, one a line.")
@shutdown_timeout_option
@option("--group", help="The workers' consumer group, whose lag is charted, instead of PREFIX + 'workers'.")
@trainer_group_option
@log_level_option
@store_options
def command(
    model_names: Sequence[str],
    tokens: str | None,
    tokens_file: Path | None,
    group: str | None,
    trainer_group: str | None,
    log_level: str,
    location: StoreLocation,
    **values: Any,
) -> None:
    """Tag, take corrections and retrain over HTTP, on one SQLite file or on Kafka."""
    listed = tokens_file.read_text("utf-8-sig", errors="replace") if tokens_file else ""
    settings = Settings(tokens=read_tokens(f"{listed}\n{tokens or ''}"), **values)
    if (tokens or tokens_file) and not settings.tokens:
        raise InputError("The list of tokens is empty. Each is NAME:ROLE:SECRET.")
    if location.cluster:
        topics.require(location.cluster, rights.CONSOLE.topics)
    models = load_models(model_names)
    logs.configure(log_level)
    cluster = location.cluster
    with (
        watching(cluster, rights.CONSOLE.names(cluster)) if cluster else nullcontext(),
        location.open(create=True) as store,
        observing(cluster, group, trainer_group) if cluster else nullcontext() as traffic,
        serving(store, models, settings, traffic) as address,
    ):
        signals = queue.SimpleQueue[int]()  # unlike an Event, safe to touch from a signal handler
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: signals.put(number))
        log.info("Listening", extra={"address": address, "tokens": len(settings.tokens)})
        click.echo(address)
        log.info("Stopping", extra={"signal": signal.Signals(signals.get()).name})
        cause = f"Shutdown took over {settings.shutdown_timeout:g} s. Nothing acknowledged is lost."
        deadline = threading.Timer(settings.shutdown_timeout, abort, [cause])
        deadline.daemon = True
        deadline.start()
    log.info("Stopped")
