"""CSL-JSON: an array of works, as pandoc, Zotero and citeproc read it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import msgspec

from tagengine.core.results import Result
from tagengine.domains.scholarly.formats.bibliography import Work, works
from tagengine.formats.writing.output import ARRAY, Ids

FRAMES = {"citation": ARRAY, "manuscript": ARRAY}

TYPES: dict[str | None, str] = {
    "article": "article-journal",
    "paper": "paper-conference",
    "preprint": "article",
    None: "document",
}


def records(result: Result, ids: Ids) -> Iterator[str]:
    for work in works(result):
        yield msgspec.json.encode({"id": ids.unique(work.result.id), **_item(work)}).decode()


def _item(work: Work) -> dict[str, Any]:
    known = work.known
    item = {
        "type": TYPES.get(known.type, known.type),
        "author": known.authors,
        "editor": known.editors,
        "title": work.title,
        "container-title": work.container,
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
        "accessed": known.accessed and {"date-parts": [[int(n) for n in known.accessed.split("-")]]},
        "page": "-".join(dict.fromkeys(filter(None, (known.first_page, known.last_page)))),
        "number": known.arxiv and f"arXiv:{known.arxiv}",
        "custom": {"text": work.text},
    }
    return {name: value for name, value in item.items() if value}
