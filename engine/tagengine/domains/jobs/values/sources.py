"""What a document states outright, which wins over what the model finds."""

from __future__ import annotations

from tagengine.core.documents import Document


def stated(document: Document) -> dict[str, tuple[str, str]]:
    """For each key of the values that is stated: its text, and its source, "field" or "page"."""
    return {}
