from __future__ import annotations

from typing import IO, Any

import click
import orjson
from msgspec.structs import replace

from tagengine import InputError
from tagengine.formats import Hints, Split, source
from tagstream.cli.correction_files import read_feedback
from tagstream.cli.display.terminal import moment, print_table, say
from tagstream.cli.options.files import files_argument, input_options, split_option
from tagstream.cli.options.learning import GroupWithDefault, author_option, learning_options
from tagstream.cli.options.service import Command, trainer_group_option
from tagstream.cli.options.times import since_option, until_option
from tagstream.learning.corrections import Correction, Withdrawal, exported
from tagstream.learning.feedback import read_corrections
from tagstream.learning.state import LearningState
from tagstream.learning.store import now
from tagstream.runtime.wording import counted

SHOWN_CHARACTERS = 60


@click.group("feedback", cls=GroupWithDefault)
def command() -> None:
    """Send, list, withdraw and export corrections. `feedback FILE` is short for `feedback send FILE`."""


@command.command()
@files_argument
@click.option("--task", metavar="NAME", help="The task of records that name none.")
@click.option(
    "--unchanged",
    is_flag=True,
    help="In a file tagged in place, also learn from unflagged items that were not edited.",
)
@author_option
@split_option
@input_options
@trainer_group_option
@learning_options
def send(
    learning: LearningState,
    files: tuple[str, ...],
    task: str | None,
    author: str,
    split: Split | None,
    hints: Hints,
    unchanged: bool,
    trainer_group: str | None,
) -> None:
    """Send the corrections in FILES, or on standard input, in any format that `train` reads.

    Bad records are reported and the others are sent; the exit status is then 1.
    """
    learning.registry.check_task(task)
    tasks, began = learning.registry.tasks(), now()
    corrections: dict[tuple[object, ...], Correction] = {}
    problems: list[InputError] = []

    def take(message: bytes) -> None:
        if not (task or orjson.loads(message).get("task")):
            raise InputError(f"the record names no task; give --task ({', '.join(tasks)})")
        for correction in read_corrections(message, tasks, began, author, task):
            corrections.pop(key := (correction.task, correction.ids, correction.time), None)
            corrections[key] = correction  # last in order, so that the later line wins

    if task and task in tasks:
        split, hints = split or tasks[task].split, hints.about(tasks[task])
    for path in source.files(files):
        read_feedback(path, split, hints, take, problems.append, task, unchanged)
    for problem in problems:
        say(str(problem))
    too_large = learning.submit(list(corrections.values()))
    for why in too_large.values():
        say(f"{why.id}: {why}")
    say(f"Sent {counted(len(corrections) - len(too_large), 'correction')}.")
    _say_if_unread(learning, trainer_group)
    known = learning.corrections.catch_up()
    if void := sum(any(known.withdrawals_of(correction)) for correction in corrections.values()):
        say(f'Covered by an earlier withdrawal: {void:,}. To count again, they need a later "timestamp".')
    if problems or too_large:
        raise InputError(f"Not sent: {counted(len(problems) + len(too_large), 'bad record')}.")


def _say_if_unread(learning: LearningState, group: str | None) -> None:
    # Here, to keep Kafka's clients out of the start-up of `--help`.
    from tagstream.kafka.groups import is_known_empty
    from tagstream.kafka.store import KafkaStore

    if isinstance(learning.store, KafkaStore):
        cluster = learning.store.cluster
        if is_known_empty(cluster, group := group or f"{cluster.prefix}trainers"):
            say(
                f"No trainer is reading (group {group} is empty). Corrections wait in topic "
                f"{cluster.topic('feedback')}, and are lost if its retention ends first. "
                "Start `tagstream trainer`."
            )


def _selection_options(command: Command) -> Command:
    for add in (
        until_option(help="Only those made then or earlier."),
        since_option(help="Only those made then or later."),
        click.option("--author", metavar="NAME", help="Only those by this author."),
        click.option(
            "--id", "ids", multiple=True, metavar="ID", help="Only of this document. May be repeated."
        ),
        click.option("--task", metavar="NAME", help="Only corrections of this task."),
    ):
        command = add(command)
    return learning_options(command)


def _selection(
    learning: LearningState,
    task: str | None,
    ids: tuple[str, ...],
    author: str | None,
    since: int | None,
    until: int | None,
) -> list[Withdrawal]:
    """Never reaches past the present, or a withdrawal would cover corrections that are yet to be made."""
    learning.registry.check_task(task)
    if since is not None and until is not None and since > until:
        raise click.UsageError("--since is later than --until.")
    whole = [
        Withdrawal(task=task, id=id, author=author, since=since or 0, until=learning.present(id))
        for id in ids or [None]
    ]
    return whole if until is None else [replace(each, until=min(each.until, until)) for each in whole]


def _selected(learning: LearningState, **filters: Any) -> list[Correction]:
    selection = _selection(learning, **filters)
    found = [each for each in learning.corrections.live() if any(part.covers(each) for part in selection)]
    return sorted(found, key=lambda correction: correction.time)


@command.command("list")
@trainer_group_option
@_selection_options
def list_(learning: LearningState, trainer_group: str | None, **filters: Any) -> None:
    """List the corrections that count, oldest first, and those that are held for a person."""
    found = _selected(learning, **filters)
    rows = [
        (moment(each.time), each.task, each.id, each.author, str(len(each.spans)), _opening(each.text))
        for each in found
    ]
    header = ("when", "task", "id", "author", "spans", "text")
    if any(held := [_group(learning, each) for each in found]):
        print_table((*header, "held in"), [(*row, name) for row, name in zip(rows, held, strict=True)])
    elif rows:
        print_table(header, rows)
    say(f"{counted(len(found), 'correction')}.")
    _say_if_unread(learning, trainer_group)


def _group(learning: LearningState, correction: Correction) -> str:
    return learning.corrections.kept[correction.revision].history.group("held") or ""


def _opening(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else text[: SHOWN_CHARACTERS - 3] + "..."


@command.command()
@click.option("--all", "everything", is_flag=True, help="Confirm withdrawing with no filter, or only --task.")
@_selection_options
def withdraw(learning: LearningState, everything: bool, **filters: Any) -> None:
    """Withdraw the corrections that match every option given. `list` shows them first.

    The next retraining removes their effect.
    """
    if not everything and all(filters[name] in (None, ()) for name in ("ids", "author", "since", "until")):
        raise click.UsageError("Say which: --id, --author, --since or --until, or else --all.")
    withdrawn = sum(len(learning.withdraw(part)) for part in _selection(learning, **filters))
    say(f"Withdrew {counted(withdrawn, 'correction')}.")


@command.command()
@click.option(
    "--out", type=click.File("wb", atomic=True), default="-", help="The file to write; - is standard output."
)
@_selection_options
def export(learning: LearningState, out: IO[bytes], **filters: Any) -> None:
    """Write the corrections that count as JSON Lines, which `train` and `feedback send` read."""
    found = _selected(learning, **filters)
    out.write(exported(found))
    say(f"Exported {counted(len(found), 'correction')}.")
    if held := sum(bool(_group(learning, each)) for each in found):
        say(f"Held for a person: {held:,} of them. Approve or reject those before you train on the file.")
