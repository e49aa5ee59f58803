from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

import tagengine
from tagengine import Example, InputError, Task, tasks
from tagengine.formats import Hints, read_examples
from tagengine.task import Name
from tagstream.cli.display import history
from tagstream.cli.display.terminal import printable, say
from tagstream.cli.options.ledger import (
    GroupWithDefault,
    author_option,
    ledger_options,
    opened_ledger,
)
from tagstream.cli.options.service import Seconds
from tagstream.cli.options.stores import Place, models_option, store_options
from tagstream.cli.options.training import out_option
from tagstream.learning.ledger import Ledger
from tagstream.learning.releases import Release, Releases
from tagstream.learning.standing import decision, standings

POLL_SECONDS = 0.2

task_argument = click.argument("task")
version_argument = click.argument("version", required=False)


@click.group("models", cls=GroupWithDefault)
def command() -> None:
    """List, publish, export, approve, roll back, pin and retrain models. `models` alone lists."""


@command.command("list")
@click.argument("task", required=False)
@click.option("--json", "as_json", is_flag=True, help="Write a JSON array, with an object for each task.")
@ledger_options
def list_(ledger: Ledger, task: str | None, as_json: bool) -> None:
    """Show the live model of TASK or of every task, and each decision with its scores and reason."""
    ledger.registry.check_task(task)
    found = [each for each in standings(ledger).values() if task in (None, each.task)]
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(found)))
        return
    for number, standing in enumerate(found):
        click.echo("\n" if number else "", nl=False)
        history.show(standing)


@command.command()
@click.argument("source", metavar="MODEL_FILE|TASK.toml")
@click.option("--task", "name", metavar="NAME", help="Publish it under this name instead of its own.")
@click.option(
    "--guard", type=click.Path(exists=True, dir_okay=False), help="Examples for the gate to judge by."
)
@author_option
@store_options
@models_option
def publish(
    place: Place, model_names: Sequence[str], source: str, name: str | None, guard: str | None, author: str
) -> None:
    """Make a model that was trained offline live, or add or change a task.

    The model becomes the base that corrections are applied to.
    """
    model = None if source.lower().endswith(".toml") else tagengine.load_model(source)
    task = model.task if model else tasks.find(source)
    if name is not None:
        task = _renamed(task, name)
    examples = _guard_examples(guard, task) if guard else None
    with opened_ledger(place, model_names, create=True) as ledger:
        if model:
            renamed = type(model)(task, model.decision_list, model.arrays)
            release = ledger.registry.publish_model(renamed, author, examples)
        else:
            release = ledger.registry.publish_task(task, author, examples)
        if release.action == "define":
            pinned = ledger.registry.state(task.name).pinned
            say(f"Changed the task {task.name}. The trainer applies it{' once it is unpinned' * pinned}.")
        else:
            _announce(ledger, task.name)


def _renamed(task: Task, name: str) -> Task:
    try:
        return replace(task, name=msgspec.convert(name, Name))
    except msgspec.ValidationError as error:
        raise click.BadParameter(str(error), param_hint="--task") from None


def _guard_examples(path: str, task: Task) -> list[Example]:
    examples = list(read_examples([path], task.split, Hints(root=task.root)))
    if not any(example.spans for example in examples):
        raise InputError(f"{path} has no labelled span, so it could not guard anything.")
    return examples


@command.command()
@task_argument
@version_argument
@out_option
@ledger_options
def export(ledger: Ledger, task: str, version: str | None, out: Path) -> None:
    """Write the live model of TASK, or one of its kept versions, to a file."""
    model = tagengine.from_bytes(ledger.registry.export(task, version))
    model.save(out)
    say(f"Wrote {out}: {model.method} model {model.version}.")


@command.command()
@task_argument
@version_argument
@author_option
@ledger_options
def approve(ledger: Ledger, task: str, version: str | None, author: str) -> None:
    """Make the model that waits for approval live; with VERSION, only if it is that one."""
    ledger.registry.approve(task, author, version)
    _announce(ledger, task)


@command.command()
@task_argument
@version_argument
@author_option
@ledger_options
def rollback(ledger: Ledger, task: str, version: str | None, author: str) -> None:
    """Go back to the model before the live one, or to VERSION, and pin it."""
    ledger.registry.roll_back(task, author, version)
    _announce(ledger, task)


@command.command()
@task_argument
@version_argument
@author_option
@ledger_options
def pin(ledger: Ledger, task: str, version: str | None, author: str) -> None:
    """Keep the live model, or VERSION, live until `unpin`. Corrections are still collected."""
    ledger.registry.pin(task, author, version)
    _announce(ledger, task)


@command.command()
@task_argument
@author_option
@ledger_options
def unpin(ledger: Ledger, task: str, author: str) -> None:
    """Let retraining replace the model again. Withdraw bad corrections first."""
    ledger.registry.unpin(task, author)
    say(f"{task} is unpinned, and learns from its corrections again.")


@command.command()
@task_argument
@click.option("--wait", is_flag=True, help="Wait for the decision, and print it.")
@click.option("--timeout", type=Seconds(0), default=300, help="For --wait.")
@author_option
@ledger_options
def retrain(ledger: Ledger, task: str, wait: bool, timeout: float, author: str) -> None:
    """Ask the trainer to retrain TASK now, and not at its next timer."""
    request = ledger.registry.request(task, author)
    say(f"Asked the trainer to retrain {task}.")
    if wait:
        for release in _decisions(ledger.registry.releases, request, timeout):
            model = f" {release.lineage.model.name}" if release.lineage else ""
            click.echo(printable(f"{release.action}{model}: {history.explained(decision(release))}"))


def _decisions(releases: Releases, request: Release, timeout: float) -> list[Release]:
    """A withdrawal and new corrections are decided apart, so one request may have several answers."""
    deadline, asked = time.monotonic() + timeout, releases.history.index(request)
    while (state := releases.catch_up().states[request.task]).requested:
        if state.pinned:
            raise InputError(f"The model of {request.task} was pinned before the trainer decided.")
        if time.monotonic() >= deadline:
            raise InputError(
                f"No decision within {timeout:g} s; the request stands. "
                "Is `tagstream serve` or `tagstream trainer` running?"
            )
        time.sleep(POLL_SECONDS)
    later = releases.history[asked:]
    return [
        each for each in later if each.task == request.task and each.action in ("promote", "hold", "refuse")
    ]


def _announce(ledger: Ledger, task: str) -> None:
    state = ledger.registry.state(task)
    pinned = f" It is pinned until `tagstream models unpin {task}`." * state.pinned
    say(f"{state.live.model.name} is live for {task}.{pinned}")
