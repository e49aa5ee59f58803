"""When an advert was posted, when it closes, and when the job starts."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable
from functools import cache

from tagengine.core.documents import Span
from tagengine.domains.jobs.values import context

_REACH = 24
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"""(?<![\d/.]) (?: (?P<iso> \d{{4}}[-/.]\d\d?[-/.]\d\d? )
    | (?P<first>\d\d?) (?P<mark>[-/.]) (?P<second>\d\d?) (?P=mark) (?:20)?\d\d
    | {_DAY} [ .-]{{0,2}} (?:of\ )? {_MONTH} (?:,?\ {{1,2}}20\d\d | -(?:20)?\d\d)
    | {_MONTH} \ (?:the\ )? {_DAY} (?:,\ ?|\ ) 20\d\d ) (?!\d)""",
    re.I | re.X,
)
_CUES = re.compile(
    r"(?P<other>interview|assessment|shortlist|updated|modified|founded|established"
    r"|review\w* (?:\w+ ){0,3}(?:begin|start)\w*"
    r"|(?<!posting )(?<!application )(?<!advert )\bend(?:s|ing| date)|(?:contract|term|cover|funded"
    r"|runs?)\b[^.:]{0,25}(?:until|through))"
    r"|(?P<valid_through>clos(?:e|es|ing)\b|deadline|expir|last (?:date|day)|valid (?:through|until|till|to)"
    r"|(?:appl|submit|receiv|accept|send|open\b)[^.:]{0,60}\b(?:by|before|until|through"
    r"|no later than)\b|applications? (?:are )?due"
    r"|(?:posting|application|advert)s? end|unposting|(?:advertised|posted|listed) (?:until|till|through))"
    r"|(?P<date_posted>posted|published|advertised|listed|(?:posting|publication|post|open|opening) date"
    r"|date of (?:posting|publication|issue)|posting (?:start|open)|job posting\W*$)"
    r"|(?P<start_date>\bstart|(?-i:Start)|commenc|\bbegin|joining|available from)",
    re.I,
)


def by_kind(text: str, spans: Iterable[Span], country: str | None) -> dict[str, datetime.date]:
    """The first date of each kind, which the words before it tell."""
    found: dict[str, datetime.date] = {}
    floor = 0
    for span in spans:
        nearby = _DATE.finditer(text, max(span.start - _REACH, floor), span.end + _REACH)
        for date in (each for each in nearby if each.start() < span.end and each.end() > span.start):
            lead = context.lead(text, date.start(), floor)
            if not re.search("[a-z]{4}", re.sub(r"(?i)\w+day|midnight|noon", "", lead)):
                lead = context.heading(text, date.start(), floor) + lead
            kind, floor = context.nearest(_CUES, lead), date.end()
            if kind and kind != "other" and kind not in found and (day := read(date[0], country)):
                found[kind] = day
    return found


def read(words: str, country: str | None) -> datetime.date | None:
    """Nothing without a day and a year, or where the day could be the month."""
    from dateutil.parser import parse

    if not (date := _DATE.search(words)):
        return None
    is_day_first: bool | None = False
    if (
        date["first"]
        and int(date["first"]) != int(date["second"])
        and max(map(int, date.group("first", "second"))) <= 12
    ):
        is_day_first = _writes_day_first(country) if country else None
    try:
        return None if is_day_first is None else parse(date[0], dayfirst=is_day_first).date()
    except ValueError:
        return None


@cache
def _writes_day_first(country: str) -> bool | None:
    """Unknown where the year usually comes first, as in Canada, since both other orders are then met."""
    from babel import Locale, UnknownLocaleError

    try:
        pattern = Locale.parse(f"und_{country}").date_formats["short"].pattern
    except UnknownLocaleError:
        return None
    return None if country == "CA" else {"d": True, "M": False}.get(pattern[0])
