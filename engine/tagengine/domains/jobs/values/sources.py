"""What a document states outright, which wins over what the model finds."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import Any

from tagengine.core.documents import Document
from tagengine.formats.html.boilerplate import legible

KEYS = ("title", "company", "location", "date_posted", "valid_through", "employment_type", "salary")
PLURAL = (
    "jobs?|vacancies|roles|positions|openings|opportunities|careers|postings|adverts|ads|listings|searches"
)

_MOST_POSTINGS = 100
_ADDRESS = ("addressLocality", "addressRegion", "postalCode", "addressCountry")
_PLACEHOLDER = re.compile(r"(?i)|-+|n/?a|null|none|undefined|unavailable|not specified|\{\{.*\}\}")
_PERIOD = re.compile("hour|day|week|month|year")

Item = dict[str, Any]


def stated(document: Document) -> dict[str, tuple[str, str]]:
    """For each key of the values that is stated: its text, and its source, "field" or "page"."""
    found = {key: (text, "page") for key, text in _texts(_own_posting(document)).items() if text}
    return found | {key: (text, "field") for key in KEYS if (text := document.fields.get(key, "").strip())}


def description(document: Document) -> str:
    text = _first(_own_posting(document).get("description"))
    return text if isinstance(text, str) else ""


def _own_posting(document: Document) -> Item:
    """The page's own JobPosting, rather than a similar job's. Empty if that cannot be told."""
    if not document.embedded:
        return {}
    items = list(_items(document.embedded, is_listed=False))
    named = {item["@id"]: item for item, _ in items if isinstance(item.get("@id"), str) and len(item) > 2}
    postings = [
        (_resolved(item, named), is_listed)
        for item, is_listed in items
        if re.search(r"(?i)\bJobPosting\b", str(item.get("@type")))
    ][:_MOST_POSTINGS]
    whole, shown = document.text.casefold(), legible(document).casefold()
    headings = [whole[each.start : each.end] for each in document.layout if each.role == "h1"]
    lines = set(map(str.strip, shown.splitlines()))
    ranked = []
    for posting, is_listed in postings:
        texts = _texts(posting)
        title = texts["title"].casefold()
        if title in headings or not (is_listed or (title in whole and title not in shown)):
            town = texts["location"].partition(",")[0]
            seen = [bool(text) and text.casefold() in shown for text in (title, texts["company"], town)]
            ranked.append(((title in headings, title in lines, seen[0], sum(seen)), texts, posting))
    best = max((rank for rank, _, _ in ranked), default=None)
    tied = [(texts, posting) for rank, texts, posting in ranked if rank == best]
    # A page may give one posting twice, as JSON-LD and as microdata.
    jobs = [{texts[key].partition(",")[0] for texts, _ in tied} - {""} for key in KEYS[:3]]
    if any(len(names) > 1 for names in jobs):
        return {}
    return {key: value for _, posting in reversed(tied) for key, value in posting.items() if value}


def _items(value: Any, is_listed: bool) -> Iterator[tuple[Item, bool]]:
    """Each object, and whether it is only part of a list or of a link to elsewhere."""
    if isinstance(value, dict):
        yield value, is_listed
        for key, inner in value.items():
            yield from _items(inner, is_listed or key not in ("@graph", "mainEntity"))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _items(inner, is_listed)


def _resolved(posting: Item, named: dict[str, Item]) -> Item:
    """With the employer and the place filled in, where they only refer to another object."""
    parts = {key: _object(posting.get(key)) for key in ("hiringOrganization", "jobLocation")}
    return posting | {
        key: named[id] | part for key, part in parts.items() if (id := str(part.get("@id"))) in named
    }


def _texts(posting: Item) -> dict[str, str]:
    if not posting:
        return {}
    types = posting.get("employmentType")
    return {
        "title": _text(posting.get("title")) or _text(posting.get("name")),
        "company": _text(posting.get("hiringOrganization")),
        "location": _location(posting),
        "date_posted": _text(posting.get("datePosted")),
        "valid_through": _text(posting.get("validThrough")),
        "employment_type": ", ".join(filter(None, map(_text, types if isinstance(types, list) else [types]))),
        "salary": _salary(posting),
    }


def _location(posting: Item) -> str:
    place = posting.get("jobLocation")
    address = _object(place).get("address") or place
    parts = dict.fromkeys(_text(_object(address).get(key)) for key in _ADDRESS)
    text = ", ".join(filter(None, parts)) or _text(address) or _text(place)
    if _text(posting.get("jobLocationType")).upper() != "TELECOMMUTE":
        return text
    where = text or _text(posting.get("applicantLocationRequirements"))
    return where if "remote" in where.lower() else ", ".join(filter(None, ["Remote", where]))


def _salary(posting: Item) -> str:
    salary = posting.get("baseSalary")
    amount = _object(salary).get("value", salary)
    parts = posting | _object(salary) | _object(amount)
    low, high, exact = (
        _amount(each) for each in (parts.get("minValue"), parts.get("maxValue"), parts.get("value", amount))
    )
    if low and high:
        figures = low if low == high else f"{low}-{high}"
    else:
        figures = f"from {low}" if low else f"up to {high}" if high else exact
    if not figures:
        return ""
    currency = _text(parts.get("currency") or parts.get("salaryCurrency"))
    unit = _text(parts.get("unitText")).lower().replace("daily", "day").replace("annual", "year")
    period = _PERIOD.match(unit)
    return " ".join(filter(None, [figures, currency, period and f"per {period[0]}"]))


def _amount(value: Any) -> str:
    """Sites write 0 for pay that they do not disclose."""
    text = _text(value)
    if re.fullmatch(r"\d{1,12}\.(?:\d\d?|\d{4,})", text):
        text = f"{float(text):.2f}".removesuffix(".00")
    return text if re.search("[1-9]", text) else ""


def _text(value: Any) -> str:
    value = _first(value)
    if isinstance(value, dict):
        return _text(value.get("name") or value.get("@value") or value.get("legalName"))
    if not isinstance(value, str | int | float) or isinstance(value, bool):
        return ""
    text = " ".join(html.unescape(html.unescape(str(value))).split())  # templates often escape twice
    return "" if _PLACEHOLDER.fullmatch(text) else text


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _object(value: Any) -> Item:
    return first if isinstance(first := _first(value), dict) else {}
