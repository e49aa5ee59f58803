"""ISO 3166 codes of countries, by their names in several languages."""

from __future__ import annotations

import unicodedata
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("countries.tsv")


def lookup_form(name: str) -> str:
    """Without case, accents, punctuation, spaces or a leading article."""
    plain = unicodedata.normalize("NFKD", name).casefold().lstrip("( ").removeprefix("the ")
    return "".join(filter(str.isalpha, plain))


@cache
def _codes() -> dict[str, str]:
    return {line[3:]: line[:2] for line in TABLE.read_text("utf-8").splitlines()}


def country_code(name: str) -> str | None:
    return _codes().get(lookup_form(name))
