"""A manuscript's values. Its affiliations and references are items, with values of their own."""

from __future__ import annotations

from tagengine.core.results import Values
from tagengine.domains.scholarly.values.names import Name


class Author(Name):
    email: str | None = None
    orcid: str | None = None
    """As `0000-0002-1825-0097`."""
    affiliations: list[str] = []
    """The ids of items."""


class Manuscript(Values):
    title: str | None = None
    authors: list[Author] = []
    abstract: str | None = None
    """A line for each paragraph."""
    keywords: list[str] = []
    doi: str | None = None
    body: list[str] = []
    """Its paragraphs."""
