"""GROBID's HTTP API, so that its clients can be pointed at this service."""

from __future__ import annotations

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count

import orjson

from tagengine.core import layout
from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.core.results import Result
from tagengine.domains.scholarly.formats import bibtex, tei, tei_article
from tagengine.domains.scholarly.formats.bibliography import TASKS, Work, trimmed_stretches, works
from tagengine.domains.scholarly.values import names
from tagengine.domains.scholarly.values.citations import Citation
from tagengine.domains.scholarly.values.manuscripts import Manuscript
from tagengine.formats.reading.files import is_file, read_file
from tagengine.formats.writing.marks import Attributes, element, lines
from tagengine.formats.writing.output import Ids
from tagengine.pipeline.routes import Reply, Request, Route
from tagengine.values import interpreted
from tagengine.values.text import mended

XML, BIBTEX, PLAIN = "application/xml", "application/x-bibtex", "text/plain"

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = {"xmlns": tei.NAMESPACE}


@dataclass
class _Numbered(tei.Style):
    """GROBID's ids: b0, b1 and aff0, aff1."""

    paragraph_ids: bool = False
    _citations: Iterator[int] = field(default_factory=count)
    _affiliations: Iterator[int] = field(default_factory=count)

    def citation(self, id: str) -> Attributes:
        return {"xml:id": f"b{next(self._citations)}"}

    def affiliation(self, id: str) -> Attributes:
        return {"key": f"aff{next(self._affiliations)}"}

    def paragraph(self) -> Attributes:
        return {"xml:id": self.ids.unique("_p")} if self.paragraph_ids else {}


class _Alone(tei.Style):
    """What is parsed from one string has no id."""

    def citation(self, id: str) -> Attributes:
        return {}

    def affiliation(self, id: str) -> Attributes:
        return {}


def process_fulltext_document(request: Request) -> Reply:
    """As GROBID: the header, body and references of the PDF or DOCX file `input`, as TEI."""
    result, style = _manuscript(request), _style(request)
    return _tei(_header(request, result, style), tei_article.text(result, style))


def process_header_document(request: Request) -> Reply:
    """As GROBID: the title, authors and abstract of the file `input`, as TEI or BibTeX."""
    result = _manuscript(request)
    known = interpreted(result, Manuscript)
    if not (known.title or known.authors or known.abstract or known.doi):
        return _reply("", XML)
    if _wants_bibtex(request):
        return _reply(bibtex.own_entry(result), BIBTEX)
    return _tei(_header(request, result, _style(request)), "<text/>")


def process_references(request: Request) -> Reply:
    """As GROBID: the references of the file `input`, as TEI or BibTeX."""
    return _listed(request, list(tei_article.cited(_manuscript(request))))


def process_citation(request: Request) -> Reply:
    """As GROBID: the reference in `citations`, as a `biblStruct` or BibTeX."""
    found = _citations(request, _texts(request, "citations")[:1])
    if not found or _wants_bibtex(request):
        return _listed(request, found)
    return _reply(tei.bibl_struct(found[0], _Alone(Ids(), _is_on(request, "includeRawCitations"))), XML)


def process_citation_list(request: Request) -> Reply:
    """As GROBID: one entry for each `citations` field, in their order, as TEI or BibTeX."""
    return _listed(request, _citations(request, _texts(request, "citations")))


def process_affiliations(request: Request) -> Reply:
    """As GROBID: an `affiliation` for each one in `affiliations`."""
    style = _Alone(Ids(), raw_affiliations=False)
    found = [
        each
        for result in _parsed(request, TASKS["affiliation"], "affiliations")
        if result.spans
        for each in tei.affiliations(result, trimmed_stretches(result), style)
    ]
    return _reply(element("xml", "".join(["\n", *found])) + "\n" if len(found) > 1 else "".join(found), PLAIN)


def process_header_names(request: Request) -> Reply:
    """As GROBID: a `persName` for each author in `names`, a paper's byline."""
    found = (name for result in _parsed(request, names.TASK, "names") for name in names.listed(result))
    return _reply("".join(f"{tei.name(name, _NAMESPACE)}\n" for name in found if not name.literal), PLAIN)


def process_citation_names(request: Request) -> Reply:
    """As GROBID: a `persName` for each author in `names`, from a reference."""
    return process_header_names(request)


def isalive(_: Request) -> Reply:
    """As GROBID: `true`."""
    return _reply("true", PLAIN)


def version(_: Request) -> Reply:
    """The version of tagstream, in the fields that GROBID has for its own."""
    return Reply(
        orjson.dumps({"version": tei_article.release(), "revision": "tagstream"}), "application/json"
    )


