"""Real affiliations from publishers' JATS, and real organisations from ROR, in GROBID's convention.

Publishers put a department and its university in one element, or a whole address, or tag nothing. So their
elements only say where phrases end and what they may be, and telling words and lexicons say the rest.
"""

from __future__ import annotations

import gzip
import html
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tagengine import Example, Span
from tagengine.core.task import LEXICONS
from tagengine.values.places import SHARED_NAMES, country_code, lookup_form

UNITS = frozenset({"institution", "department", "laboratory"})
ADDRESS = frozenset({"street", "pobox", "postcode", "city", "region"})

# The first to match decides. Centres and institutes may be either, so most are left unknown.
_TELLING_WORDS = {
    "pobox": r"^(P\.? ?O\.? ?Box|Box|Postfach|B\.?P\.?|Private Bag|Apartado) ?[\d ]+$",
    "department": r"^(The )?(D[eé]p(ar)?t|Dipartimento|Divisi|Facul|Section|Servi[cz]i?[eo] d|Abteilung"
    r"|Klinik für|Institut für|(Graduate )?School of|College of|Unit of|Program)"
    r"|(Department|Division)$",
    "laboratory": r"^(Laborat|Lab\b)|Key Lab|(?<!National) (Laboratory|Lab|Research Group)$",
    "street": r"\b(Street|Road|Avenue|Ave|Rd|Blvd|Boulevard|Drive|Lane|[Rr]ue|Via|Viale|Rua|Av|Calle)\b"
    r"|(stra(ss|ß)e|str\.|weg|laan|gatan|vej|-ro|-gil) ?\d|-(ku|gu|cho|dong)$|^\d+-\d\d?(-\d+)? [A-Z][a-z]+$",
    "institution": r"Univ|Hospital|H[oô]pital|Academy of|Institute of Technology|College( London)?$"
    r"|Institutet|Medical Cent(er|re)$|National Institutes of"
    r"|\b(Inc|Ltd|GmbH|LLC|Corporation|Trust|CNRS|INSERM)\.?$",
}
_OTHER_UNIT = (
    r"Univ|Hosp|Cent|Instit|School|College|Facul|Depart|Divis|Lab|Unit|Section|Program|Women|Clinic\b"
)
_OWN_COMMA = r"^[^,]+(, (Inc|Ltd|LLC)\.?|(, [\w ]+)?, [\w' ]*\b(and|&|et|und|y|e) (?!.*Univ)[^,]+)$"
_POSTCODE = (
    r"(?:[A-Z]{1,2}[-‐–])?\d{3,6}(?:[-‐– ]\d{2,4})?|\d\d-\d{3}|\d{4} ?[A-Z]{2}"
    r"|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
)
_PLACE = re.compile(rf"(?:({_POSTCODE}) )?(\D+?)(?: ({_POSTCODE}))?")
_ELEMENT = re.compile(r"<(institution|addr-line|named-content|country|city|state)(?=[ >])([^>]*)>(.*?)</\1>")
_STATED = {
    "organisation-division": "department", "dept": "department", "department": "department", "city": "city",
    "country-part": "region", "state": "region", "post-code": "postcode", "street": "street",
}  # fmt: skip


class Phrase(NamedTuple):
    text: str
    tag: str  # a label if the publisher gave one, "unit" for any organisation, or nothing


def records(path: Path) -> Iterator[Any]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


@cache
def lexicon(name: str) -> frozenset[str]:
    return frozenset((LEXICONS / f"{name}.txt").read_text("utf-8").splitlines())


def told_label(phrase: str) -> str | None:
    return next((label for label, words in _TELLING_WORDS.items() if re.search(words, phrase)), None)


def organisations(reference: Path) -> list[tuple[str, str, str]]:
    """Institutions' names, with their cities and country codes."""
    return [
        (name, each["city"], each["country"])
        for each in records(reference / "corpora" / "lists" / "organisations.jsonl.gz")
        for name in each["names"]
        if each["city"] and max(name) < "ɐ" and not re.search(r'[("#@{}]', name)
        if told_label(name) in (None, "institution")
        # What follows a comma is often a city or a parent organisation.
        if "," not in name or re.search(_OWN_COMMA, name)
    ]


def published(reference: Path) -> list[Example]:
    """Each one's id is its publisher's DOI prefix."""
    found = {}
    for path in sorted((reference / "corpora" / "articles").glob("*.jsonl.gz")):
        for article in records(path):
            for markup in re.findall(r"(?s)<aff(?: [^>]*)?>(.*?)</aff>", article["jats"]):
                if example := repaired(markup, article["doi"].partition("/")[0]):
                    found[example.text] = example
    return list(found.values())


