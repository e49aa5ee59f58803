from __future__ import annotations

import asyncio
import signal
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from tagengine.core.errors import InputError
from tagengine.formats.messages import Source
from tagstream.cli.display.terminal import moment, printable, say
from tagstream.cli.options.formats import formats_option
from tagstream.cli.options.service import cluster_options, field_options
from tagstream.cli.options.stores import load_models, models_option
from tagstream.cli.options.times import since_option, until_option
from tagstream.kafka import rights, topics
from tagstream.kafka.replay.checkpoint import Checkpoint
from tagstream.kafka.replay.retrying import Fate, Retrier
from tagstream.kafka.replay.run import Replay, Selection
from tagstream.kafka.store import KafkaStore
from tagstream.kafka.trainer import FeedbackAgent
from tagstream.kafka.worker import Tagger
from tagstream.learning.live import LiveModels
from tagstream.learning.state import LearningState
from tagstream.runtime.messages import Reason
from tagstream.runtime.settings import Cluster, MessageFields
from tagstream.runtime.wording import counted
from tagstream.tagging.batch import choose_default_task

PROGRESS_SECONDS = 5


@click.command("replay")
@click.option("--task", metavar="NAME", help="Tag this task's documents again. Needs --since.")
@since_option(help="Only records from then on. With --rejected, the time of rejection counts.")
@until_option(help="Only records up to then.")
@click.option("--changed", is_flag=True, help="Write only results that differ from the newest in `tagged`.")
@click.option("--rejected", is_flag=True, help="Try rejected documents and corrections again.")
@click.option(
    "--reason",
    "reasons",
    type=click.Choice([reason.value for reason in Reason]),
    metavar="REASON",
    multiple=True,
    help="Only those rejected for this reason. May be repeated.",
)
@click.option("--dry-run", is_flag=True, help="Do the work and count the outcomes, but write nothing.")
@click.option("--rate", type=click.IntRange(1, 10**9), help="The most records to try in a second.")
@click.option(
    "--checkpoint",
    type=click.Path(dir_okay=False, path_type=Path),
    default="tagstream-replay.json",
    help="Where an unfinished replay keeps its place.",
)
@click.option(
    "--default-task",
    envvar="TAGSTREAM_TASK",
    show_envvar=True,
    metavar="NAME",
    help="The task of records that name none. Give the --task of the workers and trainer.",
)
@models_option
@formats_option
@field_options
@cluster_options
def command(
    dry_run: bool,
    rate: int | None,
    checkpoint: Path,
    default_task: str | None,
    model_names: Sequence[str],
    formats: Sequence[str],
    fields: MessageFields,
    cluster: Cluster,
    **chosen: Any,
) -> None:
    """Tag past documents again with the live models, or try rejected records again.

    Give it the workers' models, formats, fields and --allow-uri. If it stops, run it again to resume.
    """
    selection = _checked(Selection(**chosen))
    needed = dict(rights.REPLAY.topics)
    needed |= rights.REPLAY_REJECTED.topics if selection.rejected else {}
    needed |= {"tagged": "READ WRITE"} if selection.changed else {}
    topics.require(cluster, needed)
    models = load_models(model_names)
    with closing(KafkaStore(cluster)) as store:
        live = LiveModels(store, models)
        live.refresh()
        choose_default_task(live.models, selection.task)  # refuses an unknown one
        tagger = Tagger(cluster, choose_default_task(live.models, default_task), fields, formats)
        retrier = Retrier(tagger, live, FeedbackAgent(cluster, LearningState(store, models), default_task))
        ended = asyncio.run(
            _run(Replay(selection, retrier, _Report(), None if dry_run else checkpoint, rate))
        )
    say(f"{'Dry run, nothing written. ' * dry_run}{_summary(ended)}")
    if selection.task not in (None, tagger.default_task) and Fate.SKIPPED in ended.counts:
        say(f"Documents that name no task count as {tagger.default_task}; --default-task changes that.")
    for task in sorted(task for task, releases in ended.releases.items() if len(releases) > 1):
        say(f"{task} got a new model meanwhile, so the first documents have an earlier release.")
    if ended.done < ended.total:
        raise InputError("Stopped." if dry_run else "Stopped. Run the same command again to go on.")


def _checked(selection: Selection) -> Selection:
    if selection.rejected and (selection.task or selection.changed):
        raise click.UsageError("--rejected takes neither --task nor --changed.")
    if not selection.rejected and (selection.reasons or not selection.task or selection.since is None):
        raise click.UsageError("Give --task and --since; or else --rejected, with any --reason.")
    if selection.since is not None and selection.until is not None and selection.since > selection.until:
        raise click.UsageError("--since is later than --until.")
    return selection


async def _run(replay: Replay) -> Checkpoint:
    loop, numbers = asyncio.get_running_loop(), (signal.SIGINT, signal.SIGTERM)

    def stop() -> None:
        say("Stopping after the batch in hand.")
        replay.stopping.set()
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)  # a second one ends it at once, which is safe too

    for number in numbers:
        loop.add_signal_handler(number, stop)
    return await replay.run()


def _summary(checkpoint: Checkpoint) -> str:
    counts = ", ".join(f"{checkpoint.counts[fate]:,} {fate}" for fate in Fate if fate in checkpoint.counts)
    return f"Read {checkpoint.done:,} of {counted(checkpoint.total, 'record')}{': ' * bool(counts)}{counts}."


class _Report:
    """Progress is in plain lines, which also suit a job's log."""

    def __init__(self) -> None:
        self._due = time.monotonic() + PROGRESS_SECONDS

    def begins_later(self, topic: str, partition: int | None, time: int | None) -> None:
        place = f"Topic {topic}" if partition is None else f"Partition {partition} of {topic}"
        holds = "holds no records" if time is None else f"begins at {moment(time)}, after --since"
        say(f"{place} {holds}. Any earlier ones have expired; replaying the rest.")

    def resuming(self, checkpoint: Checkpoint) -> None:
        say(f"Resuming. {_summary(checkpoint)}")

    def comparing(self, done: int, total: int) -> None:
        self._now_and_then(f"Read {done:,} of {counted(total, 'earlier result')}.")

    def progress(self, checkpoint: Checkpoint) -> None:
        self._now_and_then(_summary(checkpoint))

    def failed(self, source: Source, fate: Fate, reason: str) -> None:
        click.echo(printable(f"{source} {fate} {reason}"))

    def _now_and_then(self, line: str) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + PROGRESS_SECONDS
            say(line)
