"""The affiliations in a string: there may be several, or none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from tagengine.core.documents import Span
from tagengine.values.places import country_code, lookup_form
from tagengine.values.text import mended

ORGANISATIONS = frozenset({"institution", "department", "laboratory"})
_PLACES = frozenset({"city", "region", "country", "postcode"})
# Names that several places share, and what the address must show for each to mean its ISO country.
_SHARED_NAMES = {
    "georgia": re.compile(r"(?i)\b(?:T'?bilisi|Batumi|Kutaisi|Rustavi|Gori|Telavi|Zugdidi|Republic of)\b"),
    "congo": re.compile(r"(?i)Brazzaville|Pointe.Noire"),
    "korea": re.compile(r"(?is)^(?!.*(?:Pyongyang|Democratic))"),
}


def groups(text: str, spans: Sequence[Span]) -> list[list[Span]]:
    """Each affiliation's spans. A marker starts a new one; so does an organisation after an address."""
    found: list[list[Span]] = []
    labels: set[str] = set()
    for span in spans:
        if not found or _starts_another(text, found[-1][-1], labels, span):
            found.append([])
            labels = set()
        found[-1].append(span)
        labels.add(span.label)
    return [group for group in found if any(span.label != "marker" for span in group)]


def _starts_another(text: str, previous: Span, labels: set[str], span: Span) -> bool:
    if span.label == "marker":
        return labels != {"marker"}
    if span.label not in ORGANISATIONS or not labels & ORGANISATIONS:
        return False
    if previous.label == "country":
        return True
    between = text[previous.end : span.start]
    if previous.label in _PLACES:
        return span.label in labels or bool(re.search(r"[;.]|\band\b", between))
    if previous.label != "institution":
        return False
    repeats_a_unit = span.label != "institution" and span.label in labels
    return ";" in between or (repeats_a_unit and "and" in between.split())


def values(text: str, spans: Sequence[Span]) -> dict[str, Any]:
    return {"affiliations": [_affiliation(text, group) for group in groups(text, spans)]}


def _affiliation(text: str, spans: Sequence[Span]) -> dict[str, Any]:
    found: dict[str, Any] = {"start": spans[0].start, "end": spans[-1].end}
    for span in spans:
        value = mended(text[span.start : span.end])
        if span.label in ORGANISATIONS:
            found.setdefault(span.label, []).append(value)
        elif span.label in ("street", "marker") and span.label in found:
            found[span.label] += f", {value}"
        elif span.label == "country" or span.label not in found:
            found[span.label] = value
    code = country_code(found.get("country", ""))
    name = lookup_form(found.get("country", ""))
    inverted = ", Democratic" * text.startswith(", Democratic", found["end"])  # ISO's own word order
    is_sure = (
        name not in _SHARED_NAMES
        or _SHARED_NAMES[name].search(text[found["start"] : found["end"]] + inverted)
        or (name == "georgia" and len(found.get("postcode", "")) == 4)
    )
    return found | ({"country_code": code} if code and is_sure else {})
