"""The date on which a source was looked at, which says nothing of when it was published."""

from __future__ import annotations

import re
from datetime import date
from typing import NamedTuple

# How each month's name begins, in the languages of the cues.
_MONTHS = (
    "jan jän ene gen sty led tammi oca ian янв січ",
    "feb fév fev lut úno helmi şub фев лют",
    "mar mär mrz maa mrt bře már мар бер",
    "apr avr abr kwi dub huhti nis ápr апр квіт",
    "may mai mag mei maj kvě touko máj мая май трав",
    "jun juin giu cze června kesä haz iun jún июн черв",
    "jul juil lug lip července heinä tem iul júl июл лип",
    "aug aoû aou ago sie srp elo ağu авг серп",
    "sep set wrz zář syys eyl szep сен вер",
    "oct okt ott out paź říj loka eki окт жовт",
    "nov lis marras kas noi ноя лист",
    "dec dez déc dic des gru pro joulu ara дек груд",
)
_NUMBERS = {stem: number for number, stems in enumerate(_MONTHS, 1) for stem in stems.split()}
_STEM = re.compile("|".join(sorted(_NUMBERS, key=len, reverse=True)), re.I)
_MONTH = rf"(?:{_STEM.pattern})[^\W\d]{{0,9}}+"
_YEAR, _DAY, _GAP = r"(?:199\d|20\d\d)", r"\d\d?(?:st|nd|rd|th|er|º)?", r"[\s,./–-]{0,4}+(?:(?:del?|of)\s)?"
_NUMERIC = (
    rf"{_YEAR}(?:\s?[./–-]\s?\d\d?){{2}}|\d\d?\s?[./-]\s?\d\d?\s?[./-]\s?(?:{_YEAR}|\d\d)|\d\d?[./]{_YEAR}"
    rf"|\d\d? \d\d?,? {_YEAR}"
)
_DATE = (
    rf"(?P<date>{_NUMERIC}|(?:{_DAY}{_GAP})?{_MONTH}{_GAP}(?:{_DAY}(?!\d){_GAP})?{_YEAR}"
    rf"|{_YEAR}(?:,?\s{_MONTH}(?:\.?\s\d\d?)?\b)?)(?!\d)"
)
_ENGLISH = r"access(?:ed)?|retrieved|visited|viewed|cited|consulted|downloaded"
_OTHERS = (
    r"(?:ab|auf)gerufen|abruf(?:datum)?|zugriff(?:sdatum)?|zugegriffen|(?:ein)?gesehen|besucht|geprüft|stand"
    r"|consult(?:ée?|ad[oa]|ato|a|ation|azione)|accédé|visit(?:é|ado|ato)|cit(?:é|ado|ato|\.)|ace?ss?ado"
    r"|ac{1,2}es{1,2}o|ac{1,2}edido|recuperado|geraadpleegd|bezocht|opgehaald|hämtad|läst|hentet|lest|besøgt"
    r"|tilgået|luettu|viitattu|haettu|dostępu?|accesat|letöltve|erişim|обращения|звернення"
)
_CUED = (  # slow to compile and seldom needed, so left to the cache of `re`
    "(?i)"
    rf"\b(?:(?:last|date(?: of)?|zuletzt|letzter|[uú]ltimo|fecha de|data|дата)\s)?"
    rf"(?:(?P<english>{_ENGLISH})|{_OTHERS})(?:\s(?:online|date|tarihi))?"
    rf"(?P<link>:?\s(?:from|at|via):?\s\S{{4,300}}+(?=\son\s))?"
    rf"[\s:,]{{0,4}}+(?:(?:on|in|am|vom|le|el|em|en|a|il|op|den|dnia)[\s:]{{1,3}}+)?[(\[]?{_DATE}"
)
_AFTER_LINK = re.compile(rf"(?:://|www\.)\S{{1,300}}+\s{{1,3}}[(\[](?P<date>{_NUMERIC})[)\]]")
# Every cue has one of these, which are much quicker to look for.
_SIGNS = (
    *("cces", "aces", "cced", "aced", "ccéd", "etriev", "isit", "iewed", "cit", "onsult", "ownload", "ruf"),
    *("griff", "sehen", "such", "prüf", "stand", "ecuper", "pleegd", "zocht", "haald", "ämtad", "läst"),
    *("hentet", "lest", "søgt", "gået", "ttu", "dost", "tölt", "eriş", "обращ", "зверн"),
)


class Access(NamedTuple):
    cue: int
    """Where the words that announce the date begin."""
    start: int
    end: int
    iso: str | None


def find(text: str, start: int, end: int) -> Access | None:
    lowered = text[start:end].lower()
    if "20" not in lowered and "199" not in lowered and "/" not in lowered:
        return None
    if any(map(lowered.__contains__, _SIGNS)) and (match := re.compile(_CUED).search(text, start, end)):
        cue = match.start("date" if match["link"] else 0)
        return Access(cue, *match.span("date"), _iso(match["date"], not match["english"]))
    if ("://" in lowered or "www." in lowered) and (match := _AFTER_LINK.search(text, start, end)):
        return Access(match.start("date"), *match.span("date"), _iso(match["date"], False))
    return None


def _iso(written: str, day_first: bool) -> str | None:
    """None where the order of day and month, or the century, would be a guess."""
    numbers = re.findall(r"\d+", written)
    year = next((int(number) for number in numbers if len(number) == 4), 0)
    rest = [int(number) for number in numbers if len(number) < 4]
    stems = (_STEM.match(word) for word in re.findall(r"[^\W\d]{3,}", written))
    if month := next((_NUMBERS.get(stem[0].lower()) for stem in stems if stem), None):
        rest.insert(0, month)
    elif len(rest) == 2 and len(numbers[0]) < 4:
        if max(rest) > 12:
            rest.sort()
        elif day_first or "." in written or rest[0] == rest[1]:
            rest.reverse()
        else:
            return None
    try:
        return date(year, *[*rest, 1, 1][:2]).isoformat()[: 4 + 3 * len(rest)]
    except ValueError:
        return None
