"""What an advert says about its job. What the document states outright wins over the model's spans."""

from __future__ import annotations

from collections import defaultdict
from datetime import date
from typing import Any

from tagengine.core.documents import Span
from tagengine.core.results import Result, Values
from tagengine.domains.jobs.values import address, dates, experience, pay, sources, terms
from tagengine.domains.jobs.values.address import Address
from tagengine.methods.chain.choice import SURE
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
_LIKELY = 0.5
_SOURCED = (*_SINGLE, "salary", "experience_years", "date_posted", "valid_through", "start_date")


class Posting(Values):
    title: str | None = None
    company: str | None = None
    location: str | None = None
    address: Address | None = None
    workplace: str | None = None
    employment_type: str | None = None
    employment_types: list[str] = []
    country_code: str | None = None
    salary: pay.Pay | None = None
    experience_years: int | float | None = None
    date_posted: date | None = None
    valid_through: date | None = None
    start_date: date | None = None
    skills: list[str] = []
    qualifications: list[str] = []
    domains: list[str] = []
    dates: list[str] = []
    contacts: list[str] = []
    sources: dict[str, str] = {}
    missing_properties: list[str] = []


def read(result: Result) -> Posting:
    text, spans = result.document.text, defaultdict[str, list[Span]](list)
    for span in result.spans:
        spans[span.label].append(span)
    spans["employment_type"] = [
        span for span in spans["employment_type"] if not terms.is_ruled_out(text, span.start)
    ]
    stated = sources.stated(result.document)
    given = {key: mended(words) for key, (words, _) in stated.items()}

    def words(span: Span) -> str:
        return mended(text[span.start : span.end])

    chosen = {label: best for label in _SINGLE if (best := _chosen(spans[label]))}
    named: dict[str, Any] = {label: words(span) for label, span in chosen.items()}
    named |= {label: given[label] for label in _SINGLE if label in given}
    for label, name in _LISTS.items():
        named[name] = list(dict.fromkeys(map(words, spans[label])))
    found = Posting(**named)

    offer = pay.stated(given["salary"]) if "salary" in given else pay.best(text, spans["salary"])
    where = given.get("location", "")
    if not where and (mention := chosen.get("location")):
        where = mended(address.completed(text, mention.start, mention.end))
    place, countries = address.read(where, offer.currencies if offer else ())
    found.address, found.country_code = place if place != Address() else None, place.country
    found.salary = offer.in_countries(countries) if offer else None
    found.workplace = terms.workplace(found.location or "", text)
    likely = (words(span) for span in spans["employment_type"] if span.confidence >= _LIKELY)
    found.employment_types = terms.employment_types(
        [given["employment_type"]] if "employment_type" in given else likely
    )
    # An advert states its main requirement first, and lesser ones after it.
    years = (experience.years(text, span) for span in spans["experience"])
    found.experience_years = next((each for each in years if each is not None), None)
    days = dates.by_kind(text, spans["date"], place.country)
    for key in ("date_posted", "valid_through", "start_date"):
        setattr(found, key, dates.read(given[key], place.country) if key in given else days.get(key))

    found.sources = {
        key: stated[key][1] if key in stated else "model"
        for key in _SOURCED
        if getattr(found, key) is not None
    }
    found.missing_properties = _missing(found)
    return found


def _chosen(mentions: list[Span]) -> Span | None:
    """The mention that gives a single value."""
    return max(
        (span for span in mentions if span.confidence >= SURE), key=lambda span: span.confidence, default=None
    )


def _missing(found: Posting) -> list[str]:
    """The properties of a JobPosting that Google requires, and that the advert does not give."""
    if found.workplace == "remote":
        place = "applicantLocationRequirements"
    else:
        place = "addressCountry" if found.location else "jobLocation"
    required = {
        "title": found.title,
        "hiringOrganization": found.company,
        "datePosted": found.date_posted,
        place: found.country_code,
    }
    return [name for name, value in required.items() if not value]
