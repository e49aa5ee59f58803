"""The data that a page holds for programs: JSON-LD, and microdata in the same shape."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tagengine.core.errors import InputError
from tagengine.formats.html.elements import BOILERPLATE, Element, Page
from tagengine.formats.jsonl import check_depth

# A string, which is kept; or else a comment or a trailing comma.
_SLOPPY = re.compile(r'(?s)("(?:[^"\\]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)|,(?=\s*+[}\]])')
_ESCAPE = re.compile(r'(\\["\\/bfnrtu])|\\')
_OPENING = re.compile(r"(?:\[\s*+)?\{")


def items(page: Page) -> list[Any]:
    scripts = (each for each in page.elements if "ld+json" in each.attributes.get("type", "").lower())
    found = []
    for item in (*(each for script in scripts for each in _json(script.unseen)), *_microdata(page)):
        with suppress(InputError):
            check_depth(item)
            found.append(item)
    return found


def _json(script: str) -> Iterator[Any]:
    """Sites write it from templates, so it is often not quite JSON. What is past mending is left out."""
    script = script if '"' in script else html.unescape(script)
    script = _ESCAPE.sub(r"\1", _SLOPPY.sub(r"\1", script))
    decoder, position = json.JSONDecoder(strict=False), 0
    with suppress(ValueError, RecursionError):
        while opening := _OPENING.search(script, position):
            item, position = decoder.raw_decode(script, opening.start())
            yield item


def _microdata(page: Page) -> list[dict[str, Any]]:
    found, scopes = [], dict[Element | None, dict[str, Any]]()
    for element in page.elements:
        attributes, scope = element.attributes, scopes.get(element.parent)
        names = attributes.get("itemprop", "").split()
        value: Any = None
        if "itemscope" in attributes:
            value = scopes[element] = {"@type": attributes.get("itemtype")}
            looks = {look for _, look in page.runs[element.start + 1 : element.end : 2]}
            if (scope is None or not names) and looks != {BOILERPLATE}:
                found.append(value)
        elif scope is not None:
            scopes[element] = scope
            if names:
                given = attributes.get("content") or attributes.get("datetime")
                value = given or page.text(element) or element.unseen
        if scope is not None:
            for name in names:
                scope.setdefault(name, []).append(value)
    return found
