"""The years of experience that an advert asks for."""

from __future__ import annotations

import re

from tagengine.core.documents import Span
from tagengine.domains.jobs.values import context

_REACH = 20
_LONGEST_CAREER = 25
_WORDS = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
_COUNT = rf"\d\d?(?:\.\d)?|{_WORDS}"
_DURATION = re.compile(
    rf"(?<![\d,-])(?<!\d\.)(?<!ty )(?:(?=\d)|\b|(?-i:(?=[A-Z])))({_COUNT})(?: ?\(\w{{1,7}}\+?\)|\))?\+?"
    rf"(?: ?(?:[-–—]|to|or|and) ?(?:{_COUNT}|more)(?: \(\d+\))?)?(?: ?\+| plus)?[ -]?(year|yr|month)s?",
    re.I,
)
_CEILING_OR_AGE = re.compile(
    r"\b(?:up to|(?<!no )(?<!not )(?:less|fewer) than|under|not? more than|at most|max(?:imum|\.)?(?: of)?"
    r"|aged?(?: limit| range| requirement| of| is| between)*|(?:last|past|next|first|every|within|after)"
    r"|must be)(?:[: -]+(?:at least|over|minimum|min\.?))?[: -]*$",
    re.I,
)
_OF_SOMETHING_ELSE = re.compile(
    r"['’]?[ -]*(?:of age|old|(?:or|and) (?:older|over)(?! of| exp)|ago|in business|running"
    r"|anniversary|warranty"
    r"|(?:of )?(?:combined|collective|history|heritage|excellence|trading|operation\b)"
    r"|contract\b(?! \w+ experience)"
    r"|(?:of |in )[a-z ]{0,30} ha(?:s|ve) (?:made|taught|given) us|fixed[ -]term"
    r"|(?:college )?degree|apprenticeship)",
    re.I,
)
# Whoever is named last before the years has them.
_HOLDERS = re.compile(
    r"(?P<applicant>\b(?:you|your|candidates?|applicants?|someone|individual|person|must|should"
    r"|need\w*|requir\w+"
    r"|seek\w*|looking|hiring|opening|vacancy|role|position|want|ideal\w*|prefer\w*|minimum"
    r"|at least)\b(?:[^,.]{0,40}\b(?:has|brings)\b)?)"
    r"|(?P<employer>\b(?:we(?: have| bring|['’]ve)|our (?:\w+ ){1,2}(?:have|bring)"
    r"|(?<=\w )(?<!who )(?:has|brings)|boast\w*"
    r"|backed by|(?:building|built|drawing) on|celebrat\w+|founded|established in|serving"
    r"|offers(?! an? )|(?<!have )been"
    r"|^\W*for (?:over|more|nearly|almost)"
    r"|(?:company|firm|business|agency|provider|leader|practice|contractor|manufacturer"
    r"|organi[sz]ation|founders?|team)"
    r",? with|is an? (?![^,.]*(?:role|position))[^,.]{0,50} with)\b)",
    re.I,
)
# "Our 20 years", "Ost, with 20 years"
_OWNED = re.compile(
    r"(?:\b(?:[Oo]ur(?: \w+['’]s)?|[Ii]ts)|^(?:[A-Z][\w&]* ?){1,4}, with)(?: over| more than)? $"
)
_BOAST = re.compile(r"[^,.\n]{0,70}, (?!You|The (?:ideal|successful|right|candidate))(?:we\b|our\b|[A-Z])")


def years(text: str, span: Span) -> int | float | None:
    """The least that is asked for; nothing for a ceiling, an age or the employer's own years."""
    nearby = _DURATION.finditer(text, max(span.start - _REACH, 0), span.end + _REACH)
    for match in (each for each in nearby if each.end() > span.start and each.start() < span.end):
        lead = context.lead(text, match.start())
        count = (
            _WORDS.split("|").index(match[1].casefold())
            if match[1].isascii() and match[1].isalpha()
            else match[1]
        )
        if not (
            _CEILING_OR_AGE.search(lead[-40:])
            or _OF_SOMETHING_ELSE.match(text, match.end())
            or _OWNED.search(lead)
            or context.nearest(_HOLDERS, lead) == "employer"
            or (re.match(r"\W*With\b", lead) and _BOAST.match(text, match.end()))
            or str(count).isalpha()
        ):
            least = round(float(count) / (12 if match[2].lower() == "month" else 1), 2)
            return None if least > _LONGEST_CAREER else int(least) if least == int(least) else least
    return None
