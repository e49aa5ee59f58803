"""Where the work is done, and on what kind of contract, in words from fixed lists."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_EMPLOYMENT_TYPES = {
    "full_time": r"full.?time|\bfull(?= ?(?:or|and|/|&|-) ?(?:or )?part)|\bf/?t\b",
    "part_time": r"part.?time|\bpart(?= ?(?:or|and|/|&|-) ?(?:or )?full)|\bp/?t\b",
    "permanent": r"permanent|\bperm\b",
    "contractor": r"contractor|freelanc|self.employed|\b(?:1099|c2c|c2h)\b|(?:^|[,/(] ?|\bor |w2 "
    r"|month )contract",
    "temporary": r"\btemp\b|temporary|fixed.?term|\bftc\b|seasonal|interim|locum|maternity cover|secondment",
    "intern": r"\bintern(?:ship)?s?\b",
    "volunteer": r"volunt",
    "per_diem": r"per.diem|\bprn\b",
    "other": r"apprentice|casual|zero.hour|\bbank\b|^other$",
}
_EMPLOYMENT_TYPE = re.compile("|".join(f"(?P<{name}>{signs})" for name, signs in _EMPLOYMENT_TYPES.items()))

_WORKPLACES = {
    "hybrid": ("hybrid",),
    "remote": ("remote", "work from home", "wfh", "home-based", "home based", "telecommute"),
    "on_site": (
        "on-site",
        "onsite",
        "on site",
        "in person",
        "in-person",
        "in-office",
        "office-based",
        "office based",
    ),
}
_REACH = 45
_MOST_MENTIONS = 20
_SAID_BEFORE = re.compile(
    r"(?:(?:location|workplace|(?:work|job|workplace|location) (?:type|mode|model|setting"
    r"|arrangement)) ?:[ *]*"
    r"|(?:role|position|job) (?:is|will be) (?:an? )?(?:based )?|(?:fully|100%\)?|completely|entirely) )$"
)
_SAID_AFTER = re.compile(
    r"(?:,? (?:full.time|part.time|contract|permanent))? (?:role|position|job|opportunity|internship)(?!s)"
    r"|(?<=hybrid) (?:work|schedule|remote)|(?<=hybrid) ?[:(,–-] ?[1-4] days?"
)
_DENIED = re.compile(r"\b(?:not?|non|never|isn.t)\b[ -](?:\w+ ){0,2}$")
_RULED_OUT = re.compile(r"\b(?:not?|non|isn.t)[ -](?:an? )?$", re.I)
_IN_PART = re.compile(r"\b(?:partly|partial(?:ly)?|[1-4] days?(?: (?:a|per) week)?) $")


def is_ruled_out(text: str, start: int) -> bool:
    """As in "this is not a permanent post"."""
    return bool(_RULED_OUT.search(text, max(start - _REACH, 0), start))


def employment_types(mentions: Iterable[str]) -> list[str]:
    found = {each.lastgroup for words in mentions for each in _EMPLOYMENT_TYPE.finditer(words.lower())}
    return [name for name in _EMPLOYMENT_TYPES if name in found]


def workplace(location: str, text: str) -> str | None:
    """What the location says, or else the text. Nothing if it says both remote and on site."""
    kinds = set(_workplaces(location.lower(), True)) or set(_workplaces(text.lower(), False))
    return "hybrid" if "hybrid" in kinds else kinds.pop() if len(kinds) == 1 else None


def _workplaces(text: str, is_location: bool) -> Iterator[str]:
    """Only mentions that are about the job: not "remote monitoring" or "on-site parking"."""
    for kind, phrases in _WORKPLACES.items():
        for phrase in phrases:
            end = 0
            for _ in range(_MOST_MENTIONS):
                if (start := text.find(phrase, end)) < 0:
                    break
                end = start + len(phrase)
                before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
                stands_alone = re.search(r"(?:^|[\n(|]|\n[^\n]* [-–]) *$", before) and re.match(
                    r" *(?:[\r\n)|]|$)", after
                )
                is_said = (
                    is_location or stands_alone or _SAID_BEFORE.search(before) or _SAID_AFTER.match(text, end)
                )
                if is_said and not _DENIED.search(before):
                    yield "hybrid" if _IN_PART.search(before) else kind
