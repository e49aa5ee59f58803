"""Pay as numbers: a minimum, a maximum, a currency and a period."""

from __future__ import annotations

import re
from decimal import Decimal

from tagengine.core.results import Values

_CODES = (
    "USD|EUR|GBP|CHF|CAD|AUD|NZD|SGD|HKD|INR|JPY|CNY|KRW|SEK|NOK|DKK|PLN|CZK|HUF|RON|ZAR|NGN|KES|AED|SAR|ILS"
    "|BRL|MXN|PHP|MYR"
)
# Signs that stand for several currencies, such as kr and ¥, are left out.
_SIGNS = {
    "US$": "USD",
    "CA$": "CAD",
    "C$": "CAD",
    "AU$": "AUD",
    "A$": "AUD",
    "NZ$": "NZD",
    "S$": "SGD",
    "HK$": "HKD",
    "MX$": "MXN",
    "R$": "BRL",
    "€": "EUR",
    "EURO": "EUR",
    "£": "GBP",
    "₹": "INR",
    "LPA": "INR",
    "ZŁ": "PLN",
    "₦": "NGN",
    "₪": "ILS",
    "₱": "PHP",
    "₩": "KRW",
}
_CURRENCY = re.compile(rf"(?<![A-Z])(?:{_CODES})(?![A-Z])|{'|'.join(map(re.escape, _SIGNS))}")
_SCALES = {"": 1, "k": 10**3, "lpa": 10**5, "lakh": 10**5, "lakhs": 10**5, "m": 10**6, "million": 10**6}
_AMOUNT = re.compile(
    rf"(\d++(?:[.,'’]\d++| \d{{3}}(?!\d))*+)(?: ?({'|'.join(filter(None, _SCALES))})(?![a-z]))?", re.I
)
_NUMBER = re.compile(
    r"(?P<whole>\d{1,9}|[1-9]\d{0,2}(?P<mark>[.,'’ ])(?:\d{2,3}(?P=mark)){0,2}\d{3})"
    r"(?:(?!(?P=mark))[.,](?P<part>\d\d?))?"
)
_RANGE = re.compile(r"[-–—−~]|\b(?:to|and|bis)\b", re.I)
_PER = r"(?:/ ?|\b(?:per|an?|each|pro) )"
_PLAINLY = r"(?<![\w-])(?<!semi )(?<!bi )(?<!paid )"  # "paid monthly" says when, not for how long
_PERIODS = {
    "hour": rf"{_PER}(?:hour|hr|h|stunde)\b|\bhourly|(?<![a-z])p[./]?h\b",
    "day": rf"{_PER}(?:day|tag)\b|{_PLAINLY}daily|\bday rate|(?<![a-z])p[./]?d\b",
    "week": rf"{_PER}(?:week|wk)\b|{_PLAINLY}weekly|(?<![a-z])p[./]?w\b",
    "month": rf"{_PER}(?:month|mo|monat)\b|{_PLAINLY}monthly|\bpcm\b",
    "year": rf"{_PER}(?:year|yr|annum|jahr)\b|\bannual(?:ly)?\b|\byearly|(?<![a-z])l?p[./]?a\b",
}
_PERIOD = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PERIODS.items())
_PERIOD_AFTER = rf" ?(?:gross |brutto )?\(?(?:{_PERIOD})(?! (?:bonus|leave))"
_PERIOD_BEFORE = rf"(?:{_PERIOD})(?: (?:base|gross|salary|pay|rate|wage|range|is|of))*+[: ]*$"
_BOUND = re.compile(
    r"\b(?P<not>not? )?(?:(?P<ceiling>up ?to|max(?:imum|\.)?(?: of)?|under|below|less than)"
    r"|from|starting at|at least|min(?:imum|\.)?(?: of)?|over|above|more than) \S{0,3} ?$"
)
_NEARBY = 40


class Pay(Values):
    min: int | float | None = None
    max: int | float | None = None
    currency: str | None = None
    period: str | None = None


def read(text: str, start: int, end: int, dollar: str | None = "USD") -> Pay | None:
    """The pay at these offsets, or nothing. `dollar` is what a bare $ means here."""
    pay = " ".join(text[start:end].split())
    before, after = text[max(start - _NEARBY, 0) : start], text[end : end + _NEARBY]
    amounts = list(_AMOUNT.finditer(pay))[:2]
    if len(amounts) == 2 and not _RANGE.search(pay, amounts[0].end(), amounts[1].start()):
        amounts.pop()
    numbers = [number for amount in amounts if (number := _number(amount[1]))]
    if not amounts or len(numbers) < len(amounts) or pay[amounts[-1].end() :].lstrip().startswith("%"):
        return None
    scales = [_SCALES[(amount[2] or "").casefold()] for amount in amounts]
    if scales[0] == 1 and numbers[0] <= numbers[-1]:  # 140-175k
        scales[0] = scales[-1]
    low, high = numbers[0] * scales[0], numbers[-1] * scales[-1]
    if low > high:
        return None

    found = Pay(min=_plain(low), max=_plain(high))
    if len(amounts) == 1:
        lead = (before + pay[: amounts[0].start()]).lower()
        bound = _BOUND.search(lead)
        if bound and bool(bound["ceiling"]) != bool(bound["not"]):
            found.min = None
        elif bound or re.match(r"\+(?! ?\w)", pay[amounts[0].end() :] + after):
            found.max = None
    if named := _CURRENCY.search(pay.upper()) or _CURRENCY.match(after.lstrip(" (")):
        found.currency = _SIGNS.get(named[0], named[0])
    elif dollar and re.search(r"(?<![A-Z])\$", pay):
        found.currency = dollar
    if period := (
        re.search(_PERIOD, pay, re.I)
        or re.match(_PERIOD_AFTER, after, re.I)
        or re.search(_PERIOD_BEFORE, before, re.I)
    ):
        found.period = period.lastgroup
    return found


def _number(digits: str) -> Decimal | None:
    """A mark before three digits groups thousands; before one or two, it is the decimal point."""
    match = _NUMBER.fullmatch(digits)
    return Decimal(re.sub(r"\D", "", match["whole"]) + f".{match['part'] or 0}") if match else None


def _plain(number: Decimal) -> int | float:
    return int(number) if number == int(number) else float(number)
