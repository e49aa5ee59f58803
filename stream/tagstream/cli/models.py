from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

import tagengine
from tagengine import Example, InputError, OutageError, Task
from tagengine.core.task import Name, read_keys
from tagengine.formats import Hints, read_examples
from tagstream.cli.display import history
from tagstream.cli.display.terminal import printable, say
from tagstream.cli.options.learning import (
    GroupWithDefault,
    author_option,
    learning_options,
    opened_learning,
)
from tagstream.cli.options.service import Seconds
from tagstream.cli.options.stores import StoreLocation, models_option, store_options
from tagstream.cli.options.training import out_option
from tagstream.learning.groups import groups
from tagstream.learning.releases import Release, Releases
from tagstream.learning.state import LearningState
from tagstream.learning.status import decision, statuses
from tagstream.learning.trainer import Trainer

POLL_SECONDS = 0.2
_FIXED_BY_BASE = (
    "method",
    "tokenizer",
    "features",
    "options",
    "methods",
    "patterns",
    "lexicons",
    "compounds",
)

task_argument = click.argument("task")
version_argument = click.argument("version", required=False)
name_argument = click.argument("name", required=False)


@click.group("models", cls=GroupWithDefault)
def command() -> None:
    """List, publish, upgrade, export, approve, reject, roll back, pin and retrain models.

    `models` alone is short for `models list`.
    """


@command.command("list")
@click.argument("task", required=False)
@click.option("--json", "as_json", is_flag=True, help="Write a JSON array, with an object for each task.")
@learning_options
def list_(learning: LearningState, task: str | None, as_json: bool) -> None:
    """Show the live model of TASK or of every task, and each decision with its scores and reason."""
    learning.registry.check_task(task)
    found = list(statuses(learning, task).values())
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(found)))
        return
    for number, status in enumerate(found):
        click.echo("\n" if number else "", nl=False)
        history.show(status)


@command.command()
@click.argument("source", metavar="MODEL_FILE|TASK.toml")
@click.option("--task", "name", metavar="NAME", help="Publish it under this name instead of its own.")
@click.option(
    "--guard",
    type=click.Path(exists=True, dir_okay=False),
    help="Replace the task's guard examples, by which new models are judged.",
)
@author_option
@store_options
@models_option
def publish(
    location: StoreLocation,
    model_names: Sequence[str],
    source: str,
    name: str | None,
    guard: str | None,
    author: str,
) -> None:
    """Make a model that was trained offline live, or add or change a task.

    The model becomes the base that corrections are applied to. For a task that exists, only the keys that
    the TOML gives change.
    """
    path = Path(source)
    model = None if source.lower().endswith(".toml") else tagengine.load_model(source)
    keys = {"name": model.task.name} if model else read_keys(path)
    if name is not None:
        keys["name"] = _checked_name(name)
    with opened_learning(location, model_names, create=True) as learning:
        publisher, name = learning.publisher, str(keys["name"])
        task = replace(model.task, name=name) if model else publisher.changed(keys, path)
        if kept := [label for label in task.labels if label not in keys.get("labels", task.labels)]:
            say(f"Its learned model keeps these labels too: {', '.join(kept)}. To drop one, publish a model.")
        examples = _guard_examples(guard, task) if guard else None
        if model:
            publisher.publish_model(type(model)(task, model.decision_list, model.arrays), author, examples)
            _announce(learning, name)
        elif not (published := publisher.publish_task(task, author, examples)):
            say(f"Nothing changes in the task {name}.")
        elif published.release.action == "define":
            _explain_change(learning, *published)
        else:
            _announce(learning, name)


@command.command()
@task_argument
@author_option
@learning_options
def upgrade(learning: LearningState, task: str, author: str) -> None:
    """Make the better bundled model the base of TASK, and retrain it with the corrections."""
    if not (release := learning.publisher.upgrade(task, author)):
        say(f"Nothing changes: the base of {task} is the latest bundled model, or one of your own.")
        return
    say(f"{task}: {release.reason}")
    Trainer(learning).round([task])
    if waiting := learning.registry.state(task).waiting:
        say(f"{waiting.model.name} waits for `tagstream models approve {task}`.")
    _announce(learning, task)


def _explain_change(learning: LearningState, release: Release, changed: Sequence[str]) -> None:
    state = learning.registry.state(release.task)
    say(f"{release.task}: {release.reason} The trainer applies it{' once it is unpinned' * state.pinned}.")
    idle = [key for key in _FIXED_BY_BASE if key in changed]
    if idle and learning.registry.model(state.base).method != "rules":
        say(f"Its base, a learned model, keeps its own {', '.join(idle)}. To change them, publish a model.")


def _checked_name(name: str) -> str:
    try:
        return str(msgspec.convert(name, Name))
    except msgspec.ValidationError as error:
        raise click.BadParameter(str(error), param_hint="--task") from None


