"""The text that a browser would show for an HTML page or fragment."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping
from typing import Any

from lxml import etree
from msgspec.structs import replace

from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.core.layout import Run, Stretch, joined

MAX_DEPTH = 250

_BLOCKS = (
    "address|article|aside|blockquote|body|br|caption|dd|details|div|dl|dt|fieldset|figcaption|figure|footer"
    "|form|h1|h2|h3|h4|h5|h6|header|hr|html|legend|li|main|nav|ol|p|pre|section|summary|table|tr|ul"
)
_UNSEEN = {
    "title",
    "script",
    "style",
    "template",
    "noscript",
    "iframe",
    "svg",
    "canvas",
    "select",
    "datalist",
}
_GAPS = dict.fromkeys(_BLOCKS.split("|"), "\n") | {"td": " ", "th": " "}
_REGIONS = ("nav", "footer", "aside")  # whose role also holds for the headings and lists inside
_ROLES = "h1|h2|h3|h4|h5|h6|li|dt|dd|th|td|caption|figcaption|blockquote|pre|address|header|button|label"
_LOOKS: dict[str, dict[str, Any]] = {
    **{tag: {"role": tag} for tag in (*_REGIONS, *_ROLES.split("|"))},
    **{tag: {"bold": True} for tag in ("b", "strong")},
    **{tag: {"italic": True} for tag in ("i", "em", "cite")},
    "sup": {"raised": True},
}

# Most opening tags prove nothing: plain text has <ADDRESS> placeholders, and "know a <div> from a <span>".
_HTML = re.compile(
    rf"<!doctype html|<(?:br|p|li) ?/?>|</(?:{_BLOCKS}|script|style|a|b|i|u|em|strong|span|font|td)>", re.I
)
_BLOCK = re.compile(rf"</?(?:{_BLOCKS})[\s/>]", re.I)
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden)", re.I)


def visible(document: Document) -> Document:
    """With each block as a line, and a layout. A document that is not HTML comes back as it is."""
    if not _HTML.search(text := document.text):
        return document
    # Without blocks, the text's own line breaks are all the layout that it has.
    page = _Page(keeps_lines=not _BLOCK.search(text))
    parser = etree.HTMLParser(target=page, encoding="utf-8", no_network=True)  # type: ignore[arg-type]
    etree.fromstring(text.lstrip("\ufeff").encode(errors="replace"), parser)
    text, layout = joined(page.runs)
    return dataclasses.replace(document, text=text, layout=layout)


# Ours, since lxml's text_content runs blocks together, and inscriptis adds bullets and shows hidden elements.
class _Page:
    """Takes the parser's events, in which every element is closed."""

    def __init__(self, keeps_lines: bool) -> None:
        self.runs: list[Run] = []
        self.gap = ""  # the widest white space since the last run
        self.open = [(False, keeps_lines, Stretch(0, 0))]  # hidden, keeps its lines, and its look

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self.open) > MAX_DEPTH:
            raise InputError(f"the HTML is nested more than {MAX_DEPTH} deep")
        hidden, keeps_lines, look = self.open[-1]
        hides = attributes and ("hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", "")))
        if tag in _LOOKS and not (look.role in _REGIONS and "role" in _LOOKS[tag]):
            look = replace(look, **_LOOKS[tag])
        self.open.append((hidden or bool(hides) or tag in _UNSEEN, keeps_lines or tag == "pre", look))
        self._separate(tag)

    def end(self, tag: str) -> None:
        self._separate(tag)
        self.open.pop()

    def data(self, text: str) -> None:
        hidden, keeps_lines, look = self.open[-1]
        for number, line in enumerate(() if hidden else text.split("\n") if keeps_lines else [text]):
            self.gap = "\n" if number else self.gap or " " * line[:1].isspace()
            if words := " ".join(line.split()):
                self.runs += (self.gap if self.runs else "", None), (words, look)
                self.gap = " " * line[-1].isspace()

    def close(self) -> None:
        pass

    def _separate(self, tag: str) -> None:
        if tag in _GAPS and self.gap != "\n" and not self.open[-1][0]:
            self.gap = _GAPS[tag]
