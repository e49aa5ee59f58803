from __future__ import annotations

import logging
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import partial

import click

from tagstream.cli.options.service import (
    cluster_options,
    log_level_option,
    option,
    process_options,
    retrain_every_option,
)
from tagstream.cli.options.stores import load_models, models_option
from tagstream.kafka import inspection, rights, service
from tagstream.kafka.backlog import await_commits
from tagstream.kafka.identity import watching
from tagstream.kafka.rights import TRAINER
from tagstream.kafka.store import KafkaStore
from tagstream.kafka.trainer import FeedbackAgent, feedback_topics
from tagstream.learning.process import TrainingProcess
from tagstream.learning.state import LearningState
from tagstream.learning.trainer import Trainer
from tagstream.monitoring import health, logs
from tagstream.monitoring.watchdog import Watchdog
from tagstream.runtime.settings import Cluster, Process

log = logging.getLogger(__name__)


@click.command("trainer")
@models_option
@option("--task", help="The task of corrections that name none; by default, they are rejected.")
@retrain_every_option
@option("--group", help="The consumer group, instead of PREFIX + 'trainers'.")
@log_level_option
@process_options
@cluster_options
def command(
    model_names: Sequence[str],
    task: str | None,
    retrain_every: float,
    group: str | None,
    log_level: str,
    process: Process,
    cluster: Cluster,
) -> None:
    """Check corrections from Kafka, retrain on them, and release the models that pass the gate."""
    topics = feedback_topics(cluster)
    group = group or f"{cluster.prefix}trainers"
    context = click.get_current_context()
    ids = context.with_resource(watching(cluster, [*topics, *TRAINER.names(cluster)]))
    store = context.with_resource(closing(KafkaStore(cluster)))
    learning = LearningState(store, load_models(model_names))
    learning.registry.check_task(task)
    tasks = list(learning.registry.tasks())
    watchdog = Watchdog(process.stall_timeout, process.shutdown_timeout)
    port = health.serve(process.host, process.port, watchdog).server_port
    logs.configure(log_level)
    log.info("Starting", extra={"group": group, "tasks": tasks, "host": process.host, "port": port})
    inspection.watch(cluster, rights.TRAINER.topics)
    # Long logs are read now, or the first batch would look like a stall.
    learning.corrections.catch_up()
    learning.queue.catch_up()
    stopping = threading.Event()
    with closing(TrainingProcess()) as training:
        # A round may be cut off at any point: only its last write, the release, makes it count.
        trainer = Trainer(learning, training, partial(await_commits, cluster, group, topics, stopping))
        timer = threading.Thread(target=trainer.run, args=(retrain_every, stopping), daemon=True)
        timer.start()
        service.run(cluster, group, topics, ids, FeedbackAgent(cluster, learning, task, ids).handle, watchdog)
        stopping.set()
    timer.join()
