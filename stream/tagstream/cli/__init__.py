"""The `tagstream` program. Each command is the `command` of the module that bears its name."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

import click

from tagstream.runtime.processes import long_lived

SYSTEMS = ("linux", "darwin")
COMMANDS = (
    "demo",
    "tag",
    "schema",
    "train",
    "evaluate",
    "select",
    "explain",
    "network",
    "experiment",
    "serve",
    "topics",
    "worker",
    "trainer",
    "send",
    "tail",
    "replay",
    "feedback",
    "models",
    "forget",
)


class LazyGroup(click.Group):
    """Imports only the command that runs, so that `tag` never waits for a Kafka client to load."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if sys.platform not in SYSTEMS:  # before any command is imported, which `--help` does too
            raise click.ClickException(
                f"tagstream runs on Linux and macOS, and this system is {sys.platform}. "
                "Use its Docker image, or on Windows, WSL 2."
            )
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        with long_lived():
            return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        with long_lived():
            from tagengine import Error  # here, since it brings NumPy and numba with it

        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `tagstream tag ... | head` should
        except Error as error:
            raise click.ClickException(str(error)) from error
        except UnicodeEncodeError as error:
            advice = "Give arguments and variables in UTF-8, in a UTF-8 terminal."
            raise click.ClickException(
                f"Some text cannot be written as {error.encoding}. {advice}"
            ) from error
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise click.ClickException(message) from error


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="tagstream")
def main() -> None:
    """Find the fields in documents, and emit them as XML."""