def repaired(markup: str, publisher: str) -> Example | None:
    markup = re.sub(r"<institution-id.*?</institution-id>|<email.*", "", " ".join(markup.split()))
    markup = markup.removesuffix(" and")
    marker = re.match(r"<(label|sup)>(.*?)</\1>", markup)
    markup = markup[marker.end() :] if marker else markup
    phrases = list(_phrases(markup))
    # Several affiliations, one given twice, or a note.
    if len(phrases) < 2 or re.search("<sup|<label|verbatim", markup) or re.search("[;:]", _plain(markup)):
        return None
    text = _plain(marker[2]) if marker else ""
    spans, unknown = [Span(0, len(text), "marker")] * bool(text), set[str]()
    for at, phrase in enumerate(phrases):
        text += ", " if at else " " * bool(text)
        parts = list(_parts(phrase, phrases[at + 1 :], {span.label for span in spans}))
        if at and not parts and spans and spans[-1].label in UNITS and spans[-1].end == len(text) - 2:
            is_subject = spans[-1].label != "institution" and not re.search(_OTHER_UNIT, phrase.text)
            if is_subject or phrase.text.startswith("and "):
                unknown.add(spans.pop().label)  # its name may go on after the comma
        if not parts:
            unknown |= UNITS if phrase.tag == "unit" or not at else UNITS | ADDRESS
        spans += [Span(len(text) + start, len(text) + end, label) for start, end, label in parts]
        text += phrase.text
    return Example(
        text, spans, publisher, (UNITS | ADDRESS | {"marker", "country"}) - unknown if unknown else None
    )


def _plain(markup: str) -> str:
    return html.unescape(re.sub("<.*?>", "", markup)).strip(" ,;.")


def _phrases(markup: str) -> Iterator[Phrase]:
    """Elements that touch were printed with a comma between them."""
    pieces = _ELEMENT.split(markup)
    for before, element, attributes, content in zip(*[iter([*pieces, "", "", ""])] * 4, strict=True):
        yield from (Phrase(text, "") for text in _split(before))
        stated = _STATED.get(attributes.partition('content-type="')[2].partition('"')[0] or element)
        if stated and "," not in content:
            yield from (Phrase(text, stated) for text in _split(content))
        else:
            yield from (Phrase(text, "unit" * (element == "institution")) for text in _split(content))


def _split(markup: str) -> list[str]:
    """At commas, but not those of a list of subjects or before a company's form."""
    text = re.sub(
        r"\b(?:Department|Division|School|Faculty) of [^,]+((?:, \w+(?: \w+)?){0,2},? (?:and|&) [^,]+)",
        lambda found: found[0] if re.search(_OTHER_UNIT, found[1]) else found[0].replace(",", "\0"),
        _plain(markup),
    )
    pieces = re.split(r",(?! (?:Inc|Ltd|LLC)\b)", text)
    return [piece.strip().replace("\0", ",") for piece in pieces if piece.strip()]


def _parts(phrase: Phrase, later: list[Phrase], seen: set[str]) -> Iterator[tuple[int, int, str]]:
    """The spans in a phrase. None if its label is in doubt."""
    text, tag = phrase
    told = told_label(text)
    if re.search(r"Univ.* (School|College|Faculty)| (and|at) .*(Univ|Depart|Hospital)", text):
        return  # GROBID's corpus divides some of these
    if tag in ADDRESS or (told and not (told in ADDRESS and tag)):
        yield 0, len(text), tag if tag in ADDRESS else str(told)
    elif tag == "department":
        yield 0, len(text), tag
    elif tag or not (seen & UNITS or len(later) < 2):
        return
    elif re.fullmatch(_POSTCODE, text):
        yield 0, len(text), "postcode"
    elif (place := _PLACE.fullmatch(text)) and (label := _place_label(place[2], later, seen)):
        labels = {1: "postcode", 2: label, 3: "postcode"}
        yield from ((*place.span(group), label) for group, label in labels.items() if place[group])


def _place_label(name: str, later: list[Phrase], seen: set[str]) -> str | None:
    if lookup_form(name) in SHARED_NAMES and name in lexicon("regions"):
        return None
    if not later and country_code(name):
        return "country"
    if "city" in seen:
        return "region" if name.removesuffix(" Province") in lexicon("regions") else None
    is_last_city = not any(
        each.text in lexicon("cities") and each.text not in lexicon("regions") for each in later
    )
    return "city" if name in lexicon("cities") and is_last_city and len(later) < 4 else None
