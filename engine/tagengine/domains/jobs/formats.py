"""A posting as a schema.org JobPosting."""

from __future__ import annotations

import re
from typing import Any

import orjson

from tagengine.core.results import Result
from tagengine.domains.jobs.values.pay import Pay
from tagengine.domains.jobs.values.postings import Posting
from tagengine.formats.writing.output import ARRAY, Writer
from tagengine.values import interpreted

_EMPLOYMENT_TYPES = {
    "FULL_TIME": r"full.?time",
    "PART_TIME": r"part.?time",
    "CONTRACTOR": r"^contract|freelance",
    "TEMPORARY": r"temporary|fixed.term|seasonal",
    "INTERN": r"intern",
    "PER_DIEM": r"per diem",
}
_REMOTE = re.compile(r"(?:fully )?remote\b", re.I)


def write(result: Result) -> bytes:
    found = interpreted(result, Posting)
    place, years = found.location or "", found.experience_years
    is_remote = _REMOTE.match(place)
    address = _thing("PostalAddress", name=place, addressCountry=found.country_code)
    posting = _thing(
        "JobPosting",
        identifier=result.id,
        title=found.title,
        description=result.document.text,
        hiringOrganization=_thing("Organization", name=found.company),
        jobLocation=None if is_remote else _thing("Place", address=address),
        jobLocationType="TELECOMMUTE" if is_remote else None,
        employmentType=_employment_type(found.employment_type or ""),
        baseSalary=_salary(found.salary or Pay()),
        experienceRequirements=_thing(
            "OccupationalExperienceRequirements", monthsOfExperience=years and round(12 * years)
        ),
        skills=found.skills,
        qualifications=found.qualifications,
        industry=found.domains,
    )
    record = orjson.dumps({"@context": "https://schema.org", **posting})
    # JSON-LD gets pasted into a <script>, which the advert's text must not be able to close.
    return record.replace(b"<", rb"\u003c")


def _thing(kind: str, **properties: Any) -> dict[str, Any]:
    """Empty if nothing is known about it."""
    known = {name: value for name, value in properties.items() if value not in (None, "", [], {})}
    return {"@type": kind, **known} if known else {}


def _employment_type(words: str) -> str:
    """The name that search engines know, if there is one."""
    return next((name for name, signs in _EMPLOYMENT_TYPES.items() if re.search(signs, words, re.I)), words)


def _salary(pay: Pay) -> dict[str, Any]:
    low, high = pay.min, pay.max
    amount = {"value": low} if low == high else {"minValue": low, "maxValue": high}
    value = _thing("QuantitativeValue", **amount, unitText=(pay.period or "").upper())
    return _thing("MonetaryAmount", currency=pay.currency, value=value)


WRITERS = {"jsonld": Writer.of_one("jsonld", "application/ld+json", write, {"posting": ARRAY}, ",\n")}
