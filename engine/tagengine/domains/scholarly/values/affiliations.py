"""The affiliations in a string: there may be several, or none."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

from msgspec.structs import replace

from tagengine.core.documents import Range, Span
from tagengine.core.results import Result, Values
from tagengine.domains.scholarly.values.markers import MARKER
from tagengine.values import extended, interpreted
from tagengine.values.places import SHARED_NAMES, country_code, country_in_address, lookup_form
from tagengine.values.text import mended

ORGANISATIONS = frozenset({"institution", "department", "laboratory"})
_PLACES = frozenset({"city", "region", "country", "postcode"})
_NEXT_PHRASE = re.compile(r",[^,.;]{1,50}")
_TERRITORIES = ("HK", "MO")  # written as a city, a region or a country
LABELS = frozenset({*ORGANISATIONS, *_PLACES, "marker", "street", "pobox"})


class Affiliation(Values):
    start: int
    end: int
    marker: str | None = None
    department: list[str] = []
    laboratory: list[str] = []
    institution: list[str] = []
    street: str | None = None
    pobox: str | None = None
    postcode: str | None = None
    city: str | None = None
    region: str | None = None
    country: str | None = None
    country_code: str | None = None


class Affiliations(Values):
    affiliations: list[Affiliation]

    def shifted(self, by: int) -> Self:
        moved = [replace(each, start=each.start + by, end=each.end + by) for each in self.affiliations]
        return replace(self, affiliations=moved)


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


def read(result: Result) -> Affiliations:
    text = result.document.text
    return Affiliations(affiliations=[_affiliation(text, group) for group in groups(text, result.spans)])


def stretches(result: Result) -> Iterator[tuple[int, int, Affiliation]]:
    """Each affiliation in a string. Together they cover all of it, unless it holds none."""
    found = interpreted(result, Affiliations).affiliations
    cuts = [0, *(each.start for each in found[1:]), len(result.document.text)]
    return zip(cuts, cuts[1:], found, strict=False)


def divide(result: Result) -> list[Range]:
    """Without markers to go by, only its spans show that a string holds several affiliations."""
    text = result.document.text
    starts = [group[0].start for group in groups(text, result.spans)]
    return [_trimmed(text, *bounds) for bounds in pairwise([0, *starts[1:], len(text)]) if starts]


def _trimmed(text: str, start: int, end: int) -> Range:
    """Without what joins it to the next."""
    start += len("and ") * text.startswith("and ", start, end)
    return start, start + len(re.sub(r"\sand$", "", text[start:end].rstrip(" \t\r\n;,(")).rstrip(" \t\r\n;,"))


def without_marker(text: str) -> str:
    return text[marker.end() :] if (marker := MARKER.match(text)) else text


def _affiliation(text: str, spans: Sequence[Span]) -> Affiliation:
    start, end, found = spans[0].start, spans[-1].end, dict[str, Any]()
    for span in spans:
        value = mended(text[span.start : span.end])
        if span.label in ORGANISATIONS:
            found.setdefault(span.label, []).append(value)
        elif span.label in ("street", "marker") and span.label in found:
            found[span.label] += f", {value}"
        elif span.label == "country" or span.label not in found:
            found[span.label] = value
    code = _country_code(text, spans, found)
    others = {label: found.pop(label) for label in sorted(found.keys() - LABELS)}
    known = Affiliation(start=start, end=end, **found, country_code=code)
    return extended(known, others) if others else known


def _country_code(text: str, spans: Sequence[Span], found: dict[str, Any]) -> str | None:
    city, region, country = (found.get(label, "") for label in ("city", "region", "country"))
    if not country and lookup_form(region) not in SHARED_NAMES:
        return next((code for code in map(country_code, (region, city)) if code in _TERRITORIES), None)
    # In ISO's own word order, the name goes on after a comma.
    rest = _NEXT_PHRASE.match(text, spans[-1].end) if spans[-1].label == "country" else None
    inverted = country_code(country + rest[0]) if rest else None
    return inverted or country_in_address(country or region, city, text[spans[0].start : spans[-1].end])
