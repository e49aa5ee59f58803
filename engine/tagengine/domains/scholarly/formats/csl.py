"""CSL-JSON: an array of works, as pandoc, Zotero and citeproc read it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import orjson

from tagengine import values
from tagengine.core.results import Result
from tagengine.domains.scholarly.formats.bibliography import Genre, genre, parts
from tagengine.formats.writing.output import ARRAY, Ids

FRAMES = {"citation": ARRAY, "manuscript": ARRAY}

TYPES: dict[Genre, str] = {
    "article": "article-journal",
    "paper": "paper-conference",
    "preprint": "article",
    "other": "document",
}

# Each variable takes the first of these values that the citation has.
VARIABLES = {
    "author": ["authors"],
    "editor": ["editors"],
    "title": ["title"],
    "container-title": ["journal", "booktitle"],
    "collection-title": ["series"],
    "volume": ["volume"],
    "issue": ["issue"],
    "publisher": ["publisher", "institution"],
    "publisher-place": ["location"],
    "DOI": ["doi"],
    "PMID": ["pmid"],
    "URL": ["url"],
    "note": ["note"],
}


def records(result: Result, ids: Ids) -> Iterator[str]:
    for citation in parts(result, "citation"):
        yield orjson.dumps({"id": ids.unique(citation.id), **_work(citation)}).decode()


def _work(citation: Result) -> dict[str, Any]:
    known, kind = values.of(citation), genre(citation)
    if "title" not in known and "booktitle" in known:  # the book itself is cited
        known["title"] = known.pop("booktitle")
    work = {
        "type": TYPES.get(kind, kind),
        **{name: next(filter(None, map(known.get, keys)), None) for name, keys in VARIABLES.items()},
        "issued": "year" in known and {"date-parts": [[known["year"]]]},
        "page": "-".join(dict.fromkeys(known[key] for key in ("first_page", "last_page") if key in known)),
        "number": "arxiv" in known and f"arXiv:{known['arxiv']}",
        "custom": {"text": citation.document.text},
    }
    return {name: value for name, value in work.items() if value}