def _guard_examples(path: str, task: Task) -> list[Example]:
    examples = list(read_examples([path], task.split, Hints().about(task)))
    if not any(example.spans for example in examples):
        raise InputError(f"{path} has no labelled span, so it could not guard anything.")
    return examples


@command.command()
@task_argument
@version_argument
@out_option
@learning_options
def export(learning: LearningState, task: str, version: str | None, out: Path) -> None:
    """Write the live model of TASK, or one of its kept versions, to a file."""
    model = tagengine.from_bytes(learning.registry.export(task, version))
    model.save(out)
    say(f"Wrote {out}: {model.method} model {model.version}.")


@command.command()
@task_argument
@name_argument
@author_option
@learning_options
def approve(learning: LearningState, task: str, name: str | None, author: str) -> None:
    """Make a waiting model live, or retrain with a held group of corrections and make that live.

    NAME is the group's name or the model's version. It is needed only if several wait.
    """
    if (release := learning.decisions.approve(task, author, name)).group:
        say(f"{release.reason} Retraining.")
        Trainer(learning).round([task])
    _announce(learning, task)


@command.command()
@task_argument
@name_argument
@author_option
@learning_options
def reject(learning: LearningState, task: str, name: str | None, author: str) -> None:
    """Withdraw a held group of corrections, or discard a waiting model with the corrections that it added.

    NAME is the group's name or the model's version. It is needed only if several wait.
    """
    say(learning.decisions.reject(task, author, name).reason)


@command.command()
@task_argument
@version_argument
@author_option
@learning_options
def rollback(learning: LearningState, task: str, version: str | None, author: str) -> None:
    """Go back to the model before the live one, or to VERSION, and pin it.

    The corrections that were learned since are set aside, to be approved or rejected.
    """
    say(learning.decisions.roll_back(task, author, version).reason)
    _announce(learning, task)


@command.command()
@task_argument
@version_argument
@author_option
@learning_options
def pin(learning: LearningState, task: str, version: str | None, author: str) -> None:
    """Keep the live model, or VERSION, live until `unpin`. Corrections are still collected."""
    learning.decisions.pin(task, author, version)
    _announce(learning, task)


@command.command()
@task_argument
@author_option
@learning_options
def unpin(learning: LearningState, task: str, author: str) -> None:
    """Let retraining replace the model again."""
    learning.decisions.unpin(task, author)
    say(f"{task} is unpinned, and learns from its corrections again.")


@command.command()
@task_argument
@click.option(
    "--wait", is_flag=True, help="Print the decision. Exit with 1 only if training fails or time runs out."
)
@click.option("--timeout", type=Seconds(0), default=300, help="How long --wait waits.")
@author_option
@learning_options
def retrain(learning: LearningState, task: str, wait: bool, timeout: float, author: str) -> None:
    """Ask the trainer to retrain TASK now, and not at its next timer."""
    request = learning.decisions.request(task, author)
    say(f"Asked the trainer to retrain {task}.")
    if wait:
        *steps, last = map(decision, _decisions(learning.registry.releases, request, timeout))
        if last.action == "fail":
            raise InputError(last.reason)
        if not last.model:  # something may have gone live on the way, such as an approved group
            last = next((each for each in reversed(steps) if each.model), last)
        # The timer may have set groups aside before the request.
        releases = learning.registry.releases.history
        reasons = {each.group: each.reason for each in releases if (each.task, each.action) == (task, "hold")}
        waiting = groups(learning.corrections.catch_up(), task) if last.model else {}
        held = [f"{name}: {reasons.get(name, group)}" for name, group in waiting.items()]
        subject = " ".join(filter(None, [last.action, last.model or last.group]))
        click.echo(printable(" ".join([f"{subject}: {history.explained(last)}", *held])))


def _decisions(releases: Releases, request: Release, timeout: float) -> list[Release]:
    """The trainer's, up to the one that answers the request. Groups are set aside before that."""
    deadline, asked = time.monotonic() + timeout, releases.history.index(request)
    while (state := releases.catch_up().states[request.task]).requested:
        if state.pinned:
            raise InputError(f"The model of {request.task} was pinned before the trainer decided.")
        if state.stopped:
            raise InputError(f"{request.task} cannot be retrained. {state.stopped}")
        if time.monotonic() >= deadline:
            raise OutageError(
                f"No decision within {timeout:g} s; the request stands. "
                "Is `tagstream serve` or `tagstream trainer` running?"
            )
        time.sleep(POLL_SECONDS)
    later = [each for each in releases.history[asked:] if (each.task, each.by) == (request.task, "trainer")]
    return later[: next(number for number, each in enumerate(later, 1) if each.considered)]


def _announce(learning: LearningState, task: str) -> None:
    state = learning.registry.state(task)
    pinned = f" It is pinned until `tagstream models unpin {task}`." * state.pinned
    say(f"{state.live.model.name} is live for {task}.{pinned}")
