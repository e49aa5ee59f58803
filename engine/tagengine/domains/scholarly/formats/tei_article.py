"""A manuscript as one `TEI`, in the shape of GROBID's `processFulltextDocument`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version

from tagengine.core.results import Result
from tagengine.domains.scholarly.formats import tei
from tagengine.domains.scholarly.formats.bibliography import (
    Work,
    own_affiliations,
    parts,
    trimmed_stretches,
    works,
)
from tagengine.domains.scholarly.formats.mending import mended_item
from tagengine.domains.scholarly.values.manuscripts import Author, Manuscript
from tagengine.formats.inline import escape
from tagengine.formats.writing.marks import element, leaf, lines
from tagengine.formats.writing.output import Frame, Ids
from tagengine.values import interpreted

FRAMES = tei.FRAMES | {
    "manuscript": Frame(f'<teiCorpus xmlns="{tei.NAMESPACE}"><teiHeader/>\n', "</teiCorpus>\n", str)
}

# With no date here, readers would take the first reference's for the paper's.
_MONOGRAPH = '<monogr><imprint><date type="published"/></imprint></monogr>'
_PUBLICATION = (
    '<publicationStmt><publisher/><availability status="unknown"><licence/></availability></publicationStmt>'
)


def records(result: Result, ids: Ids) -> Iterable[str]:
    if result.items is None:
        return tei.records(result, ids)
    attributes, style = {"xmlns": tei.NAMESPACE, "xml:id": ids.xml(result.id)}, tei.Style(ids)
    return [lines("TEI", [header(result, style), text(result, style)], attributes) + "\n"]


@cache
def release() -> str:
    return version("tagstream")


def header(result: Result, style: tei.Style, md5: str | None = None, when: str | None = None) -> str:
    """`md5` is the file's, and `when` the time of tagging."""
    known = interpreted(result, Manuscript)
    title = element("title", escape(known.title or ""), {"level": "a", "type": "main"})
    paper = [
        lines("analytic", [*_authors(result, known, style), title]),
        _MONOGRAPH,
        leaf("idno", md5, {"type": "MD5"}),
        leaf("idno", known.doi, {"type": "DOI"}),
    ]
    file = [element("titleStmt", title), _PUBLICATION, element("sourceDesc", lines("biblStruct", paper))]
    maker = {"version": release(), "ident": "tagstream"} | ({"when": when} if when else {})
    keywords = lines("keywords", (leaf("term", each) for each in known.keywords))
    profile = [
        lines("textClass", [keywords]),
        element("abstract", _division((known.abstract or "").split("\n"), style)),
    ]
    content = [
        lines("fileDesc", file),
        element("encodingDesc", element("appInfo", element("application", leaf("desc", "tagstream"), maker))),
        lines("profileDesc", profile),
    ]
    return lines("teiHeader", content)


def text(result: Result, style: tei.Style) -> str:
    known = interpreted(result, Manuscript)
    body = element("body", _division(known.body, style))
    annex = lines("div", [_division(known.back, style)], {"type": "annex"})
    listed = element("listBibl", "".join(["\n", *(tei.bibl_struct(work, style) for work in cited(result))]))
    return lines("text", [body, element("back", annex + element("div", listed, {"type": "references"}))])


def cited(result: Result) -> Iterator[Work]:
    return (work for part in parts(result, "citation") for work in works(mended_item(part)))


def _division(paragraphs: Iterable[str], style: tei.Style) -> str:
    return lines("div", (leaf("p", each, style.paragraph()) for each in paragraphs if each))


def _authors(result: Result, known: Manuscript, style: tei.Style) -> list[str]:
    """Each has their affiliations in full. Those of nobody stand in a last `author` with no name."""
    places = {
        part.id: "".join(tei.affiliations(part, trimmed_stretches(part), style))
        for part in own_affiliations(result)
    }
    taken = {id for author in known.authors for id in author.affiliations}
    return [
        *(_author(author, (places.get(id, "") for id in author.affiliations)) for author in known.authors),
        lines("author", (place.rstrip() for id, place in places.items() if id not in taken)),
    ]


def _author(author: Author, places: Iterable[str]) -> str:
    own = tei.name(author), leaf("email", author.email), leaf("idno", author.orcid, {"type": "ORCID"})
    return lines("author", [*own, *map(str.rstrip, places)])
