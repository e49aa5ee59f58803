"""What the commands that work on corrections and models have in common."""

from __future__ import annotations

import functools
import getpass
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from tagstream.cli.options.service import Command, option
from tagstream.cli.options.stores import Place, load_models, models_option, store_options
from tagstream.learning.ledger import Ledger


class GroupWithDefault(click.Group):
    """Runs its first command when the arguments name none."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else [next(iter(self.commands)), *args])


@contextmanager
def opened_ledger(place: Place, model_names: Sequence[str], create: bool = False) -> Iterator[Ledger]:
    starting = load_models(model_names)
    with place.open(create=create) as store:
        yield Ledger(store, starting)


def ledger_options(command: Command) -> Command:
    """Adds the options that say where the state is. The command gets it open, as `ledger`."""

    @functools.wraps(command)
    def with_ledger(place: Place, model_names: Sequence[str], **values: Any) -> Any:
        with opened_ledger(place, model_names) as ledger:
            return command(ledger=ledger, **values)

    return store_options(models_option(with_ledger))


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


author_option = option(
    "--author", default=_user, metavar="NAME", help="Who is recorded; the OS user if unset."
)
