"""A page as runs of visible text, and the elements that hold them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lxml import etree
from msgspec.structs import replace

from tagengine.core.errors import InputError
from tagengine.core.layout import Run, Stretch
from tagengine.formats.html import markup

MAX_DEPTH = 250
BOILERPLATE = Stretch(0, 0, role="boilerplate")
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
GAPS = dict.fromkeys([*markup.BLOCKS.split("|"), "br"], "\n") | {"td": "\t", "th": "\t"}

_UNSEEN = {
    "title",
    "script",
    "style",
    "template",
    "noscript",
    "iframe",
    "svg",
    "canvas",
    "datalist",
    "option",
}
_CONTROLS = {"img", "input"}
_ROLES = "li|dt|dd|th|td|caption|figcaption|blockquote|pre|address|header|footer|aside|button|label"
_LOOKS: dict[str, dict[str, Any]] = {
    **{tag: {"role": tag} for tag in (*HEADINGS, *_ROLES.split("|"))},
    **{tag: {"bold": True} for tag in ("b", "strong")},
    **{tag: {"italic": True} for tag in ("i", "em", "cite")},
    "sup": {"raised": True},
}
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden)", re.I)


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: Mapping[str, str]
    parent: Element | None
    start: int
    """Its runs, as for a slice."""
    end: int = 0
    unseen: str = ""
    """Its own text, if it is not shown."""


# Ours, since lxml's text_content runs blocks together, and inscriptis adds bullets and shows hidden elements.
class Page:
    """Takes the parser's events, in which every element is closed."""

    def __init__(self, source: str) -> None:
        self.runs: list[Run] = []
        """By turns a gap and some words."""
        self.elements: list[Element] = []
        self._gap = ""  # the widest white space since the last run
        self._option: Element | None = None  # the one that the open menu shows
        # Whether it is hidden, whether it keeps its lines, its look, and the element.
        self._open = [(False, markup.keeps_lines(source), Stretch(0, 0), Element("", {}, None, 0))]
        parser = etree.HTMLParser(target=self, encoding="utf-8", no_network=True)  # type: ignore[arg-type]
        etree.fromstring(source.encode(errors="replace") or b" ", parser)

    def text(self, element: Element, most: int = 400) -> str:
        """Of up to so many runs."""
        return "".join(
            text for text, _ in self.runs[element.start : min(element.end, element.start + most)]
        ).strip()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > MAX_DEPTH:
            raise InputError(f"the HTML is nested more than {MAX_DEPTH} deep")
        hidden, keeps_lines, look, parent = self._open[-1]
        if attributes and ("hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))):
            hidden = attributes.get("hidden") != "until-found" or hidden
        if tag in _LOOKS:
            look = replace(look, **_LOOKS[tag])
        element = Element(tag, attributes or {}, parent, len(self.runs))
        self.elements.append(element)
        if tag == "option" and (self._option is None or "selected" in attributes):
            self._option = element
        elif tag in _CONTROLS and not hidden:
            is_shown = attributes.get("type", "text").lower() in ("text", "search", "submit", "button")
            words = attributes.get("alt") if tag == "img" else is_shown and attributes.get("value")
            self._control(
                words or "",
                look if look.role in HEADINGS and "logo" not in str(words).lower() else BOILERPLATE,
            )
        self._open.append((hidden or tag in _UNSEEN, keeps_lines or tag == "pre", look, element))
        self._separate(tag)

    def end(self, tag: str) -> None:
        self._separate(tag)
        hidden, _, _, element = self._open.pop()
        if tag in ("select", "datalist"):
            if self._option and not hidden:
                self._control(self._option.unseen, BOILERPLATE)
            self._option = None
        element.end = len(self.runs)

    def data(self, text: str) -> None:
        hidden, keeps_lines, look, element = self._open[-1]
        if hidden:
            element.unseen += text
            return
        for number, line in enumerate(text.split("\n") if keeps_lines else [text]):
            self._gap = "\n" if number else self._gap or " " * line[:1].isspace()
            if words := " ".join(line.split()):
                self.runs += (self._gap if self.runs else "", None), (words, look)
                self._gap = " " * line[-1].isspace()

    def close(self) -> None:
        pass

    def _control(self, text: str, look: Stretch) -> None:
        if words := " ".join(text.split()):
            self.runs += ((self._gap or " ") if self.runs else "", None), (words, look)
            self._gap = " "

    def _separate(self, tag: str) -> None:
        if tag in GAPS and self._gap != "\n" and not self._open[-1][0]:
            self._gap = GAPS[tag]
