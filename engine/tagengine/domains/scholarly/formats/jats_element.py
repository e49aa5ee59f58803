"""JATS with `element-citation`: a reference's values, without its printed text."""

from __future__ import annotations

from collections.abc import Iterable

from tagengine.core.results import Result
from tagengine.domains.scholarly.formats import jats, jats_article
from tagengine.domains.scholarly.formats.bibliography import Work
from tagengine.domains.scholarly.values.citations import Name
from tagengine.formats.writing.marks import element, leaf
from tagengine.formats.writing.output import Ids


def records(result: Result, ids: Ids) -> Iterable[str]:
    return jats.records(result, ids, _citation)


def _citation(work: Work, _is_numbered: bool) -> str:
    known, page = work.known, work.known.first_page
    is_locator = page and not known.last_page and jats.is_e_locator(page)
    content = [
        _group("author", known.authors, work.is_cut_short("author")),
        leaf("year", known.year, {"iso-8601-date": str(known.year)}),
        leaf(jats.title_element(work), known.title),
        _group("editor", known.editors, work.is_cut_short("editor")),
        leaf("source", known.journal or known.booktitle),
        leaf("series", known.series),
        leaf("volume", known.volume),
        leaf("issue", known.issue),
        leaf("elocation-id" if is_locator else "fpage", page),
        leaf("lpage", known.last_page),
        leaf("publisher-loc", known.location),
        leaf("publisher-name", known.publisher),
        leaf("institution", known.institution),
        *(leaf("pub-id", getattr(known, kind), {"pub-id-type": kind}) for kind in ("doi", "arxiv", "pmid")),
        *(leaf("pub-id", number, {"pub-id-type": "other"}) for number in work.numbers),
        leaf("uri", known.url),
        leaf("date-in-citation", known.accessed, jats.ACCESS_DATE | {"iso-8601-date": str(known.accessed)}),
        leaf("comment", work.note),
    ]
    kind = {"publication-type": jats.publication_type(known)}
    return jats.flagged("element-citation", "".join(content) or element("comment"), kind, work.result)


def _group(role: str, names: list[Name], has_more: bool) -> str:
    content = "".join(map(jats_article.name, names))
    return content and element("person-group", content + "<etal/>" * has_more, {"person-group-type": role})
