"""Tagged JATS: each `mixed-citation` and `aff` as an example of the citations or affiliations task."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lxml import etree

from tagengine.core.documents import Example
from tagengine.core.errors import InputError
from tagengine.domains.scholarly.formats import jats, jats_fields
from tagengine.domains.scholarly.formats.bibliography import wants
from tagengine.formats.reading import markup, safe_xml
from tagengine.formats.reading.markup import name
from tagengine.formats.source import Source


def example(element: etree._Element) -> Example:
    """The fields of one `mixed-citation` or `aff`. The text is the element's own, character for character."""
    if name(element) == "aff":
        text, found = markup.fields(element, _affiliation_label)
    elif name(element) == "mixed-citation":
        text, found = markup.fields(element, partial(_marked_citation_label, element))
        found = jats_fields.joined(text, found)
    else:
        raise InputError(f"<{name(element)}> has no running text to learn from or tag; <mixed-citation> has")
    return markup.example(text, found, element.get("id") or _id_of_ref(element))


def examples(source: Source) -> Iterator[Example]:
    root = safe_xml.parse(source)
    items = [
        (markup.line(element), element)
        for element in root.iter("{*}mixed-citation", "{*}aff", "{*}element-citation", "{*}nlm-citation")
        if wants(source, "affiliation" if name(element) == "aff" else "citation")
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
    is_part = name(element) in jats_fields.PARTS or (
        name(element) == "named-content" and label in jats_fields.JOINTS
    )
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
            return jats_fields.SOURCES.get(element.get("content-type", "")) or _source_label(citation)
        case "date-in-citation" if element.get("specific-use") == "date":
            return "date"  # a publisher's own is no field: it may stand in an item that is still untagged
        case "comment" if any(
            name(each) in jats_fields.CITATION_LABELS for each in element.iterdescendants("*")
        ):
            return None  # "Available from: <ext-link>": the field is inside
        case "pub-id" | "object-id" | "ext-link" if (
            kind := (element.get("pub-id-type") or element.get("ext-link-type") or "").lower()
        ) in jats_fields.IDENTIFIERS:
            return jats_fields.IDENTIFIERS[kind]
    return jats_fields.CITATION_LABELS.get(name(element))


def _source_label(citation: etree._Element) -> str:
    kind = citation.get("publication-type", "other").lower()
    beside = {name(element) for element in citation.iterdescendants("*")}
    if kind == "other" and not beside & {"chapter-title", "publisher-name"}:
        return "journal"
    return (
        "journal" if kind in ("journal", "periodical", "magazine", "newspaper", "preprint") else "booktitle"
    )


def _affiliation_label(element: etree._Element) -> str | None:
    tag = name(element)
    if tag == "sup":
        parent = element.getparent()
        leads = parent is not None and name(parent) == "aff" and not (parent.text or "").strip()
        return "marker" if leads and next(element.itersiblings("*", preceding=True), None) is None else None
    if tag == "addr-line" and any(map(_affiliation_label, element.iterdescendants("*"))):
        return None  # only a wrapper
    return jats_fields.affiliation_label(tag, element.get("content-type", ""))
