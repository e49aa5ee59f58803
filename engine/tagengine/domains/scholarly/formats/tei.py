"""TEI as GROBID's service returns it: `biblStruct` and `affiliation`, with the input in a note."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tagengine.core.documents import Span
from tagengine.core.results import Result
from tagengine.domains.scholarly.formats.bibliography import Work, only, works
from tagengine.domains.scholarly.values.affiliations import Affiliation, stretches
from tagengine.domains.scholarly.values.citations import Name
from tagengine.formats.writing.marks import Attributes, Element, Mark, element, leaf, marked
from tagengine.formats.writing.output import Frame, Ids

# Each label's element in GROBID's training files, by kind of document.
ELEMENTS: dict[str, dict[str, Element]] = {
    "citation": {
        "author": ("author", {}),
        "editor": ("editor", {}),
        "collaboration": ("orgName", {"type": "collaboration"}),
        "title": ("title", {"level": "a"}),
        "journal": ("title", {"level": "j"}),
        "booktitle": ("title", {"level": "m"}),
        "series": ("title", {"level": "s"}),
        "date": ("date", {}),
        "volume": ("biblScope", {"unit": "volume"}),
        "issue": ("biblScope", {"unit": "issue"}),
        "pages": ("biblScope", {"unit": "page"}),
        "publisher": ("publisher", {}),
        "location": ("pubPlace", {}),
        "institution": ("orgName", {}),
        "note": ("note", {}),
        "pubnum": ("idno", {}),
        "doi": ("idno", {"type": "DOI"}),
        "url": ("ptr", {"type": "web"}),
    },
    "affiliation": {
        "marker": ("marker", {}),
        "department": ("orgName", {"type": "department"}),
        "laboratory": ("orgName", {"type": "laboratory"}),
        "institution": ("orgName", {"type": "institution"}),
        "street": ("addrLine", {}),
        "pobox": ("postBox", {}),
        "postcode": ("postCode", {}),
        "city": ("settlement", {}),
        "region": ("region", {}),
        "country": ("country", {}),
    },
}
_ORGANISATIONS = ("department", "laboratory", "institution")
_ADDRESS = ("street", "pobox", "postcode", "city", "region")
_IDENTIFIERS = {"doi": "DOI", "arxiv": "arXiv", "pmid": "PMID"}


def _nested(path: str) -> Frame:
    tags = path.split("/")
    return Frame(
        "".join(f"<{tag}>" for tag in tags) + "\n", "".join(f"</{tag}>" for tag in tags[::-1]) + "\n"
    )


NAMESPACE = "http://www.tei-c.org/ns/1.0"
_ROOT = f'<TEI xmlns="{NAMESPACE}">'
_AUTHOR = _nested("teiHeader/fileDesc/sourceDesc/biblStruct/analytic/author")
_LIST = _nested("text/back/div/listBibl")
_ANALYTIC = _nested("teiHeader/fileDesc/sourceDesc/biblStruct/analytic")
FRAMES = {
    "citation": Frame(f"{_ROOT}<teiHeader/>{_LIST.header}", f"{_LIST.footer}</TEI>\n"),
    "affiliation": Frame(f"{_ROOT}{_AUTHOR.header}", f"{_AUTHOR.footer}</TEI>\n"),
}
INLINE_FRAMES = {
    "citation": FRAMES["citation"],
    "affiliation": Frame(f"{_ROOT}{_ANALYTIC.header}", f"{_ANALYTIC.footer}</TEI>\n"),
}


@dataclass
class Style:
    """What GROBID's routes write otherwise than the format does."""

    ids: Ids
    raw_citations: bool = True
    raw_affiliations: bool = True

    def citation(self, id: str) -> Attributes:
        return {"xml:id": self.ids.xml(id)}

    def affiliation(self, id: str) -> Attributes:
        return {"key": self.ids.unique(id)}

    def paragraph(self) -> Attributes:
        return {}


def records(result: Result, ids: Ids) -> Iterable[str]:
    if result.task.kind == "affiliation":
        return affiliations(result, stretches(result), Style(ids))
    return (bibl_struct(work, Style(ids)) for work in works(result))


