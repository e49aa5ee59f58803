"""Finds what the domains offer, so that no other layer names one.

A domain is a folder under `tagengine/domains`. All of its parts are optional:

    tasks/NAME/     task.toml, METHOD.model, samples.txt
    values          KINDS: how results become typed values
    formats         READERS and WRITERS
    methods         METHODS
    routes          ROUTES, for the HTTP service
    console.js      views, and ways to show values
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from typing import TypeVar

Entry = TypeVar("Entry")

_PACKAGE = "tagengine.domains"


def files(pattern: str) -> list[Path]:
    """Those of every domain that match."""
    roots = import_module(_PACKAGE).__path__
    return [path for root in roots for path in sorted(Path(root).glob(f"*/{pattern}"))]


class Registry(Mapping[str, Entry]):
    """Some entries, followed by each domain's `module.name`. A domain is imported only when it is needed."""

    def __init__(self, module: str, name: str, own: Mapping[str, Entry] | None = None) -> None:
        self._module, self._name, self.own = module, name, own or {}

    @cached_property
    def added(self) -> dict[str, Entry]:
        domains = iter_modules(import_module(_PACKAGE).__path__)
        modules = map(
            import_module, filter(find_spec, (f"{_PACKAGE}.{each.name}.{self._module}" for each in domains))
        )
        return {key: entry for module in modules for key, entry in getattr(module, self._name, {}).items()}

    def __getitem__(self, key: str) -> Entry:
        return self.own[key] if key in self.own else self.added[key]

    def __iter__(self) -> Iterator[str]:
        return iter({**self.own, **self.added})

    def __len__(self) -> int:
        return len(self.own) + len(self.added)
