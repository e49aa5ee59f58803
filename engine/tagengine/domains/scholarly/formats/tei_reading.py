"""GROBID's TEI training files: each `bibl` and `affiliation` as an example."""

from __future__ import annotations

from collections.abc import Iterator

from lxml import etree

from tagengine.core.documents import Example
from tagengine.core.errors import InputError
from tagengine.domains.scholarly.formats import tei
from tagengine.domains.scholarly.formats.bibliography import wants
from tagengine.formats.reading import markup, safe_xml
from tagengine.formats.reading.markup import name
from tagengine.formats.source import Source

# By the element's name in lower case, with its level, unit or type or else without.
_LABELS = {
    **{
        " ".join([tag, *attributes.values()]).lower(): label
        for elements in tei.ELEMENTS.values()
        for label, (tag, attributes) in elements.items()
    },
    # Read, but never written so.
    "title": "title",
    "ptr": "url",
    "biblscope vol": "volume",
    "biblscope pp": "pages",
}
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


def examples(source: Source) -> Iterator[Example]:
    root = safe_xml.parse(source)
    for line_break in root.iter("{*}lb"):
        line_break.text = " "
    items = [
        (markup.line(each), each) for each in root.iter("*") if (kind := _kind(each)) and wants(source, kind)
    ]
    if not items:
        raise source.error(markup.line(root), "this TEI has no <bibl> or <affiliation> for the task")
    return source.parse(_example, items)


def _kind(element: etree._Element) -> str | None:
    if name(element) in ("bibl", "biblStruct"):  # in the header, they describe the file itself
        return None if list(element.iterancestors("{*}teiHeader", "{*}bibl")) else "citation"
    return "affiliation" if name(element) == "affiliation" and element.xpath("normalize-space()") else None


def _example(element: etree._Element) -> Example:
    if name(element) == "biblStruct" or element.get("key"):
        raise InputError(f"this <{name(element)}> has no running text, as GROBID's training files have")
    return markup.respaced(markup.example(*markup.fields(element, _label), element.get(_XML_ID)))


def _label(element: etree._Element) -> str | None:
    kind = element.get("level") or element.get("unit") or element.get("type")
    return _LABELS.get(f"{name(element)} {kind}".lower()) or _LABELS.get(name(element).lower())
