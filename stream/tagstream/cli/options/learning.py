"""What the commands that work on corrections and models have in common."""

from __future__ import annotations

import functools
import getpass
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from tagstream.cli.options.service import Command, option
from tagstream.cli.options.stores import StoreLocation, load_models, models_option, store_options
from tagstream.learning.state import LearningState


class GroupWithDefault(click.Group):
    """Runs its first command when the arguments name none."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else [next(iter(self.commands)), *args])


@contextmanager
def opened_learning(
    location: StoreLocation, model_names: Sequence[str], create: bool = False
) -> Iterator[LearningState]:
    starting = load_models(model_names)
    with location.open(create=create) as store:
        yield LearningState(store, starting)


def learning_options(command: Command) -> Command:
    """Adds the options that say where the state is. The command gets it open, as `learning`."""

    @functools.wraps(command)
    def with_learning(location: StoreLocation, model_names: Sequence[str], **values: Any) -> Any:
        with opened_learning(location, model_names) as learning:
            return command(learning=learning, **values)

    return store_options(models_option(with_learning))


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


author_option = option(
    "--author", default=_user, metavar="NAME", help="The author to record; the OS user if unset."
)
