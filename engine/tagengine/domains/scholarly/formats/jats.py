"""JATS 1.3: `mixed-citation` and `aff`. Stripping an element's tags gives its text back."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from tagengine.core.documents import Span, flatten
from tagengine.core.results import Result
from tagengine.domains.scholarly.formats import jats_article, jats_seal
from tagengine.domains.scholarly.formats.bibliography import (
    ET_AL,
    Work,
    only,
    own_affiliations,
    trimmed_stretches,
    works,
)
from tagengine.domains.scholarly.formats.mending import mended_item
from tagengine.domains.scholarly.values import citations, fields, identifiers, names
from tagengine.domains.scholarly.values.affiliations import Affiliations, stretches
from tagengine.formats.inline import FORBIDDEN
from tagengine.formats.writing.marks import Element, Mark, element, leaf, marked
from tagengine.formats.writing.output import Frame, Ids
from tagengine.values import interpreted, places
from tagengine.values.text import mended

Cite = Callable[[Work, bool], str]
"""Writes one reference, given whether its text began with the number that is now its `label`."""

DOUBTFUL_BELOW = 0.2
"""Low, because much of a model's doubt is about punctuation, which changes no value."""
DOUBTFUL = {"specific-use": jats_seal.FLAG}

# Each label's usual element, by kind of document. A finer one is taken where the text allows.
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

PUBLICATION_TYPES: dict[str | None, str] = {
    "article": "journal",
    "paper": "confproc",
    "chapter": "book",
    "dataset": "data",
    "webpage": "web",
    None: "other",
}
ACCESS_DATE = {"content-type": "access-date"}
# Fields that are found in the text, whatever the model tagged. `specific-use` is the label to read back.
_FOUND: dict[str, Element] = {
    "arxiv": ("pub-id", {"pub-id-type": "arxiv"}),
    "pmid": ("pub-id", {"pub-id-type": "pmid"}),
    "accessed": ("date-in-citation", ACCESS_DATE | {"specific-use": "date"}),
}

FRAMES = {
    "citation": Frame("<ref-list>\n", "</ref-list>\n"),
    "affiliation": Frame("<front-stub>\n", "</front-stub>\n"),
    "manuscript": jats_article.FRAME,
}

_REFINED = frozenset({"person-group", "string-date", "page-range"})
_FORBIDDEN = re.compile(f"[{FORBIDDEN}]")
_YEAR = re.compile(r"(?<!\d)(1[5-9][0-9]{2}|20[0-9]{2})(?:[a-z]\b|(?!\d))")
_PAGES = re.compile(r"(\w*+)(?<=\d)(?:\s*+[-‐‑‒–—−]++\s*+(\w++))?")
_E_LOCATOR = re.compile(r"e\d.*|[A-Za-z]{2}.*|0.*|\d{6,}")
_LABEL = r"(\[\d{1,4}\]|\(\d{1,3}\)|\d{1,3}[.)]?(?!\d))"
_OPENS_WITH_LABEL = re.compile(rf"[ \t]*+{_LABEL}(?:[ \t]++|(?<!\d))(?=.)")
_AROUND_LABEL = re.compile(r"\A[(\[]?(<label>[^<]*+</label>)[ .,:)\]]*+")
_CUED_NUMBER = re.compile(r"(?i)\b(?:art(?:icle|\.)|paper)\s(?:(?:no|nr|number|id)\b[.:]?\s?)?\Z")


def records(result: Result, ids: Ids, cite: Cite | None = None) -> Iterable[str]:
    cite = cite or _mixed_citation
    if result.items is None:
        if result.task.kind == "citation":
            return [_ref(result, None, ids, cite) + "\n"]
        return [f"{aff}\n" for _, aff in _affs(result, ids, is_item=False)]
    id, markers = ids.xml(result.id), _markers(result)
    affs = {part.id: dict(_affs(part, ids, is_item=True)) for part in own_affiliations(result)}
    refs = [
        _ref(mended_item(part), markers.get(start), ids, cite)
        for start, part in result.items
        if part.task.kind == "citation"
    ]
    return [jats_article.record(result, id, affs, refs)]


def tagging(result: Result) -> tuple[list[Span], list[Mark]]:
    """The fields of one citation or affiliation, and their elements: nested, and outer first."""
    if result.task.kind == "affiliation":
        return result.spans, _affiliation_marks(result)
    each = [_citation_tagging(work) for work in works(result)]
    return [span for spans, _ in each for span in spans], [mark for _, marks in each for mark in marks]


def publication_type(known: citations.Citation) -> str:
    return PUBLICATION_TYPES.get(known.type, str(known.type))


def title_element(work: Work) -> str:
    if work.known.type == "dataset":
        return "data-title"
    if work.container:
        return (
            "article-title"
            if work.known.type in ("article", "paper", "preprint", "webpage")
            else "chapter-title"
        )
    return "source" if work.known.type in ("book", "thesis", "report", "software") else "article-title"


def is_e_locator(page: str) -> bool:
    return bool(_E_LOCATOR.fullmatch(page)) and not page.isalpha()


def doubt(result: Result) -> str | None:
    """The text of a comment for a result that deserves a look. Its element then also takes `DOUBTFUL`."""
    if not result.spans:
        return " tagstream: check this; no fields were found "
    if result.confidence >= DOUBTFUL_BELOW:
        return None
    weakest = min(result.spans, key=lambda span: span.confidence)
    field = weakest.label if weakest.label in ELEMENTS[result.task.kind] else "tagging"
    return f" tagstream: check the {field} (confidence {weakest.confidence:.2f}) "


