"""The command and route references follow the code."""

import click
from benchmarks.pages import DOCS
from docs import reference

from tagstream.cli import main


def test_the_pages_are_up_to_date():
    for page, name, text in reference.sections():
        section = f"<!-- {name} -->\n{text}\n<!-- /{name} -->"
        assert section in (DOCS / page).read_text(), f"{page} is stale. Run `make docs`."


def test_every_option_has_help_and_is_in_the_manual():
    manual = (DOCS / "cli.md").read_text()
    commands = list(reference.subcommands(main).values())
    for command in commands:
        if isinstance(command, click.Group):
            commands += reference.subcommands(command).values()
        for option in command.params:
            if isinstance(option, click.Option):
                assert option.help, option.opts
                assert f"`{option.opts[0]}" in manual
