"""Finds the affiliations among the lines of an author block."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from unicodedata import normalize

from tagengine.core.documents import Range
from tagengine.domains.scholarly.splitter.cues import MAX_ITEM_LENGTH, ORGANISATION, is_prose
from tagengine.domains.scholarly.splitter.lines import Line
from tagengine.domains.scholarly.splitter.markers import MARKER, RAISED, SIGN, trimmed
from tagengine.values.places import country_code

_NEXT_MARKER = re.compile(rf"(?:(?<=[;,.])\s{{1,9}}(?:and )?|\s(?=[{RAISED}]))(?=({SIGN}))")
_LEAD_IN = re.compile(r"(?i:(?:author )?affiliations?:|from the|(?:present|current) address:)\s*")
_NOTE = re.compile(
    rf"(?:(?<!\w){SIGN} ?)?(?:(?i:\b(?:(?:these|both|all|the) (?:\w+ ){{0,2}}authors|contributed equally"
    r"|equal(?:ly)? contribut|(?:joint|co-?|shared) ?(?:first|senior)"
    r"|(?:address |author )?(?:for )?[ck]orrespond"
    r"|to whom|e-?mails?\b|electronic (?:mail|address)"
    r"|(?:tel|telephone|phone|fax)\b|orcid|deceased|running (?:title|head)"
    r"|(?:received|accepted|submitted)\b|word count|funding|copyright))"
    r"|©|https?://|\{|(?<![\w.+-])[\w.+-]{1,64}@)"
)
_LOWER_CASE_WORD = re.compile(r"(?<!\S)(?!with|sans|voor|dell|degli|delle|pour|para)[a-z]{4,}\b")
_NAMES = re.compile(rf"[^\W\d_]{{2}}[ ,]?(?:\d\d?|[*∗†‡{RAISED}])(?:[,*†‡]| and |$)")
_PERSON = re.compile(r"(?:[^\W\d_a-z][^\s\d,]{0,30} ){1,3}[^\W\d_a-z][^\s\d,]{1,30}(?:, .*| and .*)?")
_UNFINISHED = re.compile(r"(?:[,&-]|\b(?:of|and|for|the|de|für|di))$")
# Princeton, NJ 08543 | D-52425 Jülich | Ottawa K2M 2K2 | Edinburgh EH4 2XU
_POSTAL = re.compile(
    r"[a-z.], (?:[A-Z.]{2,4}|[A-Z][a-z]+(?: [A-Z][a-z]+)?),? \d{5}\b|\b[A-Z]{1,2}-\d{4,5} [A-Z]"
    r"|\b[A-Z]\d[A-Z][ -]\d[A-Z]\d\b|\b[A-Z]{1,2}\d\d? \d[A-Z]{2}\b"
)
_ADDRESS = re.compile(r"\d{3}|^\d+ \w|, [A-Z]{2}\b")


def find(text: str, lines: Sequence[Line]) -> list[Range]:
    return [
        trimmed(text, *part)
        for start, end in _blocks(lines)
        for part in _parts(text, start, end)
        if _is_affiliation(text[slice(*part)])
    ]


def _blocks(lines: Sequence[Line]) -> Iterator[Range]:
    """Each run of lines that begins like an affiliation, up to any note."""
    start = end = 0
    before, in_note = "", False
    for position, line in enumerate(lines):
        text, marker = line.text[:MAX_ITEM_LENGTH], MARKER.match(line.text)
        lead_in = _LEAD_IN.match(text, marker.end() if marker else 0)
        note = _NOTE.search(text)
        own = text[lead_in.end() if lead_in else 0 : note.start() if note else None].rstrip()
        fresh = bool(line.apart or lead_in or (marker and not _is_house_number(own, before)))
        in_note = in_note and not fresh
        offset = line.start + (lead_in.end() if lead_in else 0)
        if before and own and not fresh and _continues(before, own):
            end, before = offset + len(own), own
        else:
            if end:
                yield start, end
            is_title = not (position or marker or lead_in or "," in own) and _precedes_names(lines)
            begins = own and not (in_note or is_title) and (marker or _is_affiliation(own))
            start, end, before = (offset, offset + len(own), own) if begins else (0, 0, "")
        if note:
            # The postal address under "Correspondence:" repeats an affiliation.
            before, in_note = "", in_note or (not own and "orrespond" in text and "@" not in text)
    if end:
        yield start, end


def _precedes_names(lines: Sequence[Line]) -> bool:
    following = (line.text[:300] for line in lines[1:3])
    return any(
        (_NAMES.search(text) or _PERSON.fullmatch(text))
        and not (_is_affiliation(text) or _ADDRESS.search(text))
        for text in following
    )


def _is_house_number(line: str, before: str) -> bool:
    return bool(before) and line[:1].isdigit() and not (ORGANISATION.search(line) or _is_whole(before))


def _is_whole(text: str) -> bool:
    return text.endswith(";") or _ends_in_country(text)


def _continues(before: str, line: str) -> bool:
    if _is_whole(before):
        return False
    if _UNFINISHED.search(before[-5:]) or line[0].islower():
        return True
    if ORGANISATION.search(line):
        wrapped = not (before.endswith(".") or ORGANISATION.match(line) or _ADDRESS.search(before[-12:]))
        return "," not in before or (wrapped and len(before) > 60)
    return bool(_ADDRESS.search(line) or _ends_in_country(line)) and not _NAMES.search(line)


def _ends_in_country(text: str) -> bool:
    last = text[-60:].rstrip(" .,;").rpartition(",")[2].strip(" \n0123456789-")
    return (len(last) > 2 or last in ("UK", "US")) and country_code(last) is not None


def _is_affiliation(text: str) -> bool:
    if is_prose(text):
        return False
    if _POSTAL.search(text) or ("," in text and _ends_in_country(text)):
        return len(_LOWER_CASE_WORD.findall(text)) < 3 or bool(ORGANISATION.search(text))
    return bool(ORGANISATION.search(text)) and len(_LOWER_CASE_WORD.findall(text)) <= text.count(",")


def _parts(text: str, start: int, end: int) -> Iterator[Range]:
    """Cut before each marker that follows the one before it in sequence."""
    cuts = [start]
    if first := MARKER.match(text, start, end):
        last = _rank(first[0])
        for match in _NEXT_MARKER.finditer(text, first.end(), end):
            if _rank(match[1]) == last + 1:
                cuts.append(match.end())
                last += 1
    return pairwise([*cuts, end])


def _rank(marker: str) -> int:
    sign = normalize("NFKC", marker).strip().strip("[]()^.")
    return int(sign) if sign.isdecimal() else ord(sign[0])