def _manuscript(request: Request) -> Result:
    first, last = (_page(request, name) for name in ("start", "end"))
    content = _field(request, "input")[0]
    is_whole = is_file(content) and not (first or last)
    return request.tag("manuscript", [content if is_whole else _pages(read_file(content), first, last)])[0]


def _page(request: Request, name: str) -> int | None:
    """GROBID's clients send -1 for no limit."""
    given = _texts(request, name)[0] if request.form(name) else "-1"
    try:
        return page if (page := int(given)) > 0 else None
    except ValueError:
        raise InputError(f"`{name}` must be a page's number.") from None


def _pages(document: Document, first: int | None, last: int | None) -> Document:
    paged = [each for each in document.layout if each.page] if first or last else []
    if not paged:
        return document
    numbers = [each.page or 0 for each in paged]
    kept = paged[bisect_left(numbers, first or 1) : bisect_right(numbers, last or numbers[-1])]
    if not kept:
        raise InputError(f"No page from `start` to `end` has text. The last that has is {numbers[-1]}.")
    start, end = kept[0].start, kept[-1].end
    return Document(document.text[start:end], layout=layout.sliced(document.layout, start, end))


def _parsed(request: Request, task: str, name: str) -> list[Result]:
    text = mended(_texts(request, name)[0])
    return request.tag(task, [Document(text)]) if text else []


def _citations(request: Request, given: Iterable[str]) -> list[Work]:
    """Exactly one for each string, since clients pair them by position; but none if all are blank."""
    texts = list(map(mended, given))
    if not any(texts):
        return []
    results = request.tag(TASKS["citation"], [Document(text) for text in texts if text])
    found = (next(works(result))._replace(end=len(result.document.text)) for result in results)
    blank = Work(0, 0, Result(Document(""), results[0].task, results[0].model, []), Citation())
    return [next(found) if text else blank for text in texts]


def _listed(request: Request, cited: list[Work]) -> Reply:
    style = _style(request)
    if not cited or _wants_bibtex(request):
        return _reply("\n".join(bibtex.entry(work, style.ids, style.raw_citations) for work in cited), BIBTEX)
    listed = element("listBibl", "".join(["\n", *(tei.bibl_struct(work, style) for work in cited)]))
    return _tei("<teiHeader/>", element("text", "<front/><body/>" + element("back", element("div", listed))))


def _header(request: Request, result: Result, style: tei.Style) -> str:
    md5 = hashlib.md5(_field(request, "input")[0], usedforsecurity=False).hexdigest().upper()
    return tei_article.header(result, style, md5, f"{datetime.now(UTC):%Y-%m-%dT%H:%M%z}")


def _style(request: Request) -> tei.Style:
    flags = ("includeRawCitations", "includeRawAffiliations", "generateIDs")
    raw_citations, raw_affiliations, paragraph_ids = (_is_on(request, name) for name in flags)
    return _Numbered(Ids(), raw_citations, raw_affiliations, paragraph_ids)


def _field(request: Request, name: str) -> list[bytes]:
    if not (values := request.form(name)):
        raise InputError(f"The form has no field `{name}`.")
    return values


def _texts(request: Request, name: str) -> list[str]:
    try:
        return [value.decode("utf-8-sig") for value in _field(request, name)]
    except UnicodeDecodeError:
        raise InputError(f"The field `{name}` is not in UTF-8.") from None


def _is_on(request: Request, name: str) -> bool:
    return bool(request.form(name)) and _texts(request, name)[0].lower() in ("1", "true")


def _wants_bibtex(request: Request) -> bool:
    return next((each for each in request.accepted if each in (XML, BIBTEX)), XML) == BIBTEX


def _tei(header: str, text: str) -> Reply:
    return _reply(f"{_DECLARATION}{lines('TEI', [header, text], _NAMESPACE)}\n", XML)


def _reply(text: str, media_type: str) -> Reply:
    return Reply(text.encode(), media_type)


ROUTES = {
    "/api/processFulltextDocument": Route("POST", process_fulltext_document),
    "/api/processHeaderDocument": Route("POST", process_header_document),
    "/api/processReferences": Route("POST", process_references),
    "/api/processCitation": Route("POST", process_citation),
    "/api/processCitationList": Route("POST", process_citation_list),
    "/api/processAffiliations": Route("POST", process_affiliations),
    "/api/processHeaderNames": Route("POST", process_header_names),
    "/api/processCitationNames": Route("POST", process_citation_names),
    "/api/isalive": Route("GET", isalive),
    "/api/version": Route("GET", version),
}
