from __future__ import annotations

import logging
from collections.abc import Sequence

import click

from tagstream.cli.options.formats import formats_option
from tagstream.cli.options.service import (
    cluster_options,
    field_options,
    log_level_option,
    option,
    process_options,
    review_rate_option,
)
from tagstream.cli.options.stores import load_models, models_option
from tagstream.kafka import inspection, rights, service, topics
from tagstream.kafka.identity import watching
from tagstream.kafka.learning_client import LearningClient
from tagstream.kafka.worker import Tagger, Worker
from tagstream.learning.review import Sampler
from tagstream.monitoring import health, logs, metrics
from tagstream.monitoring.watchdog import Watchdog
from tagstream.runtime.settings import Cluster, MessageFields, Process
from tagstream.tagging.batch import choose_default_task

log = logging.getLogger(__name__)


@click.command("worker")
@models_option
@option("--task", help="The task of documents that name none; by default, the first model's.")
@option("--group", help="The consumer group, instead of PREFIX + 'workers'.")
@review_rate_option
@formats_option
@log_level_option
@field_options
@process_options
@cluster_options
def command(
    model_names: Sequence[str],
    task: str | None,
    group: str | None,
    review_rate: int,
    formats: Sequence[str],
    log_level: str,
    fields: MessageFields,
    process: Process,
    cluster: Cluster,
) -> None:
    """Tag documents from Kafka until stopped. Start more workers to share the load."""
    topics.require(cluster, rights.WORKER.topics)
    ids = click.get_current_context().with_resource(watching(cluster, rights.WORKER.names(cluster)))
    client = LearningClient(cluster, load_models(model_names), Sampler(review_rate))
    click.get_current_context().call_on_close(client.close)
    group = group or f"{cluster.prefix}workers"
    watchdog = Watchdog(process.stall_timeout, process.shutdown_timeout)
    port = health.serve(process.host, process.port, watchdog).server_port
    logs.configure(log_level)
    inspection.watch(cluster, rights.WORKER.topics)
    client.catch_up()
    models = client.live.models
    default_task = choose_default_task(models, task)
    versions = {name: model.version for name, model in models.items()}
    log.info("Starting", extra={"group": group, "models": versions, "host": process.host, "port": port})
    for model in models.values():
        model.warm()
    metrics.announce(models.values())
    client.start()
    tagger = Tagger(cluster, default_task, fields, formats)
    worker = Worker(tagger, client, watchdog)
    service.run(cluster, group, [cluster.topic("documents")], ids, worker.handle, watchdog, tagger.is_heavy)
