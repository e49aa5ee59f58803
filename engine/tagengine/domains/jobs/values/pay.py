"""Base pay as numbers. A span only says where to look: it may cut a range short, or mark a bonus."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tagengine.core.documents import Span
from tagengine.core.results import Values
from tagengine.domains.jobs.values import context, money

Amount = re.Match[str]

_REACH = 130
_MOST_SPANS = 40
_AS_GOOD = 0.15  # a smaller difference in confidence decides nothing
_WIDEST_RANGE = 50  # of its top to its bottom
_SPACES = str.maketrans("\u00a0\u202f\u2009\t\r", "     ")

_PER = r"(?:/ ?|\b(?:per|an?|each|every|pro|par|im) ?)"
_PLAINLY = r"(?<![a-z-])(?<!semi )(?<!bi )(?<!paid )"  # "paid monthly" says when, not for how long
_END = "(?-i:(?![a-z]))"
_PERIODS = {
    "hour": rf"{_PER}(?:hour|hr|h|stunde|heure|uur){_END}|hourly|(?<![a-z])(?:p[./]?hr?|(?<![a-z] )hr){_END}",
    "day": rf"{_PER}(?:day|tag|jour){_END}|{_PLAINLY}daily|\bday rate|(?<![a-z])p[./]?d\b",
    "week": rf"{_PER}(?:week|wk){_END}|{_PLAINLY}weekly|(?<![a-z])p[./]?w\b",
    "month": rf"{_PER}(?:(?:calendar )?month|mo|mth|monat|mois|maand){_END}|{_PLAINLY}monthly"
    r"|(?<![a-z])p[./]?c?m\b",
    "year": rf"{_PER}(?:year|yr|annum|jahr|jaar){_END}|(?:/|par )an\b|(?<!semi-)annual(?:ly"
    rf"|i[sz]ed)?{_END}|yearly"
    r"|(?<![a-z])l?p[./]? ?a\b",
}
_PERIOD = "(?:" + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PERIODS.items()) + ")"
_PERIOD_AFTER = re.compile(
    r"\+?(?:[ ,(]{0,2}(?:gross|brutto|bruto?|net|base|basic|salary|pay|ctc|fte|doe|pro[ -]rata"
    r"|\+ ?super)\b\)?){0,3}"
    rf"[ (/]{{0,3}}{_PERIOD}(?! (?:bonus|leave))\.?\)?",
    re.I,
)
# A period that belongs to something else matches without a group.
_PERIOD_BEFORE = re.compile(
    r"(?:(?:hours?|hrs?|days?|shifts?|weeks?|nights?|times|once|twice) ?(?:/ ?|per |an? |each )\w+"
    r"|\d ?(?:hrs?|pm)\b"
    rf"|(?-i:HR|PA|PM)\b|[a-z]+ (?:bonus|leave|holiday|review|hours(?! ?/| per| an? )))|{_PERIOD}",
    re.I,
)
_PERIOD_FIELD = re.compile(
    r"(?:pay|rate|salary) (?:type|basis|frequency|period): *(?:(?P<hour>hourly)|(?P<year>annual|yearly))",
    re.I,
)
# For a period that does not follow the amount: "weekly pay, $18" is no rate for a week.
_CREDIBLE = {
    "hour": (0, 5000),
    "day": (20, 10**5),
    "week": (100, 10**7),
    "month": (100, 10**9),
    "year": (1000, 10**10),
}

_GRADE = r"(?:band|grade|scale|level|step|point|tier|scp|sp|range [a-z]|(?-i:[A-Z]{1,4}))"
_GRADED = re.compile(rf"\b(?!ctc|pay|rate|wage|to|from|min|max){_GRADE}s?[ :-]{{0,2}}$|[a-z#]$", re.I)
_COUNTED = re.compile(
    r"\+?[ -]?(?:%|(?:hours|hrs|days|weeks|months|years|yrs|shifts?|miles|percent|fte|wte"
    r"|[ap]\.?m\.?(?<!\d p\.m\.)"
    r"|(?:hour|day|week|month|year) (?!ctc)\w+|st|nd|rd|th)\b)|:\d\d|/\d|\(k\)",
    re.I,
)
_TO = re.compile(
    r"\)? *(?:\([^()\n]{1,30}\) *|min(?:imum)? )?,? *(?:[-–—−‐‑~]+(?: ?to)?|to|bis|à|tot|through|(?P<and>and)"
    r"|(?:\w+ ){0,2}(?:rising|increasing|progressi\w+|up) (?:up )?to)\s*(?:a max\w* of |up to )?"
    rf"(?:{_GRADE} ?\d{{1,2}}[a-z]?[ :(–-]*)?",
    re.I,
)
_LOWEST = re.compile(
    r"(?:\b|(?-i:(?=M)))min(?:imum)?\b|\b(?:low(?:e(?:r|st))?|floor|from|start(?:s|ing)?|bottom)\b", re.I
)
_HIGHEST = re.compile(
    r"(?:\b|(?-i:(?=M)))max(?:imum)?\b|\b(?:high(?:e(?:r|st))?|upper|ceiling|top)\b|\bto:", re.I
)
_MIDDLE = re.compile(r"mid(?:[ -]?point|dle)?\b", re.I)
_BOUND = re.compile(
    r"\b(?P<not>not? )?(?:(?P<ceiling>up ?to|max(?:imum|\.)?|under|below|less than|as much as)"
    r"|from|start(?:ing|s) at|at least|min(?:imum|\.)?|over|above|more than)"
    r"(?: (?:annual|hourly|base|salary|pay|rate|of|is))*[: ]*$",
    re.I,
)

_ON_TARGET = r"ote|o\.t\.e|on[ -]target(?: earnings?)?|total (?:target )?(?:comp\w*|earnings|cash)"
_EXTRA = (
    rf"(?:{_ON_TARGET}|bonus(?:es)?|commissions?|sign(?:ing|[ -]?on)|golden hello|relocation"
    r"|allowances?|tips|overtime"
    r"|reimburse\w+|differentials?|incentives?|tuition|insurance|referral|equity|weighting"
    r"|supplement|tlr"
    r"|budgets?(?= of)|revenues?|turnover|funding|raised|arr|quota|deal size|vouchers?|discounts?"
    r"|costs?|fees?|assistance)\b"
)
_CUES = re.compile(
    rf"(?:plus|\+|excl\w*\.?|incl\w*\.?|and|&|with|before) {_EXTRA}(?=\)|:| is| ranges?)"  # names no amount
    # Not "Insurance Agent", or a perk in an earlier clause.
    rf"|\b(?P<extra>{_EXTRA}(?:[ (]+(?:{_EXTRA}|up|to|of|pay|rate|salary|range|potential"
    r"|(?!and )(?-i:[a-z\d]+))\b\)?)"
    r"{0,5}[ :(–-]*$)"
    r"|(?P<base>salary|salaire|gehalt|(?:\b|(?-i:(?=[A-Z])))(?:pay(?:s|ing)?|wages?|rates?|base"
    r"|basic|ctc|compensation"
    r"|remuneration|package|stipend|earn)\b)",
    re.I,
)
_EXTRA_AFTER = re.compile(
    r"\+? \(?(?:(?!(?:plus|with|and|or|base|basic|salary|inc\w*|exc\w*|before|doe)\b)[a-z-]+ ){0,2}"
    rf"(?:(?P<target>{_ON_TARGET})\b|{_EXTRA})(?!(?: bonus)?(?::| ?(?:of |up to |is |[-–] )?[$£€₹])"
    r"| (?:available"
    r"|eligible))",
    re.I,
)


class Pay(Values):
    min: int | float | None = None
    max: int | float | None = None
    currency: str | None = None
    period: str | None = None


class Offer(NamedTuple):
    """Pay whose currency may still depend on the place."""

    low: Decimal | None
    high: Decimal | None
    currencies: tuple[str, ...]
    period: str | None
    is_called_pay: bool

    @property
    def merit(self) -> float:
        """What is added to its span's confidence."""
        is_range = bool(self.low and self.high and self.low < self.high)
        return (self.is_called_pay + is_range) / 2

    def in_countries(self, countries: Collection[str]) -> Pay:
        currency = money.currency(self.currencies, countries)
        return Pay(min=_plain(self.low), max=_plain(self.high), currency=currency, period=self.period)


