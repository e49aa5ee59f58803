"""Feature templates: what to look at and where, with the properties that decision lists speak of.

token@-2..2             five templates: the token at each distance (0 is the one after the point)
shape@-1 & token@0      a conjunction
token within 6          the thesis's frequency class: each token in the window, with its count
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from tagengine.core.errors import InputError
from tagengine.features.attributes import ATTRIBUTES
from tagengine.features.keys import MAX_TEMPLATES

MAX_DISTANCE = 64
MAX_PARTS = 5_000
"""In all templates together. Extraction holds a number for each part and token."""

_PART = re.compile(r"([\w:-]+)(?:@([-+]?\d{1,4})(?:\.\.([-+]?\d{1,4}))?| within (\d{1,4}))?")


@dataclass(frozen=True)
class Template:
    """`parts` are attributes with their distances. With a `window`, each part is a feature of its own."""

    parts: tuple[tuple[str, int], ...]
    window: int = 0

    def __str__(self) -> str:
        if self.window:
            return f"{self.parts[0][0]} within {self.window}"
        return " & ".join(f"{name}@{distance}" for name, distance in self.parts)

    @cached_property
    def properties(self) -> dict[str, str | int]:
        """The properties that all of the template's features share. Those that do not apply are missing."""
        name, _ = self.parts[0]
        kind, _, matcher = name.rpartition(":")
        kind, object = (kind, "token") if kind else (ATTRIBUTES[matcher].kind, ATTRIBUTES[matcher].object)
        shared: dict[str, str | int] = {"template": str(self), "object": object}
        if self.window:
            return shared | {"class": "frequency", "attribute": name, "window": self.window}
        shared["attribute"] = "+".join(name for name, _ in self.parts)
        shared["class"] = "conjunction" if len(self.parts) > 1 else kind
        if kind != "line-start":
            shared["distance"] = max((distance for _, distance in self.parts), key=abs)
        return shared


def parse(lines: Iterable[str]) -> list[Template]:
    templates: dict[Template, None] = {}
    for line in lines:
        templates |= dict.fromkeys(_parse_line(line))
        if len(templates) > MAX_TEMPLATES:
            raise InputError(f"a task can have {MAX_TEMPLATES} feature templates; this one has more")
    if sum(len(template.parts) for template in templates) > MAX_PARTS:
        raise InputError(f"a task's features can look at {MAX_PARTS} places in all; these look at more")
    return list(templates)


def _parse_line(line: str) -> list[Template]:
    parts = [_parse_part(line, part.strip()) for part in line.split("&")]
    (name, distances, window), *others = parts
    if not others:
        if window:
            return [Template(tuple((name, distance) for distance in distances), window)]
        return [Template(((name, distance),)) for distance in distances]
    if any(len(distances) > 1 for _, distances, _ in parts):
        raise InputError(f"feature {line!r}: each part of a conjunction takes a single distance")
    return [Template(tuple((name, distances[0]) for name, distances, _ in parts))]


def _parse_part(line: str, part: str) -> tuple[str, range, int]:
    match = _PART.fullmatch(part)
    if not match:
        raise InputError(f"feature {line!r}: expected NAME, NAME@-1, NAME@-2..2 or NAME within 6")
    name, first, last, window = match[1], int(match[2] or 0), match[3], int(match[4] or 0)
    if name not in ATTRIBUTES and not name.startswith(("lexicon:", "pattern:")):
        nearest = ", ".join(get_close_matches(name, ATTRIBUTES, cutoff=0))
        raise InputError(f"feature {line!r}: no attribute is called {name!r}; the nearest are {nearest}")
    if window and name not in ("token", "character", "word", "word_shape"):
        raise InputError(f"feature {line!r}: only words, tokens and characters are counted within a window")
    distances = (
        range(-(window // 2), window - window // 2) if window else range(first, int(last or first) + 1)
    )
    if not distances or max(-distances[0], distances[-1]) > MAX_DISTANCE:
        raise InputError(f"feature {line!r}: distances run from low to high, within ±{MAX_DISTANCE}")
    return name, distances, window


def thesis_features(window: int = 10) -> list[str]:
    """The five classes of the thesis's section 4.2, reaching half of `window` each way."""
    reach = f"{-(window // 2)}..{window // 2 - 1}"
    return [
        *(f"{name}@{reach}" for name in ("token", "character", "length", "capitalization", "line_length")),
        *(f"{name} within {size}" for name in ("token", "character") for size in range(2, window + 1, 2)),
        "tokens_into_line",
        "characters_into_line",
    ]
