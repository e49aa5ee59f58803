"""Bare DOIs, arXiv ids and PMIDs. Their syntax finds them more surely than a tagger's spans do."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple
from urllib.parse import unquote

from tagengine.values.text import expanded

_BREAK = r"(?:[ \t]*+\r?\n\s*+)?"
_DOI_START = re.compile(
    rf"10(?<![\d.]10) ?\.\s{{0,3}}\d{{1,9}}{_BREAK}\d{{0,9}}\s{{0,3}}(?:/|%2[Ff])\s{{0,3}}(?=[\w(])"
)
_DOI_RUN = re.compile(r"(?:(?!,\s*+[^\W\d])[^\s\"“”，。]){1,300}+")
_NEXT_LINE = re.compile(r"[ \t]*+\r?\n[ \t]*+(?=\S)")
_NEW_FIELD = re.compile(
    r"(?i)[(\[]?(?:pmid|pmc|pubmed|epub|arxiv|https?:|www\.|url\b|doi\b|is[bs]n|accessed|retrieved|available)"
    r"|[(\[]\D|\((?:19|20)\d\d\)\.?$"
)
_ARXIV = re.compile(
    rf"(?i:arxiv(?:\.org/(?:abs|pdf)/|[\s:.]{{0,5}}(?:(?:preprint|e-?prints?)[\s:,]{{0,3}})?)|\babs/)"
    rf"\s{{0,3}}(\d{{4}}\s{{0,2}}\.\s{{0,3}}\d(?:{_BREAK}\d){{3,4}}(?:v\d{{1,2}})?)(?!\d)"
    rf"|(?<![\w-])((?:(?:hep|astro|cond|gr|nucl|quant|math|chao|alg|q)-\s{{0,3}}[a-z]{{2,4}}|math|cs|physics|nlin)"
    rf"(?:\.[A-Z]{{2}})?\s{{0,2}}/\s{{0,3}}\d(?:{_BREAK}\d){{6}}(?:v\d{{1,2}})?)(?!\d)"
)
_OLD_ARXIV_SIGN = re.compile(rf"/\s{{0,3}}\d(?:{_BREAK}\d){{6}}")
# From its full stop, which is quick to find. Ids began in April 2007, and have had five digits since 2015.
_BARE_ARXIV = re.compile(
    r"\.(?=[0-9]{4})(?<=(?<![^\s(\[,;])\d\d(?:0[1-9]|1[0-2])\.)"
    r"(?:(?<=(?:0[7-9]|1[0-4])...)\d{4}|(?<=(?:1[5-9]|[23]\d)...)\d{5})(?:v\d\d?)?(?![\w/–-]|\.\w)"
)
# What announces some other number, or is a link or a DOI that the number continues.
_NOT_BEFORE_ARXIV = re.compile(
    r"(?i)(?:\b(?:pp?|s|no|nr|n|vol|art|article|number|version|report|patent|grant|doi|is[bs]n)[.:]?"
    r"|[\d§#№$€£:/-]|/\S*\.|\d \.)(?<!print:)\s*$"
)
_PMID = re.compile(
    rf"(?i:pmid|pubmed(?: id)?|pubmed\.ncbi\.nlm\.nih\.gov)[\s:=/#]{{0,5}}"
    rf"(\d{{1,9}}+(?:{_BREAK}\d{{1,7}}+(?![.)]\s++\w))?)"
)
# What a link adds to its DOI: a query or fragment; and at a publisher's, a version, a view or a file type.
_QUERY = re.compile(r"[?#&]\w")
_VIEW = re.compile(
    r"(?:(?<=\d{6})v\d\d?)?(?:[./+](?:abstract|full|fulltext|long|short|meta|e?pdf|html?|summary))*+/?$"
)
_CLOSERS = {")": "(", "]": "[", ">": "<", "}": "{"}


class Identifier(NamedTuple):
    kind: Literal["doi", "arxiv", "pmid"]
    value: str
    start: int
    end: int


def find(text: str) -> list[Identifier]:
    """In text order. An arXiv id may lie inside a DOI."""
    found, lowered = [], text.lower()
    reached = 0
    while ("/" in text or "%" in text) and (match := _DOI_START.search(text, reached)):
        reached = _without_link(text, match.start(), _doi_end(text, match.end()))
        value = expanded(unquote("".join(text[match.start() : reached].split())))
        if re.match(r"10\.\d{4,9}/.", value):
            found.append(Identifier("doi", value, match.start(), reached))
    if "arxiv" in lowered or ("/" in text and ("abs/" in lowered or _OLD_ARXIV_SIGN.search(text))):
        for match in _ARXIV.finditer(text):
            group = match.lastindex or 0
            found.append(Identifier("arxiv", "".join(match[group].split()), *match.span(group)))
    if (match := _BARE_ARXIV.search(text)) and not any(each.kind == "arxiv" for each in found):
        start = match.start() - 4
        is_taken = any(each.start <= start < each.end for each in found)
        if not is_taken and not _NOT_BEFORE_ARXIV.search(text, max(0, start - 60), start):
            found.append(Identifier("arxiv", text[start : match.end()], start, match.end()))
    if "pmid" in lowered or "pubmed" in lowered:
        for match in _PMID.finditer(text):
            pieces = match[1].split()
            value = "".join(pieces) if len("".join(pieces)) <= 8 else pieces[0]
            end = match.end(1) if value != pieces[0] else match.start(1) + len(value)
            found.append(Identifier("pmid", value, match.start(1), end))
    return sorted(found, key=lambda identifier: identifier.start) if len(found) > 1 else found


def _without_link(text: str, start: int, end: int) -> int:
    if not text.endswith(("/", "="), 0, start):
        return end
    end = query.start() if (query := _QUERY.search(text, start, end)) else end
    view = None if text.endswith("doi.org/", 0, start) else _VIEW.search(text, start, end)
    return view.start() if view else end


def _doi_end(text: str, start: int) -> int:
    end = run.end() if (run := _DOI_RUN.match(text, start)) else start + 1
    while (
        end - start < 300
        and (gap := _NEXT_LINE.match(text, end))
        and (run := _DOI_RUN.match(text, gap.end()))
    ):
        unfinished = text[end - 1] in "-_/(:" or text.count("(", start, end) > text.count(")", start, end)
        wordy = not re.search(r"\d|\w[./_-]\w", run[0])
        if text[end - 1] in ",;" or _NEW_FIELD.match(run[0]) or (wordy and not unfinished):
            break
        end = run.end()
    while end > start + 1 and (
        text[end - 1] in ".,;:'’"
        or (
            text[end - 1] in _CLOSERS
            and text.count(_CLOSERS[text[end - 1]], start, end) < text.count(text[end - 1], start, end)
        )
    ):
        end -= 1
    return end
