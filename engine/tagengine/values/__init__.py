"""Normalised values, to stand beside the text. What cannot be read is left out, never guessed."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import Any

from tagengine.core.results import Result

_MODULES = {
    "citation": "scholarly.values.citations",
    "affiliation": "scholarly.values.affiliations",
    "posting": "jobs.values.postings",
}
_imported = cache(import_module)


def of(result: Result) -> dict[str, Any]:
    """A task's XML root says what kind of document it tags. Other kinds have no values."""
    if result.task.root not in _MODULES:
        return {}
    module = _imported(f"tagengine.domains.{_MODULES[result.task.root]}")
    return dict(module.values(result.document.text, result.spans))
