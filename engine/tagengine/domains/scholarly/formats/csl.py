"""CSL-JSON: an array of works, as pandoc, Zotero and citeproc read it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import msgspec

from tagengine.core.results import Result
from tagengine.domains.scholarly.formats.bibliography import Genre, genre, parts
from tagengine.domains.scholarly.values.citations import Citation
from tagengine.formats.writing.output import ARRAY, Ids
from tagengine.values import interpreted

FRAMES = {"citation": ARRAY, "manuscript": ARRAY}

TYPES: dict[Genre, str] = {
    "article": "article-journal",
    "paper": "paper-conference",
    "preprint": "article",
    "other": "document",
}


def records(result: Result, ids: Ids) -> Iterator[str]:
    for citation in parts(result, "citation"):
        yield msgspec.json.encode({"id": ids.unique(citation.id), **_work(citation)}).decode()


def _work(citation: Result) -> dict[str, Any]:
    known, kind = interpreted(citation, Citation), genre(citation)
    work = {
        "type": TYPES.get(kind, kind),
        "author": known.authors,
        "editor": known.editors,
        "title": known.title or known.booktitle,  # with no other title, the book itself is cited
        "container-title": known.journal or (known.title and known.booktitle),
        "collection-title": known.series,
        "volume": known.volume,
        "issue": known.issue,
        "publisher": known.publisher or known.institution,
        "publisher-place": known.location,
        "DOI": known.doi,
        "PMID": known.pmid,
        "URL": known.url,
        "note": known.note,
        "issued": known.year and {"date-parts": [[known.year]]},
        "page": "-".join(dict.fromkeys(filter(None, (known.first_page, known.last_page)))),
        "number": known.arxiv and f"arXiv:{known.arxiv}",
        "custom": {"text": citation.document.text},
    }
    return {name: value for name, value in work.items() if value}
