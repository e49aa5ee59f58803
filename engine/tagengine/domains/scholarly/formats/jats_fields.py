"""The fields that JATS elements stand for, as a reader finds them and a seal foresees them."""

from __future__ import annotations

import re
from functools import lru_cache

from tagengine.formats.reading.markup import Bounds

CITATION_LABELS = {
    **dict.fromkeys(("name", "string-name", "surname", "given-names", "suffix", "etal"), "author"),
    **dict.fromkeys(("article-title", "chapter-title", "part-title", "data-title"), "title"),
    **dict.fromkeys(("year", "month", "day", "season", "date", "string-date"), "date"),
    **dict.fromkeys(("fpage", "lpage", "page-range", "elocation-id"), "pages"),
    **dict.fromkeys(("comment", "edition", "supplement"), "note"),
    **dict.fromkeys(("pub-id", "object-id", "isbn", "issn", "patent"), "pubnum"),
    **dict.fromkeys(("ext-link", "uri"), "url"),
    **dict.fromkeys(("publisher-loc", "conf-loc"), "location"),
    **{label: label for label in ("volume", "issue", "series", "institution")},
    "collab": "collaboration",
    "conf-name": "booktitle",
    "publisher-name": "publisher",
}
SOURCES = {"book": "booktitle", "title": "title", "journal": "journal"}
"""The label of a `source`, by its `content-type`."""
IDENTIFIERS = {"doi": "doi", "pmid": "pubnum", "pmcid": "pubnum", "arxiv": "pubnum"}
# JATS leaves this outside an identifier's element; the citations task has it inside the span.
_PREFIX = re.compile(r"(?i)(?:\b(?:doi|arxiv|pmid|pmcid)[\s:]*|(?:https?://)?(?:dx\.)?doi\.org/)+$")

# By element name or `content-type`, in lower case and without hyphens.
_AFFILIATION_LABELS = {
    **{label: label for label in ("institution", "department", "laboratory", "city", "region", "country")},
    **{label: label for label in ("marker", "street", "pobox", "postcode")},
    **dict.fromkeys(("dept", "division", "orgdivision", "orgdiv1", "orgdiv2", "faculty"), "department"),
    **dict.fromkeys(("postalcode", "zip", "zipcode"), "postcode"),
    **dict.fromkeys(("state", "province"), "region"),
    "label": "marker",
    "lab": "laboratory",
    "postbox": "pobox",
    "addrline": "street",
}

# JATS has an element for each part of these fields. What may stand between two parts of one field:
JOINTS = {
    "author": re.compile(r"(?:[\W_]|\b(?:and|und|et|y|Jr|Sr)\b)*"),
    "editor": re.compile(r"(?:[\W_]|\b(?:and|und|et|y|Jr|Sr)\b)*"),
    "date": re.compile(r"[\s,./–-]*"),
    "pages": re.compile(r"\s*(?:[‐-―−~-]+|to)?\s*"),
}
PARTS = frozenset(
    {
        "name",
        "string-name",
        "surname",
        "given-names",
        "suffix",
        "etal",
        "year",
        "month",
        "day",
        "season",
        "lpage",
    }
)


def joined(text: str, found: list[Bounds]) -> list[Bounds]:
    """A citation's fields from its elements. A "+" before a label lets it continue the field before it."""
    fields: list[Bounds] = []
    for start, end, marked in found:
        label = marked.removeprefix("+")
        if (
            marked != label
            and fields
            and fields[-1][2] == label
            and JOINTS[label].fullmatch(text, fields[-1][1], start)
        ):
            start = fields.pop()[0]
        if label in ("doi", "pubnum"):
            floor = max(start - 40, fields[-1][1] if fields else 0)
            start = prefix.start() if (prefix := _PREFIX.search(text, floor, start)) else start
        fields.append((start, end, label))
    return fields


@lru_cache(maxsize=256)
def affiliation_label(tag: str, content_type: str) -> str | None:
    kind, tag = (re.sub(r"[\W_]", "", each).lower() for each in (content_type, tag))
    return _AFFILIATION_LABELS.get(kind) or _AFFILIATION_LABELS.get(tag)
