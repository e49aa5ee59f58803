"""A posting as a schema.org JobPosting."""

from __future__ import annotations

import html
from dataclasses import replace
from typing import Any

import orjson

from tagengine.core.documents import Document
from tagengine.core.results import Result
from tagengine.domains.jobs.values.address import Address
from tagengine.domains.jobs.values.pay import Pay
from tagengine.domains.jobs.values.postings import Posting
from tagengine.formats.html import boilerplate
from tagengine.formats.writing.output import ARRAY, Writer
from tagengine.values import interpreted


def write(result: Result) -> bytes:
    found = interpreted(result, Posting)
    is_remote, years = found.workplace == "remote", found.experience_years
    # Google's list has the same names, but none for a permanent job.
    types = [name.upper() for name in found.employment_types if name != "permanent"]
    posting = _thing(
        "JobPosting",
        identifier=result.id,
        title=found.title,
        description=html.escape(_description(result.document), quote=False),  # it is read as HTML
        datePosted=found.date_posted,
        validThrough=found.valid_through,
        jobStartDate=found.start_date,
        hiringOrganization=_thing("Organization", name=found.company),
        jobLocation=_place(found),
        jobLocationType="TELECOMMUTE" if is_remote else None,
        applicantLocationRequirements=_country(found.country_code) if is_remote else None,
        employmentType=types[0] if len(types) == 1 else types,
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


def _country(code: str | None) -> dict[str, Any]:
    """By name, since a reader may take CA for California."""
    from babel import Locale

    return _thing("Country", name=Locale("en").territories.get(code))


def _place(found: Posting) -> dict[str, Any]:
    """A remote job has one only if it names a town."""
    address = found.address or Address()
    if found.workplace == "remote" and not address.town:
        return {}
    postal = _thing(
        "PostalAddress",
        name=found.location,
        addressLocality=address.town,
        addressRegion=address.region,
        postalCode=address.postcode,
        addressCountry=address.country,
    )
    return _thing("Place", address=postal)


def _salary(pay: Pay) -> dict[str, Any]:
    low, high = pay.min, pay.max
    amount = {"value": low} if low == high else {"minValue": low, "maxValue": high}
    value = _thing("QuantitativeValue", **amount, unitText=(pay.period or "").upper())
    return _thing("MonetaryAmount", currency=pay.currency, value=value)


_WRITER = Writer.of_one("jsonld", "application/ld+json", write, {"posting": ARRAY}, ",\n")
WRITERS = {"jsonld": replace(_WRITER, lacks=lambda result: interpreted(result, Posting).missing_properties)}


def _description(advert: Document) -> str:
    """Without a page's menus and notices."""
    own = boilerplate.legible(advert)
    return advert.text if own == advert.text else "\n".join(filter(None, map(str.strip, own.splitlines())))
