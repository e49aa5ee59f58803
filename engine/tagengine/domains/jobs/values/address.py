"""A location's town, region, postcode and country."""

from __future__ import annotations

import re
from collections import Counter

from tagengine.core.results import Values
from tagengine.domains.jobs.values.money import currency_of
from tagengine.values import places

_LONGEST = 200
_POSTCODE = re.compile(
    r"\b(?:(?P<GB>[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2})|(?P<CA>[A-Z]\d[A-Z] ?\d[A-Z]\d)"
    r"|(?P<IE>[A-Z]\d[\dW] [A-Z\d]{4})"
    r"|\d{4} ?[A-Z]{2}(?= [A-Z][a-z]+ *(?:,|$))|(?:\d{5}-\d{4}|\d{3} \d{2,3}|\d\d-\d{3}"
    r"|\d{4,6})(?= *(?:[,()]|$)))\b"
)
_POSTCODE_FIRST = re.compile(r"(\d{4,5}) (\D+)")
_NEXT_PART = re.compile(
    r"\)?(?:,? ?[,(–-] ?| (?:with)?in (?!\d)"
    r"| (?=[A-Z\d]{2}))(?:the )?([A-Z\d]\w{0,20}(?: [A-Z\d]\w{1,20}){0,2})"
    r"(?: only)?(?=[,.;)\r\n]| [(|\d]|$)"
)
_SIDE = re.compile(
    r"(?:(?:North|South|East|West)(?:east|west)?ern|Central|Upstate) (?!Australia|Cape|Territory)(.+)"
)
_NO_PLACE = re.compile(
    r"\b(?:(?:fully |100% )?remote(?:ly)?|hybrid|on[ -]?site|in[ -](?:person|office)|work from home"
    r"|wfh|home[ -]based"
    r"|anywhere|(?-i:in|within|near|the)(?= [A-Z]| the)(?<![a-z] the)|based|only|greater|downtown"
    r"|metro(?:politan)?|area)\b",
    re.I,
)
_ALTERNATIVES = re.compile(r";|\||/| or |(?<=[A-Z]{2}) (?:and|&) ")
_PARTS = re.compile(r"[,():\n]| [-–—] | (?=[A-Z]{2,3}\b[ .]*(?:[,(]|$))")
_NAME = re.compile(r"(?:[^\W\d_a-z][^\W\d_]*[.'’-]*[^\W\d]* ?(?:(?:of|upon|on|de|am) )?){1,4}+")
_NO_TOWN = re.compile(
    r"(?i)\b(?:street|st|road|rd|avenue|ave|blvd|hospital|office|campus|cent(?:re|er)|county|various|multiple"
    r"|nationwide|locations?|(?:north|south|east|west)(?:ern)?|central)\.?$"
)
_SURE = 3  # a town this many times larger than its namesakes is the one meant
_PAID_LOCALLY = 20  # how much likelier a town is if the pay is in its currency
_CITY = 500  # thousands of people


class Address(Values):
    town: str | None = None
    region: str | None = None
    postcode: str | None = None
    country: str | None = None


def completed(text: str, start: int, end: int) -> str:
    """The location at these offsets, with any region, postcode or country that follows on its line."""
    at = end
    while at < end + _LONGEST and (more := _NEXT_PART.match(text, at)):
        name = more[1]
        is_country = (len(name) > 2 or name in ("UK", "US")) and places.country_code(name)
        if not (is_country or places.regions(name) or _POSTCODE.fullmatch(name)):
            break
        at = more.end()
    return text[start:at]


def read(location: str, currencies: tuple[str, ...] = ()) -> tuple[Address, set[str]]:
    """The first place's address, and the countries that the location may be in, given the pay's currency."""
    found = [_read(each, currencies) for each in _ALTERNATIVES.split(location[:_LONGEST])]
    countries = {country for _, possible in found for country in possible}
    return next((address for address, _ in found if address != Address()), Address()), countries


