"""What an advert says about its job. Where a field has one value, the most confident span gives it."""

from __future__ import annotations

import re
from typing import Any

from tagengine.core.documents import Span
from tagengine.core.results import Result, Values
from tagengine.domains.jobs.values import pay
from tagengine.values.places import country_code
from tagengine.values.text import mended

_SINGLE = ("title", "company", "location", "employment_type")
_LISTS = {
    "skill": "skills",
    "qualification": "qualifications",
    "domain": "domains",
    "date": "dates",
    "contact": "contacts",
}
LABELS = frozenset({*_SINGLE, *_LISTS, "salary", "experience"})

# Where a bare $ is not the US dollar. Without a country, these places leave the currency unread.
_DOLLARS = {"US": "USD", "CA": "CAD", "AU": "AUD", "NZ": "NZD", "SG": "SGD", "HK": "HKD", "MX": "MXN"}
_OTHER_DOLLAR_PLACES = re.compile(
    r"\b(?:ON|BC|QC|AB|MB|SK|NS|NB|NSW|VIC|QLD|ACT|Ontario|Qu[eé]bec|Alberta|British Columbia|Queensland"
    r"|Toronto|Vancouver|Montr[eé]al|Ottawa|Calgary|Sydney|Melbourne|Brisbane|Perth|Adelaide|Auckland"
    r"|Wellington)\b"
)

_WORDS = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_COUNT = rf"\d\d?(?:\.\d)?|{_WORDS}"
_DURATION = re.compile(
    rf"(?<![\w.,-])({_COUNT})(?: \(\w{{1,6}}\+?\))?(?: ?(?:[-–—]|to|or) ?(?:{_COUNT}|more))?"
    r"(?: ?\+| plus)?[ -]?(year|yr|month)"
)
# A ceiling, or the employer's own experience.
_NOT_ASKED = re.compile(
    r"(?:\b(?:up to|(?<!no )(?<!not )(?:less|fewer) than|under|not? more than"
    r"|at most|max(?:imum|\.)?(?: of)?)"
    r"|(?:\bwe (?:have|bring)|\bwe['’]ve|\bour (?:\w+ ){1,2}(?:has|have|brings?))"
    r"(?: over| more than| nearly| almost)?) $"
)
_LONGEST_CAREER = 40


class Posting(Values):
    title: str | None = None
    company: str | None = None
    location: str | None = None
    employment_type: str | None = None
    country_code: str | None = None
    salary: pay.Pay | None = None
    experience_years: int | float | None = None
    skills: list[str] = []
    qualifications: list[str] = []
    domains: list[str] = []
    dates: list[str] = []
    contacts: list[str] = []


def read(result: Result) -> Posting:
    text, spans = result.document.text, result.spans

    def words(span: Span) -> str:
        return mended(text[span.start : span.end])

    def surest(label: str) -> list[Span]:
        return sorted((span for span in spans if span.label == label), key=lambda span: -span.confidence)

    named: dict[str, Any] = {label: words(span) for label in _SINGLE for span in surest(label)[:1]}
    for label, name in _LISTS.items():
        named[name] = list(dict.fromkeys(words(span) for span in spans if span.label == label))
    found = Posting(**named)
    place = found.location or ""
    country = found.country_code = _country(place)
    dollar = _DOLLARS.get(country) if country else None if _OTHER_DOLLAR_PLACES.search(place) else "USD"
    salaries = (pay.read(text, span.start, span.end, dollar) for span in surest("salary"))
    found.salary = next(filter(None, salaries), None)
    # An advert states its main requirement first, and lesser ones after it.
    years = (
        _years(text[max(span.start - 50, 0) : span.start], words(span))
        for span in spans
        if span.label == "experience"
    )
    found.experience_years = next((each for each in years if each is not None), None)
    return found


def _country(place: str) -> str | None:
    """Only a country that is named: CA may be California, and Georgia is a state too."""
    name = re.split(r"[,(/]| [-–] ", place)[-1].strip(" ).")
    is_ambiguous = name.casefold() in ("georgia", "congo") or (len(name) == 2 and name not in ("UK", "US"))
    return None if is_ambiguous else country_code(name)


def _years(before: str, experience: str) -> int | float | None:
    """The least that is asked for."""
    experience = experience.lower()
    match = _DURATION.search(experience)
    if not match or _NOT_ASKED.search(before.lower() + experience[: match.start()]):
        return None
    count = _WORDS.split("|").index(match[1]) if match[1].isalpha() else float(match[1])
    years = round(count / 12, 2) if match[2] == "month" else count
    return None if years > _LONGEST_CAREER else int(years) if years == int(years) else years
