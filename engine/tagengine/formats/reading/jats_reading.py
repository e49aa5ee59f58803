"""Tagged JATS: each `mixed-citation` and `aff` as an example of the citations or affiliations task."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from lxml import etree

from tagengine.documents import Example
from tagengine.errors import InputError
from tagengine.formats.reading import markup, safe_xml
from tagengine.formats.reading.markup import Bounds, name
from tagengine.formats.source import Source
from tagengine.formats.writing import jats

_CITATION_LABELS = {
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
_IDENTIFIERS = {"doi": "doi", "pmid": "pubnum", "pmcid": "pubnum", "arxiv": "pubnum"}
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
_JOINTS = {
    "author": re.compile(r"(?:[\W_]|\b(?:and|und|et|y|Jr|Sr)\b)*"),
    "editor": re.compile(r"(?:[\W_]|\b(?:and|und|et|y|Jr|Sr)\b)*"),
    "date": re.compile(r"[\s,./–-]*"),
    "pages": re.compile(r"\s*(?:[‐-―−~-]+|to)?\s*"),
}
_PARTS = frozenset(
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


def example(element: etree._Element) -> Example:
    """The fields of one `mixed-citation` or `aff`. The text is the element's own, character for character."""
    if name(element) == "aff":
        text, found = markup.fields(element, _affiliation_label)
    elif name(element) == "mixed-citation":
        text, found = markup.fields(element, partial(_marked_citation_label, element))
        found = _joined(text, found)
    else:
        raise InputError(f"<{name(element)}> has no running text to learn from or tag; <mixed-citation> has")
    return markup.example(text, found, element.get("id") or _id_of_ref(element))


def examples(source: Source) -> Iterator[Example]:
    root = safe_xml.parse(source)
    items = [
        (markup.line(element), element)
        for element in root.iter("{*}mixed-citation", "{*}aff", "{*}element-citation", "{*}nlm-citation")
        if source.hints.wants("affiliation" if name(element) == "aff" else "citation")
        and not has_mixed_twin(element)
    ]
    if not items:
        raise source.error(markup.line(root), "this JATS has no <mixed-citation> or <aff> for the task")
    return source.parse(_without_layout, items)


def _without_layout(element: etree._Element) -> Example:
    for line_break in element.iter("{*}break"):
        line_break.text = "\n"
    for identifier in element.iter("{*}institution-id"):
        identifier.text = None  # never printed
    return markup.respaced(example(element), lambda run: "\n" in run)


def has_mixed_twin(element: etree._Element) -> bool:
    """Whether this is the structured copy of a reference that is also given as text."""
    siblings = element.xpath("../*[local-name() = 'mixed-citation']")
    return name(element) in ("element-citation", "nlm-citation") and bool(siblings)


def _id_of_ref(element: etree._Element) -> str | None:
    """The id of the `ref` that holds this citation and no other."""
    ref = next(element.iterancestors("{*}ref"), None)
    return ref.get("id") if ref is not None and len(ref.findall(".//{*}mixed-citation")) == 1 else None


def _marked_citation_label(citation: etree._Element, element: etree._Element) -> str | None:
    """The label, after a "+" if the element may continue the field before it."""
    label = _citation_label(citation, element)
    is_part = name(element) in _PARTS or (name(element) == "named-content" and label in _JOINTS)
    return f"+{label}" if label and is_part else label


def _citation_label(citation: etree._Element, element: etree._Element) -> str | None:
    match name(element):
        case "person-group":
            if len(element) and all(name(child) == "collab" for child in element.iterchildren("*")):
                return "collaboration"
            role = element.get("person-group-type", "author")
            return "editor" if "editor" in role or role in ("compiler", "transed") else "author"
        case "named-content" if element.get("content-type") in jats.ELEMENTS["citation"]:
            return element.get("content-type")  # stands in for an element that cannot hold italics or bold
        case "source":
            return "booktitle" if element.get("content-type") == "book" else _source_label(citation)
        case "comment" if any(name(each) in _CITATION_LABELS for each in element.iterdescendants("*")):
            return None  # "Available from: <ext-link>": the field is inside
        case "pub-id" | "object-id" | "ext-link" if (
            kind := (element.get("pub-id-type") or element.get("ext-link-type") or "").lower()
        ) in _IDENTIFIERS:
            return _IDENTIFIERS[kind]
    return _CITATION_LABELS.get(name(element))


def _source_label(citation: etree._Element) -> str:
    kind = citation.get("publication-type", "other").lower()
    beside = {name(element) for element in citation.iterdescendants("*")}
    if kind == "other" and not beside & {"chapter-title", "publisher-name"}:
        return "journal"
    return (
        "journal" if kind in ("journal", "periodical", "magazine", "newspaper", "preprint") else "booktitle"
    )


def _joined(text: str, found: list[Bounds]) -> list[Bounds]:
    joined: list[Bounds] = []
    for start, end, marked in found:
        label = marked.removeprefix("+")
        if (
            marked != label
            and joined
            and joined[-1][2] == label
            and _JOINTS[label].fullmatch(text, joined[-1][1], start)
        ):
            start = joined.pop()[0]
        if label in ("doi", "pubnum"):
            floor = max(start - 40, joined[-1][1] if joined else 0)
            start = prefix.start() if (prefix := _PREFIX.search(text, floor, start)) else start
        joined.append((start, end, label))
    return joined


def _affiliation_label(element: etree._Element) -> str | None:
    tag = name(element)
    if tag == "sup":
        parent = element.getparent()
        leads = parent is not None and name(parent) == "aff" and not (parent.text or "").strip()
        return "marker" if leads and next(element.itersiblings("*", preceding=True), None) is None else None
    if tag == "addr-line" and any(map(_affiliation_label, element.iterdescendants("*"))):
        return None  # only a wrapper
    kind, tag = (re.sub(r"[\W_]", "", each).lower() for each in (element.get("content-type", ""), tag))
    return _AFFILIATION_LABELS.get(kind) or _AFFILIATION_LABELS.get(tag)