def _read(place: str, currencies: tuple[str, ...]) -> tuple[Address, set[str]]:
    address, meanings = Address(), list[str]()
    if postcode := _POSTCODE.search(place):
        address.postcode, place = postcode[0], place.replace(postcode[0], ",")
        meanings = [postcode.lastgroup] if postcode.lastgroup else []
    parts = [part for each in _PARTS.split(_NO_PLACE.sub(",", place)) if (part := each.strip(" .-–*"))]
    for at, part in enumerate(parts):
        if (led := _POSTCODE_FIRST.fullmatch(part)) and places.towns(led[2]):
            address.postcode, parts[at] = led.groups()
        elif (side := _SIDE.fullmatch(part)) and places.regions(side[1]) and not places.towns(part):
            parts[at] = side[1]

    if parts and (country := _country(parts)):
        meanings = [country]
        name = parts.pop()
        address.town = name if country in ("SG", "HK") and len(name) > 3 else None
    if parts and (regions := _regions(parts, meanings)):
        address.region, meanings = parts.pop(), regions
    names = [part for part in parts if _NAME.fullmatch(part) and not (len(part) < 3 and places.regions(part))]
    towns = {name: _within(places.towns(name), meanings) for name in names}
    if known := [name for name in names if towns[name]]:
        address.town = known[-1]
    elif (meanings or address.postcode) and names and not _NO_TOWN.search(names[-1]):
        address.town = names[-1]
    sizes = towns.get(address.town or "", {})

    if meanings:
        meant = next((each for each in meanings if _within(sizes, [each])), meanings[0])
        if "-" not in meant:  # as in "Berlin, DE"
            address.region = None
        countries = {meant[:2]}
        if (address.region or "").casefold() == "georgia" and not (sizes or "USD" in currencies):
            countries = {each[:2] for each in meanings}
    else:
        countries = _likely(sizes, currencies)
    address.country = min(countries) if len(countries) == 1 else None
    return address, countries


def _country(parts: list[str]) -> str | None:
    """The one that the last part names. CA is a state, unless it follows a province."""
    name = parts[-1]
    if len(name) == 2 and len(parts) > 1 and any(each[:2] == name for each in places.regions(parts[-2])):
        return name if len(parts) > 2 or len(parts[-2]) <= 3 else None
    is_state = any(each.startswith(("US", "CA", "AU")) for each in places.regions(name))
    is_unclear = name.casefold() == "congo" or (
        len(letters := name.replace(".", "")) == 2 and letters not in ("UK", "US") and name != letters.upper()
    )
    return None if is_state or is_unclear else places.country_code(name)


def _regions(parts: list[str], countries: list[str]) -> list[str]:
    """What the last part may mean, if it is a region; some are a country's code or name too."""
    name = parts[-1]
    regions = [each for each in places.regions(name) if not countries or each[:2] in countries]
    cities = _within(places.towns(name), [each[:2] for each in regions])
    follows_town = len(parts) > 1 and not _NO_TOWN.search(parts[-2])
    if not regions or (not follows_town and max(cities.values(), default=0) >= _CITY):
        return []
    also = "GE" if name.casefold() == "georgia" else name if len(name) == 2 else None
    return [*regions, also] if also and not countries else regions


def _within(towns: dict[str, int], areas: list[str]) -> dict[str, int]:
    return {
        place: size
        for place, size in towns.items()
        if not areas or any(place.startswith(area) or area.startswith(place) for area in areas)
    }


def _likely(towns: dict[str, int], currencies: tuple[str, ...]) -> set[str]:
    weights = Counter[str]()
    for place, size in towns.items():
        is_local = currencies and currency_of(place[:2]) in currencies
        weights[place[:2]] += size * (_PAID_LOCALLY if is_local else 1)
    return {country for country, weight in weights.items() if weight * _SURE > max(weights.values())}