def inline_records(result: Result, _ids: Ids) -> Iterator[str]:
    """The form of GROBID's training files: the text as it stands, with tags in it."""
    text, elements = result.document.text, ELEMENTS[result.task.kind]

    def marks(spans: list[Span]) -> list[Mark]:
        return [Mark(span.start, span.end, *elements[span.label]) for span in spans if span.label in elements]

    if result.task.kind == "citation":
        for work in works(result):
            yield element("bibl", marked(text, marks(work.result.spans), work.start, work.end)) + "\n"
    else:
        for start, end, known in stretches(result):
            spans = only(result, known.start, known.end).spans
            yield element("author", element("affiliation", marked(text, marks(spans), start, end))) + "\n"


def bibl_struct(cited: Work, style: Style) -> str:
    known = cited.known

    def fields(*labels: str) -> str:
        return "".join(_field("citation", label, getattr(known, label)) for label in labels)

    container = fields("journal", "booktitle", "series")
    is_part = container and (known.title or known.journal or known.series)
    work = [
        leaf("title", known.title, {"level": "a" if is_part else "m", "type": "main"}),
        "" if is_part else container,
        *(element("author", name(person)) for person in known.authors),
        *(leaf("idno", getattr(known, key), {"type": kind}) for key, kind in _IDENTIFIERS.items()),
        *(leaf("idno", number) for number in cited.numbers),
        element("ptr", "", {"target": known.url}) if known.url else "",
    ]
    year = known.year
    imprint = [
        fields("publisher", "location", "volume", "issue"),
        _pages(known.first_page, known.last_page),
        leaf("date", year, {"type": "published", "when": str(year)}),
        leaf("date", known.accessed, {"type": "accessed", "when": str(known.accessed)}),
    ]
    monograph = [
        *([container] if is_part else work),
        *(element("editor", name(person)) for person in known.editors),
        element("imprint", "".join(imprint)),
        element("respStmt", fields("institution")) if known.institution else "",
    ]
    content = [
        element("analytic", "".join(work)) if is_part else "",
        element("monogr", "".join(monograph)),
        fields("note"),
        leaf("note", style.raw_citations and cited.text, {"type": "raw_reference"}),
    ]
    return element("biblStruct", "".join(content), style.citation(cited.result.id)) + "\n"


def name(person: Name, attributes: Attributes | None = None) -> str:
    if person.literal:
        return _field("citation", "collaboration", person.literal)
    given = (person.given or "").replace(".-", "-").replace(".", " ").split()
    if len(given) == 1 and len(given[0]) <= 3 and given[0].isalpha() and given[0].isupper():
        given = list(given[0])  # initials run together: Ng AB
    forenames = [leaf("forename", each, {"type": "middle" if n else "first"}) for n, each in enumerate(given)]
    rest = leaf("surname", person.family) + leaf("genName", person.suffix)
    return element("persName", "".join(forenames) + rest, attributes or {})


def _pages(first: str | None, last: str | None) -> str:
    if first and last:
        return element("biblScope", "", {"unit": "page", "from": first, "to": last})
    return _field("citation", "pages", first)


def affiliations(
    result: Result, found: Iterable[tuple[int, int, Affiliation]], style: Style
) -> Iterator[str]:
    """With spaces between the fields, for readers that take an element's whole text."""
    for start, end, known in found:
        one = only(result, known.start, known.end)
        markers = [Mark(span.start, span.end, "label") for span in one.spans if span.label == "marker"]
        raw = element("note", marked(one.document.text, markers, start, end), {"type": "raw_affiliation"})
        address = [
            *(_field("affiliation", label, getattr(known, label)) for label in _ADDRESS),
            leaf("country", known.country, {"key": known.country_code} if known.country_code else {}),
        ]
        content = [
            raw if style.raw_affiliations or not one.spans else "",
            *(
                _field("affiliation", label, each)
                for label in _ORGANISATIONS
                for each in getattr(known, label)
            ),
            element("address", _spaced(address)) if any(address) else "",
        ]
        yield element("affiliation", _spaced(content), style.affiliation(result.id)) + "\n"


def _spaced(elements: Iterable[str]) -> str:
    return " ".join(filter(None, elements))


def _field(kind: str, label: str, value: object) -> str:
    tag, attributes = ELEMENTS[kind][label]
    return leaf(tag, value, attributes)
