"""JATS 1.3: `mixed-citation` and `aff`. Stripping an element's tags gives its text back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tagengine.core.documents import Span, flatten
from tagengine.core.results import Result
from tagengine.domains.scholarly.formats import jats_seal
from tagengine.domains.scholarly.formats.bibliography import Genre, genre, only, parts
from tagengine.domains.scholarly.values import identifiers, names
from tagengine.domains.scholarly.values.affiliations import Affiliations, stretches
from tagengine.formats.inline import FORBIDDEN
from tagengine.formats.writing.marks import Element, Mark, element, marked
from tagengine.formats.writing.output import Frame, Ids
from tagengine.values import interpreted, places

DOUBTFUL_BELOW = 0.7
DOUBTFUL = {"specific-use": jats_seal.FLAG}

# Each label's usual element, by kind of document. `marks` picks a finer one where the text allows.
ELEMENTS: dict[str, dict[str, Element]] = {
    "citation": {
        "author": ("person-group", {"person-group-type": "author"}),
        "editor": ("person-group", {"person-group-type": "editor"}),
        "collaboration": ("collab", {}),
        "title": ("article-title", {}),
        "journal": ("source", {}),
        "booktitle": ("source", {"content-type": "book"}),
        "series": ("series", {}),
        "date": ("string-date", {}),
        "volume": ("volume", {}),
        "issue": ("issue", {}),
        "pages": ("page-range", {}),
        "publisher": ("publisher-name", {}),
        "location": ("publisher-loc", {}),
        "institution": ("institution", {}),
        "note": ("comment", {}),
        "pubnum": ("pub-id", {"pub-id-type": "other"}),
        "doi": ("pub-id", {"pub-id-type": "doi"}),
        "url": ("uri", {}),
    },
    "affiliation": {
        "marker": ("label", {}),
        "institution": ("institution", {}),
        "department": ("institution", {"content-type": "department"}),
        "laboratory": ("institution", {"content-type": "laboratory"}),
        "street": ("addr-line", {}),
        "pobox": ("addr-line", {"content-type": "pobox"}),
        "postcode": ("postal-code", {}),
        "city": ("city", {}),
        "region": ("state", {}),
        "country": ("country", {}),
    },
}

PUBLICATION_TYPES: dict[Genre, str] = {
    "article": "journal",
    "paper": "confproc",
    "chapter": "book",
    "webpage": "web",
}

# The DTD demands these of an article. They are left empty, since the input does not say.
_FRONT = (
    "<front><journal-meta><journal-id/><issn/></journal-meta>"
    "<article-meta><title-group><article-title/></title-group></article-meta></front>"
)
FRAMES = {
    "citation": Frame("<ref-list>\n", "</ref-list>\n"),
    "affiliation": Frame("<front-stub>\n", "</front-stub>\n"),
    "manuscript": Frame(f'<article dtd-version="1.3">\n{_FRONT}\n', "</article>\n"),
}

_FORBIDDEN = re.compile(f"[{FORBIDDEN}]")
_ET_AL = re.compile(r"\bet\.? ?al\b\.?", re.I)
_YEAR = re.compile(r"(?<!\d)(1[5-9][0-9]{2}|20[0-9]{2})(?:[a-z]\b|(?!\d))")
_PAGES = re.compile(r"(\w*+)(?<=\d)(?:\s*+[-‐‑‒–—−]++\s*+(\w++))?")


def records(result: Result, ids: Ids) -> Iterable[str]:
    id = "" if result.items is None else ids.xml(result.id)
    affs = [aff for part in parts(result, "affiliation") for aff in _affs(part, ids)]
    refs = [_ref(part, ids) for part in parts(result, "citation")]
    if result.items is None:
        return affs + refs
    front, back = element("front-stub", "".join(["\n", *affs])), element("ref-list", "".join(["\n", *refs]))
    return [element("sub-article", f"\n{front}\n<back>{back}</back>\n", {"id": id}) + "\n"]


def marks(result: Result) -> list[Mark]:
    """The elements inside one citation or affiliation, nested and outer first. Unknown labels get none."""
    elements = ELEMENTS[result.task.kind]
    if result.task.kind == "affiliation":
        countries = {each.country_code for each in interpreted(result, Affiliations).affiliations}
    else:
        countries = set()
        elements = elements | ({"title": ("chapter-title", {})} if genre(result) == "chapter" else {})
    usual = [
        Mark(span.start, span.end, *elements[span.label]) for span in result.spans if span.label in elements
    ]
    return [finer for mark in usual for finer in _refined(result, mark, countries)]


def publication_type(result: Result) -> str:
    kind = genre(result)
    return PUBLICATION_TYPES.get(kind, kind)


def doubt(result: Result) -> str | None:
    """The text of a comment for a result that deserves a look. Its element then also takes `DOUBTFUL`."""
    if result.confidence >= DOUBTFUL_BELOW:
        return None
    if not result.spans:
        return " tagstream: check this; no fields were found "
    weakest = min(result.spans, key=lambda span: span.confidence)
    field = weakest.label if weakest.label in ELEMENTS[result.task.kind] else "tagging"
    return f" tagstream: check the {field} (confidence {weakest.confidence:.2f}) "


def _ref(result: Result, ids: Ids) -> str:
    text, inside = _writable(result.document.text), marks(result)
    seal = jats_seal.seal(text, jats_seal.citation_fields(text, inside), bool(doubt(result)))
    content = marked(text, inside) + seal
    citation = _flagged("mixed-citation", content, {"publication-type": publication_type(result)}, result)
    return element("ref", citation, {"id": ids.xml(result.id)}) + "\n"


def _affs(result: Result, ids: Ids) -> Iterator[str]:
    text = _writable(result.document.text)
    for start, end, known in stretches(result):
        one = replace(only(result, known.start, known.end), values=Affiliations(affiliations=[known]))
        inside = marks(one)
        seal = jats_seal.seal(text, jats_seal.affiliation_fields(inside), bool(doubt(one)))
        content = marked(text, inside, start, end) + seal
        yield _flagged("aff", content, {"id": ids.xml(result.id)}, one) + "\n"


def _writable(text: str) -> str:
    """The text as it will be read back."""
    return text if text.isprintable() else _FORBIDDEN.sub("\ufffd", text)


def _flagged(tag: str, content: str, attributes: dict[str, str], result: Result) -> str:
    if comment := doubt(result):
        return f"<!--{comment}-->{element(tag, content, attributes | DOUBTFUL)}"
    return element(tag, content, attributes)


def _refined(result: Result, mark: Mark, countries: set[str | None]) -> list[Mark]:
    start, end, tag, _ = mark
    field = result.document.text[start:end]
    if tag == "person-group":
        return [mark, *_names(result, start, end)]
    if tag == "string-date" and (year := _YEAR.search(field)):
        inner = Mark(start + year.start(), start + year.end(), "year", {"iso-8601-date": year[1]})
        return [inner] if year[0] == field else [mark, inner]
    if tag == "page-range" and (pages := _PAGES.fullmatch(field)):
        first = Mark(start, start + pages.end(1), "fpage")
        return [first, Mark(start + pages.start(2), end, "lpage")] if pages[2] else [first]
    if tag == "pub-id" and (found := identifiers.find(field)):
        bare = flatten(Span(start + id.start, start + id.end, id.kind) for id in found)
        return [Mark(id.start, id.end, tag, {"pub-id-type": id.label}) for id in bare]
    # The rest of the address decides whether Georgia is a country.
    if tag == "country" and (code := places.country_code(field)) and code in countries:
        return [Mark(start, end, tag, {"country": code})]
    return [mark]


def _names(result: Result, start: int, end: int) -> Iterator[Mark]:
    stage = names.stage(result, start, end)
    text, reached = stage.document.text, start
    for person in names.persons(stage):
        family = person.family
        if family.label == "organisation":
            yield Mark(start + family.start, reached := start + family.end, "collab")
            continue
        # A particle that is printed apart stays plain text, since a name has one surname.
        pieces = [Mark(start + family.start, start + family.end, "surname")]
        for tag, span in (("given-names", person.given), ("suffix", person.suffix)):
            if span:
                pieces.append(Mark(start + span.start, start + names.end_of(span, text), tag))
        pieces.sort()
        reached = max(pieces[-1].end, start + person.particle.end if person.particle else 0)
        yield Mark(pieces[0].start, reached, "string-name")
        yield from pieces
    if others := _ET_AL.search(result.document.text, reached, end):
        yield Mark(*others.span(), "etal")
