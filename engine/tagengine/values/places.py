"""ISO 3166 codes of countries, by their names in several languages, and where towns and regions lie."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("countries.tsv")
CITIES = Path(__file__).with_name("cities.tsv")
TOWNS = Path(__file__).with_name("towns.tsv")
REGIONS = Path(__file__).with_name("regions.tsv")

SHARED_NAMES = {"georgia": ("GE", "US-GA"), "congo": ("CD", "CG"), "korea": ("KP", "KR")}
"""The countries and states that each name may mean. `CITIES` lists their cities."""

_USUAL = {"korea": "KR"}  # the North is hardly ever written without its full name


def lookup_form(name: str) -> str:
    """Without case, accents, punctuation, spaces or a leading article."""
    plain = unicodedata.normalize("NFKD", name).casefold().lstrip("( ").removeprefix("the ")
    return "".join(filter(str.isalpha, plain))


@cache
def _codes(table: Path) -> dict[str, str]:
    return {name: code for code, name in map(str.split, table.read_text("utf-8").splitlines())}


def country_code(name: str) -> str | None:
    return _codes(TABLE).get(lookup_form(name))


def country_in_address(name: str, city: str, address: str) -> str | None:
    """A shared name means the place where the city lies, or else any city that the address mentions."""
    shared = lookup_form(name)
    if shared not in SHARED_NAMES:
        return country_code(name)
    words = re.findall(r"[\w'’]+", address)
    phrases = ["".join(words[at : at + length]) for at in range(len(words)) for length in (1, 2, 3)]
    for cities in ([city], phrases):
        if places := {_codes(CITIES).get(lookup_form(each)) for each in cities} & {*SHARED_NAMES[shared]}:
            place = places.pop()
            return None if places or not place or "-" in place else place
    return _USUAL.get(shared)


def towns(name: str) -> dict[str, int]:
    """Thousands of people in each town of this name, by its country or its US state: "CA", "US-WA"."""
    return {place: int(size) for place, size in (each.split(":") for each in _row(TOWNS, lookup_form(name)))}


def regions(name: str) -> list[str]:
    """The ISO 3166-2 codes that a name, or an abbreviation in capitals, may mean. The likeliest is first."""
    return _row(REGIONS, name.replace(".", "")) or _row(REGIONS, lookup_form(name))


@cache
def _lines(table: Path) -> list[bytes]:
    return table.read_bytes().splitlines()


def _row(table: Path, key: str) -> list[str]:
    """The lines are sorted, which spares the start-up time of a dictionary."""
    lines, start = _lines(table), f"{key}\t".encode(errors="replace")
    at = bisect_left(lines, start)
    return lines[at].decode().split()[1:] if at < len(lines) and lines[at].startswith(start) else []
