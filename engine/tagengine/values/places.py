"""ISO 3166 codes of countries, by their names in several languages."""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("countries.tsv")
CITIES = Path(__file__).with_name("cities.tsv")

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