def _markers(manuscript: Result) -> dict[int, str]:
    """The number or key that stands before each reference, by where the reference begins."""
    return {
        start + after.start: mended(span.text)
        for start, stage in manuscript.walk()
        if stage.task.kind == "reference-list"
        for span, after in pairwise(stage.spans)
        if span.label == "marker" and any(map(str.isdigit, span.text))
    }


def _ref(result: Result, marker: str | None, ids: Ids, cite: Cite) -> str:
    text, (first, *more), label = result.document.text, works(result), leaf("label", marker)
    room = result.spans[0].start + 1 if result.spans and not marker else 0
    opening = _OPENS_WITH_LABEL.match(text, 0, room)
    if opening:
        label = element("label", opening[1]) + text[opening.end(1) : opening.end()]
        first = first._replace(start=opening.end())
    content = [label, cite(first, bool(opening)), *(cite(work, False) for work in more)]
    return element("ref", "".join(content), {"id": ids.xml(result.id)})


def _mixed_citation(work: Work, is_numbered: bool) -> str:
    text, (_, inside) = _writable(work.text), _citation_tagging(work)
    if work.start:
        inside = [mark._replace(start=mark.start - work.start, end=mark.end - work.start) for mark in inside]
    seal = jats_seal.seal(
        text, jats_seal.citation_fields(text, inside), bool(doubt(work.result)), is_numbered
    )
    content = marked(text, inside) + seal
    return flagged("mixed-citation", content, {"publication-type": publication_type(work.known)}, work.result)


def _citation_tagging(work: Work) -> tuple[list[Span], list[Mark]]:
    elements, title = ELEMENTS["citation"] | _FOUND, title_element(work)
    # A `source` says which label it stands for, unless the publication type does.
    elements["title"] = (title, {"content-type": "title"} if title == "source" else {})
    if work.known.type not in ("article", "preprint"):
        elements["journal"] = ("source", {"content-type": "journal"})
    spans = [span for span in _with_identifiers(work) if span.label in elements]
    marks, has_year, first_page = list[Mark](), False, work.known.first_page
    for span in spans:
        mark = Mark(span.start, span.end, *elements[span.label])
        if span.label == "accessed" and span.text:
            mark = mark._replace(attributes={**mark.attributes, "iso-8601-date": span.text})
        is_other = span.label == "date" and has_year
        if span.label == "pages" and first_page:  # a meeting's days may have been taken for pages too
            is_other = first_page not in work.result.document.text[span.start : span.end]
        finer = [mark] if is_other or mark.tag not in _REFINED else _refined(work.result, mark, set())
        has_year |= finer[-1].tag == "year"
        marks += finer
    return spans, marks


def _with_identifiers(work: Work) -> list[Span]:
    """The fields, with each bare identifier in place of the link or number that holds it."""
    text, start = work.result.document.text, work.start
    settled = fields.settled(text, work.result.spans, start, work.end)
    if not (bare := identifiers.find(work.text)):
        return settled
    found = flatten(Span(start + id.start, start + id.end, id.kind) for id in bare)
    ends, kept = [id.end for id in found], list[Span]()
    for span in settled:
        held = found[bisect_right(ends, span.start) : bisect_left(ends, span.end) + 1]
        if not (held := [id for id in held if id.start < span.end]):
            kept.append(span)
        elif span.label not in ("url", "doi", "pubnum", "accessed"):
            kept += fields.outside(text, span, held[0].start, held[-1].end)
    return sorted(kept + found, key=lambda span: span.start)


def _affiliation_marks(result: Result) -> list[Mark]:
    elements = ELEMENTS["affiliation"]
    countries = {each.country_code for each in interpreted(result, Affiliations).affiliations}
    usual = [
        Mark(span.start, span.end, *elements[span.label]) for span in result.spans if span.label in elements
    ]
    return [finer for mark in usual for finer in _refined(result, mark, countries)]


def _affs(result: Result, ids: Ids, is_item: bool) -> Iterator[tuple[str, str]]:
    """Each `aff`, after its id. Only a manuscript's item loses its separators."""
    text = _writable(result.document.text)
    for start, end, known in trimmed_stretches(result) if is_item else stretches(result):
        one = replace(only(result, known.start, known.end), values=Affiliations(affiliations=[known]))
        inside, id = _affiliation_marks(one), ids.xml(result.id)
        seal = jats_seal.seal(text, jats_seal.affiliation_fields(inside), bool(doubt(one)))
        content = marked(text, inside, start, end)
        if is_item:
            content = _AROUND_LABEL.sub(r"\1", content)
        yield id, flagged("aff", content + seal, {"id": id}, one)


def _writable(text: str) -> str:
    """The text as it will be read back."""
    return text if text.isprintable() else _FORBIDDEN.sub("\ufffd", text)


def flagged(tag: str, content: str, attributes: dict[str, str], result: Result) -> str:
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
    number = tag == "page-range" and citations.ARTICLE_NUMBER.fullmatch(field)
    is_cued = number and (
        number["cue"] or _CUED_NUMBER.search(result.document.text, max(0, start - 20), start)
    )
    if number and (is_cued or is_e_locator(number["number"])) and not field.startswith("pp"):
        return [Mark(start + number.start("number"), start + number.end("number"), "elocation-id")]
    if tag == "page-range" and (pages := _PAGES.fullmatch(field)):
        first = Mark(start, start + pages.end(1), "fpage")
        return [first, Mark(start + pages.start(2), end, "lpage")] if pages[2] else [first]
    if tag == "country":  # the rest of the address has decided which Congo or Georgia is meant
        meanings = places.SHARED_NAMES.get(places.lookup_form(field)) or [places.country_code(field)]
        if code := next((each for each in meanings if each in countries), None):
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
    if others := ET_AL.search(result.document.text, reached, end):
        yield Mark(*others.span(), "etal")
