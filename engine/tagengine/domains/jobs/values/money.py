"""Amounts of money as people write them, and the currency that a sign means in a country."""

from __future__ import annotations

import re
from collections.abc import Collection
from decimal import Decimal
from functools import cache

_CODES = (
    "USD|EUR|GBP|CHF|CAD|AUD|NZD|SGD|HKD|INR|JPY|CNY|KRW|SEK|NOK|DKK|PLN|CZK|HUF|RON|ZAR|NGN|KES|AED|SAR|ILS"
    "|BRL|MXN|PHP|MYR|PKR|LKR|NPR|BDT|QAR|KWD|EGP|THB|IDR|VND|TWD|ISK|UAH"
)
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD")
_RUPEES = ("INR", "PKR", "LKR", "NPR")
_MEANINGS = {
    "US$": ("USD",), "CA$": ("CAD",), "CDN$": ("CAD",), "CDN": ("CAD",), "C$": ("CAD",), "AU$": ("AUD",),
    "A$": ("AUD",), "NZ$": ("NZD",), "S$": ("SGD",), "HK$": ("HKD",), "MX$": ("MXN",), "R$": ("BRL",),
    "€": ("EUR",), "EURO": ("EUR",), "£": ("GBP",), "POUND": ("GBP",), "₹": ("INR",), "LPA": ("INR",),
    "ZŁ": ("PLN",), "KČ": ("CZK",), "₦": ("NGN",), "₪": ("ILS",), "₱": ("PHP",), "₩": ("KRW",),
    "R": ("ZAR",), "$": _DOLLARS, "DOLLAR": _DOLLARS, "RS": _RUPEES, "₨": _RUPEES, "RUPEE": _RUPEES,
    "KR": ("SEK", "NOK", "DKK", "ISK"), "¥": ("JPY", "CNY"), "RM": ("MYR",),
}  # fmt: skip
_SCALES = {"k": 10**3, "l": 10**5, "m": 10**6, "c": 10**7, "b": 10**9}  # by a scale's first letter
# A capital may follow at once, since pasted text often lacks its line breaks.
AMOUNT = re.compile(
    rf"""(?=[$£€₹₨¥₦₪₱₩\dA-Zkri])
    (?: (?P<before> (?:{_CODES}|CDN|inr)(?:\ ?[$£€₹])?
        | (?:US|CA|CDN|AU|NZ|HK|MX|(?<![A-Za-z])[CASR])\$ | [$£€₹₨¥₦₪₱₩]
        | \b(?:[Rr][Ss]\.?|kr\.?|RM|R(?=\ ?\d+[ ,]\d{{3}}|\d{{2,}}k?\b)) ) \ {{0,2}} )?
    (?P<digits> \d++ (?: [.,'’]\d++ | (?<!\d{{4}})(?<!\.\d\d)\ \d{{3}}(?![\d(k]|,\d{{3}}) )*+ )
    (?:/-|[,.]-(?!\ ?\d))?
    (?: \ ? (?P<scale> (?i:k|l\.?p\.?a|la(?:kh|c|k)s?|crores?|cr|million|billion|bn)
        | [LM]M?(?![A-Z-][a-zA-Z]|\d) | m ) (?![a-z]) )?
    (?: \ ? \(? (?P<after> [€$£](?!\ ?\d)
        | (?:{_CODES}|CDN|(?i:euros?|eur|usd|gbp|dollars?|pounds?|rupees?|zł|kč|kr))(?![a-z]) ) \)? )?""",
    re.X,
)
_NUMBER = re.compile(
    r"(?P<whole>\d{1,9}|[1-9]\d{0,2}(?P<mark>[.,'’ ])(?:\d{2,3}(?P=mark)){0,2}\d{3})"
    r"(?:(?!(?P=mark))[.,](?P<part>\d\d?|\d{4}))?"
)


def number(amount: re.Match[str], is_small: bool = False) -> Decimal | None:
    """Without its scale. A mark before three digits groups thousands, unless the number must be small."""
    digits = amount["digits"]
    if (is_small or scale(amount) > 1000) and re.fullmatch(r"\d{1,3}\.\d{3}", digits):
        return Decimal(digits)
    match = _NUMBER.fullmatch(digits)
    return Decimal(re.sub(r"\D", "", match["whole"]) + f".{match['part'] or 0}") if match else None


def scale(amount: re.Match[str]) -> int:
    return _SCALES[amount["scale"][0].casefold()] if amount["scale"] else 1


def meanings(*amounts: re.Match[str]) -> tuple[str, ...]:
    """The currencies that the amounts' most telling sign may mean; none if they have no sign."""
    signs = [each[part].upper() for each in amounts for part in ("after", "before", "scale") if each[part]]
    found = [
        (sign[:3],) if re.match(_CODES, sign) else _MEANINGS.get(re.sub(r"(?<=...)S$|[. ]", "", sign))
        for sign in signs
    ]
    return min(filter(None, found), key=len, default=())


def currency(possible: tuple[str, ...], countries: Collection[str]) -> str | None:
    """The one that is meant, in a place that lies in one of these countries."""
    if len(possible) == 1 or (possible == _DOLLARS and not countries):
        return possible[0]
    local = {currency_of(country) for country in countries}
    return local.pop() if len(local) == 1 and (not possible or local <= {*possible}) else None


@cache
def currency_of(country: str) -> str | None:
    from babel.numbers import get_territory_currencies

    current = get_territory_currencies(country)
    return current[0] if len(current) == 1 else None
