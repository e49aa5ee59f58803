"""Writes the manual's command and route references from the code. `make docs` runs it."""

from __future__ import annotations

import inspect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import click
import msgspec
from benchmarks import pages

from tagstream.cli import main
from tagstream.web import domains
from tagstream.web.endpoint import Endpoint
from tagstream.web.routes import ENDPOINTS

SHARED = {"--input-format": "Input options", "--text-field": "Field options", "--prefix": "Kafka options"}
"""A section for each of these options, and for all others that exactly the same commands take."""


class Option(NamedTuple):
    flag: str
    value: str
    meaning: str


def prose(text: str | None) -> str:
    """Help text as one line of Markdown. What follows click's \\b is an example for the terminal."""
    line = " ".join((text or "").split("\b")[0].split())
    return re.sub(r"`[^`]*`|(--[a-z][a-z-]*)", lambda match: f"`{match[1]}`" if match[1] else match[0], line)


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return pages.table(header, ([cell.replace("|", "\\|") for cell in row] for row in rows))


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def described(option: click.Option) -> Option:
    meaning, _, stated = (option.help or "").partition("  [default: ")
    default = option.to_info_dict()["default"]
    value = "" if option.is_flag else option.metavar or option.type.name.upper().replace("INTEGER RANGE", "N")
    if isinstance(option.type, click.Choice) and not option.metavar:
        value = "|".join(option.type.choices)
        if len(option.type.choices) > 3:  # too wide for the first column
            value, meaning = "NAME", f"{meaning} One of {listed(option.type.choices)}."
    if option.required:
        meaning += " Required."
    elif stated:
        meaning += f" Default: {stated.removesuffix(']')}."
    elif not (default is None or option.is_flag or callable(default)):
        values = default if option.multiple else [default]
        meaning += f" Default: {listed(str(each).removesuffix('.0') for each in values)}."
    return Option("/".join(option.opts + option.secondary_opts), value, prose(meaning))


def subcommands(group: click.Group) -> dict[str, click.Command]:
    context = click.Context(group)
    return {
        name: found for name in group.list_commands(context) if (found := group.get_command(context, name))
    }


def usage(name: str, command: click.Command) -> str:
    return f"`{' '.join([name, *command.collect_usage_pieces(click.Context(command))[1:]])}`"


def options(command: click.Command) -> dict[Option, str]:
    """Each option, with a note if only some of the subcommands take it."""
    parts = subcommands(command) if isinstance(command, click.Group) else {"": command}
    takers = defaultdict[Option, list[str]](list)
    for name, part in parts.items():
        for parameter in part.params:
            if isinstance(parameter, click.Option):
                takers[described(parameter)].append(name)

    def note(names: list[str]) -> str:
        if not (others := [name for name in parts if name not in names]):
            return ""
        return f" (not {listed(others)})" if len(others) < len(names) else f" ({listed(names)})"

    return {option: note(names) for option, names in takers.items()}


def option_table(notes: dict[Option, str]) -> str:
    """Options with one meaning share a row."""
    flags = defaultdict[str, list[str]](list)
    for each, note in notes.items():
        flags[each.meaning].append(f"`{f'{each.flag} {each.value}'.strip()}`{note}")
    return table(("Option", "Meaning"), ((", ".join(names), meaning) for meaning, names in flags.items()))


def link(text: str, heading: str) -> str:
    return f"[{text}](#{heading.lower().replace(' ', '-')})"


def command_sections() -> Iterator[str]:
    """An option is described once: in a shared section, or else under the first command that takes it."""
    commands = subcommands(main)
    taken = {name: options(command) for name, command in commands.items()}
    takers = {each: [name for name in taken if each in taken[name]] for own in taken.values() for each in own}
    titles = {tuple(names): SHARED[each.flag] for each, names in takers.items() if each.flag in SHARED}
    homes = {each: titles.get(tuple(names), names[0]) for each, names in takers.items()}

    for name, command in commands.items():
        yield f"### {name}"
        if isinstance(command, click.Group):
            yield prose(command.help)
            rows = ((usage(*each), prose(each[1].help)) for each in subcommands(command).items())
            yield table(("Subcommand", "What it does"), rows)
        else:
            yield f"{usage(f'tagstream {name}', command)}: {prose(command.help)}"
        if own := {each: note for each, note in taken[name].items() if homes[each] == name}:
            yield option_table(own)
        others = dict.fromkeys(
            link(f"`{each.flag}`" if homes[each] in commands else homes[each], homes[each]) + note
            for each, note in taken[name].items()
            if each not in own
        )
        if others:
            yield f"{'Also takes' if own else 'Takes'} {', '.join(others)}."
    for title in SHARED.values():
        yield f"### {title}"
        yield option_table({each: "" for each, home in homes.items() if home == title})


def route_row(endpoint: Endpoint) -> tuple[str, ...]:
    query = f"?{'&'.join(endpoint.query)}" if endpoint.query else ""
    meaning = "Admin only. " * (endpoint.role == "admin") + prose(inspect.getdoc(endpoint.answer))
    if getattr(endpoint.takes, "__module__", "").startswith("tagstream.web"):  # messages have their own page
        fields = msgspec.structs.fields(endpoint.takes)
        meaning += f" Body: {listed(each.encode_name + '?' * (not each.required) for each in fields)}."
    return f"`{endpoint.method} {endpoint.path}{query}`", meaning


def route_table() -> str:
    """The routes that a domain adds are on that domain's page."""
    own = (each for each in ENDPOINTS if each not in domains.ENDPOINTS)
    return table(("Route", "What it does"), map(route_row, own))


def sections() -> Iterator[tuple[str, str, str]]:
    """The page, the name of its markers, and what should stand between them."""
    yield "cli.md", "commands", "\n\n".join(command_sections())
    yield "http.md", "routes", route_table()


if __name__ == "__main__":
    for section in sections():
        pages.write_section(*section)