def best(text: str, spans: Sequence[Span]) -> Offer | None:
    """Of equally good offers, the first."""
    scored = [
        (span.confidence + offer.merit, offer) for span in spans[:_MOST_SPANS] for offer in _at(text, span)
    ]
    top = max((score for score, _ in scored), default=0)
    return next((offer for score, offer in scored if score > top - _AS_GOOD), None)


def _at(text: str, span: Span) -> list[Offer]:
    """If the span marks no base pay, that may stand earlier in its sentence."""
    sentence = span.start - len(context.lead(text, span.start))
    return list(_offers(text, span.start, min(span.end, span.start + _REACH))) or [
        offer for offer in _offers(text, sentence, span.start) if offer.is_called_pay and offer.currencies
    ]


def stated(words: str) -> Offer | None:
    text = f"Pay: {words}"
    return best(text, [Span(0, len(text), "salary")])


def _offers(text: str, start: int, end: int) -> Iterator[Offer]:
    offset = max(start - _REACH, 0)
    text = text[offset : end + _REACH].translate(_SPACES)
    amounts = [each for each in money.AMOUNT.finditer(text) if _may_be_money(each)]
    floor = 0  # what lies before it was about another figure
    while amounts and amounts[0].start() < end - offset:
        first = amounts.pop(0)
        last = _top(first, amounts, floor) or first
        if last is not first:
            del amounts[: amounts.index(last) + 1]
        if last.end() > start - offset and (offer := _offer(first, last, floor)):
            yield offer
        if _is_marked(first) or _is_marked(last):
            floor = _tail(last)
            floor = extra.end() if (extra := _EXTRA_AFTER.match(text, floor)) else floor


