"""Parses other people's XML. No file or address that it names is ever opened."""

from __future__ import annotations

from functools import cache
from html.entities import html5
from typing import Any

from lxml import etree

from tagengine.formats import inline
from tagengine.formats.source import Source

# The ISO names of the Greek letters, in order. JATS has them; HTML, which has the other usual sets, does not.
_GREEK = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"


class _StandInDtd(etree.Resolver):
    """Answers for whatever DTD a file names, with the named characters alone."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string(_named_characters(), context, base_url=None)


def parse(source: Source) -> etree._Element:
    """The root, with comments and processing instructions kept and entities such as `&ndash;` expanded."""
    options: dict[str, Any] = {"resolve_entities": "internal", "load_dtd": True, "no_network": True}
    # Ids go unchecked: GROBID's own files have ones that XML forbids.
    parser = etree.XMLParser(strip_cdata=False, collect_ids=False, **options)
    parser.resolvers.add(_StandInDtd())
    content = source.whole()
    markup = content.lstrip()  # XML allows nothing before its declaration
    try:
        return etree.fromstring(markup if markup.startswith(b"<?xml") else content, parser)
    except etree.XMLSyntaxError as error:
        raise source.error(error.lineno or 1, inline.malformed(error)) from None


@cache
def _named_characters() -> str:
    names = {name[:-1]: characters for name, characters in html5.items() if name.endswith(";")}
    for code, name in enumerate(_GREEK.split(), ord("α")):
        names |= {f"{name}gr": chr(code), f"{name.upper()}gr": chr(code).upper()}
    return "".join(
        f'<!ENTITY {name} "{"".join(f"&#38;#{ord(each)};" for each in characters)}">'
        for name, characters in names.items()
        if name not in ("lt", "gt", "amp", "quot", "apos")
    )
