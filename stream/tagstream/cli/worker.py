from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any

import click

import tagengine
from tagengine.errors import InputError
from tagengine.tasks import BUNDLED
from tagstream import health, logs, metrics
from tagstream.cli.service_options import cluster_options, intake_options, option, process_options
from tagstream.kafka import service, topics
from tagstream.kafka.worker import RIGHTS, Worker
from tagstream.settings import Cluster, Intake, Process
from tagstream.watchdog import Watchdog

log = logging.getLogger(__name__)


@click.command("worker")
@option(
    "--model",
    "model_names",
    multiple=True,
    default=BUNDLED,
    help="A model file, a bundled task, or TASK:METHOD. Repeat it to serve several tasks.",
)
@option("--task", help="The task of documents that name none; by default, the first model's.")
@option("--group", help="The consumer group, instead of PREFIX + 'workers'.")
@option("--log-level", type=click.Choice(["info", "warning", "error"], case_sensitive=False), default="info")
@intake_options
@process_options
@cluster_options
def command(
    model_names: Sequence[str],
    task: str | None,
    group: str | None,
    log_level: str,
    intake: Intake,
    process: Process,
    cluster: Cluster,
) -> None:
    """Tag documents from Kafka until stopped. Start more workers to share the load."""
    topics.require(cluster, RIGHTS)
    models = _load(model_names)
    default_task = task or next(iter(models))
    if default_task not in models:
        raise InputError(f"No model serves the task '{task}'. The tasks served are: {', '.join(models)}.")
    group = group or f"{cluster.prefix}workers"
    watchdog = Watchdog(process.stall_timeout, process.shutdown_timeout)
    port = health.serve(process.host, process.port, watchdog).server_port
    logs.configure(log_level)
    versions = {name: model.version for name, model in models.items()}
    log.info("Starting", extra={"group": group, "models": versions, "host": process.host, "port": port})
    for model in models.values():
        model.warm()
    metrics.announce(models.values())
    worker = Worker(cluster, models, default_task, intake)
    service.run(cluster, group, [cluster.topic("documents")], worker.handle, watchdog)


def _load(names: Sequence[str]) -> dict[str, tagengine.Model[Any]]:
    models: dict[str, tagengine.Model[Any]] = {}
    for name in names:
        model = tagengine.load(name)
        if models.setdefault(model.task.name, model) is not model:
            raise InputError(f"{name} is a second model for the task '{model.task.name}'. Choose one.")
    return models