def _is_marked(amount: Amount) -> bool:
    return bool(amount["before"] or amount["after"] or amount["scale"])


def _may_be_money(amount: Amount) -> bool:
    text, start = amount.string, amount.start()
    if amount["before"] or amount["after"]:
        return not text.startswith("%", amount.end())
    if amount["scale"]:
        return amount["digits"] != "401"
    is_grade = len(amount["digits"]) < 3 and _GRADED.search(text[max(start - 12, 0) : start])
    return not (is_grade or _COUNTED.match(text, amount.end()))


def _tail(amount: Amount) -> int:
    """Where it ends, with its period."""
    period = _PERIOD_AFTER.match(amount.string, amount.end())
    return period.end() if period else amount.end()


def _top(low: Amount, later: list[Amount], floor: int) -> Amount | None:
    """The other end of a range that starts with this amount."""
    text, at = low.string, _tail(low)
    lead = text[max(low.start() - 45, floor) : low.start()]
    for high in later[:2]:
        gap = text[at : high.start()]
        if joined := _TO.fullmatch(gap):
            extra = _EXTRA_AFTER.match(text, _tail(high))
            is_other = extra and not extra["target"] and _size(high) < _size(low)
            is_list = joined["and"] and "between" not in lead.lower() + text[low.start() : at]
            is_code = (
                high["before"] and not _is_marked(low) and _size(high) > 10 * _size(low) * money.scale(high)
            )
            return None if is_other or is_list or is_code else high
        if len(gap) < 60 and context.nearest(_CUES, gap) != "extra":
            if _HIGHEST.search(gap) and (_LOWEST.search(lead) or _LOWEST.search(gap)):
                return high
            if _LOWEST.search(gap) and _HIGHEST.search(lead) and _size(high) < _size(low):
                return high
        if _MIDDLE.search(gap):
            at = _tail(high)
        elif _is_marked(high):
            break
    return None


def _size(amount: Amount) -> Decimal:
    return (money.number(amount) or Decimal()) * money.scale(amount)


def _offer(first: Amount, last: Amount, floor: int) -> Offer | None:
    text = first.string
    lead, heading = context.lead(text, first.start(), floor), context.heading(text, first.start(), floor)
    is_alone = not re.search(r"[a-z]{4}", lead)
    cue = context.nearest(_CUES, f"{heading * is_alone}\n{lead}")
    after = _PERIOD_AFTER.match(text, last.end()) or _PERIOD_AFTER.match(text, first.end())
    period = "year" if (last["scale"] or "").lower().replace(".", "") == "lpa" else after and after.lastgroup
    extra = _EXTRA_AFTER.match(text, _tail(last))
    if cue == "extra" or (extra and (extra["target"] or not (cue and period))):
        return None
    currencies = money.meanings(first, last)
    is_count = re.search(r"(?i)\b(?:hours?|weeks?|days?)(?: (?:per|a) \w+)?[: ]*$", lead) and not re.search(
        r"(?i)(?:pay|rate|salary|wage) per \w+[: ]*$", lead
    )
    if not (currencies or last["scale"]) and (cue != "base" or is_count):
        return None

    is_small = period == "hour" and currencies[:1] in (("USD",), ("CAD",), ("AUD",), ("GBP",))
    low, high = money.number(first, is_small), money.number(last, is_small)
    if not low or not high:
        return None
    # In "140-175k" and "$40-45,000", the bottom shares the top's thousands.
    shared = money.scale(last) if low <= high else 1
    shared = 1000 if low < 1000 and low * 1000 <= high < low * 3000 else shared
    low, high = low * (money.scale(first) if first["scale"] else shared), high * money.scale(last)
    if low > high and _HIGHEST.search(lead):
        low, high = high, low
    if not low <= high <= low * _WIDEST_RANGE or (
        high >= 10**6 and (last["scale"] or " ")[0] in "mMbB" and not cue
    ):
        return None

    if not period:
        about_pay = context.nearest(_CUES, heading) == "base" or is_alone
        period = context.nearest(_PERIOD_BEFORE, f"{heading * about_pay}\n{lead}")
        if not period and (field := _PERIOD_FIELD.search(text, last.end())):
            period = field.lastgroup
        if period and not _CREDIBLE[period][0] <= low <= _CREDIBLE[period][1]:
            period = None
    if not (currencies or period) and (high < 1000 or re.fullmatch(r"20[1-4]\d", first["digits"])):
        return None  # as likely a grade or a year
    offer = Offer(low, high, currencies, period, cue == "base")
    if first is last:
        bound = _BOUND.search(lead[-50:])
        if bound and bool(bound["ceiling"]) != bool(bound["not"]):
            return offer._replace(low=None)
        if bound or re.match(r"\+(?! ?\w)", text[last.end() : last.end() + 3]):
            return offer._replace(high=None)
    return offer


def _plain(number: Decimal | None) -> int | float | None:
    return None if number is None else int(number) if number == int(number) else float(number)
