"""A person's word on which parts of a document belong together, in place of its kind's rules."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.documents import MAX_TEXT_LENGTH, Example, Link, default_id
from tagengine.core.errors import InputError

_QUOTED = 40
_KEY = re.compile(rf"(?s).{{1,{_QUOTED}}} \[link at \d+ in ([0-9a-f]{{16}})\]")
_NO_TARGET = -1


def checked(links: Iterable[Link], length: int) -> tuple[Link, ...]:
    links = tuple(links)
    if not all(0 <= at < length for link in links for at in (link.source, *link.targets)):
        raise InputError('the offsets of "corrected_links" must lie in the text')
    return links


def examples(text: str, links: Iterable[Link]) -> list[Example]:
    """One for each link. Its text only names the place, so it replaces no other correction of the document.

    Its id is the hash of the document's text. An example that was exported comes back as it was.
    """
    if exported := _KEY.fullmatch(text):
        return [Example(text, [], exported[1], frozenset(), links=checked(links, MAX_TEXT_LENGTH))]
    id = default_id("", text)
    return [
        Example(f"{text[at : at + _QUOTED]} [link at {at} in {id}]", [], id, frozenset(), links=(link,))
        for link in checked(links, len(text))
        for at in [link.source]
    ]


def table(examples: Iterable[Example], earlier: Array) -> Array:
    """For a model: rows of a text's hash, a source and a target. The last word on a source counts."""
    latest = {(_number(each.id or ""), link.source): link for each in examples for link in each.links}
    rows = [row for row in earlier.tolist() if (row[0], row[1]) not in latest]
    rows += [[*key, target] for key, link in latest.items() for target in link.targets or [_NO_TARGET]]
    return np.array(rows, np.int64).reshape(-1, 3)


def recalled(table: Array, text: str) -> list[Link]:
    found: dict[int, list[int]] = {}
    for _, source, target in table[table[:, 0] == _number(default_id("", text))].tolist():
        found.setdefault(source, []).extend([] if target == _NO_TARGET else [target])
    return [Link(source, tuple(targets)) for source, targets in found.items()]


def _number(id: str) -> int:
    return int(id, 16) >> 1
