"""The text that a browser would show for an HTML page or fragment."""

from __future__ import annotations

import re
from collections.abc import Mapping

from lxml import etree

from tagengine.core.errors import InputError

MAX_DEPTH = 250

_BLOCKS = (
    "address|article|aside|blockquote|body|br|caption|dd|details|div|dl|dt|fieldset|figcaption|figure|footer"
    "|form|h[1-6]|header|hr|html|legend|li|main|nav|ol|p|pre|section|summary|table|tr|ul"
)
_UNSEEN = "title|script|style|template|noscript|iframe|svg|canvas|select|datalist"

# Most opening tags prove nothing: plain text has <ADDRESS> placeholders, and "know a <div> from a <span>".
_HTML = re.compile(
    rf"<!doctype html|<(?:br|p|li) ?/?>|</(?:{_BLOCKS}|script|style|a|b|i|u|em|strong|span|font|td)>", re.I
)
_BLOCK = re.compile(rf"</?(?:{_BLOCKS})[\s/>]", re.I)
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden)", re.I)


def visible_text(text: str) -> str:
    """Each block is a line. Text that is not HTML comes back as it is."""
    if not _HTML.search(text):
        return text
    # Without blocks, the text's own line breaks are all the layout that it has.
    page = _Page(keeps_lines=not _BLOCK.search(text))
    parser = etree.HTMLParser(target=page, encoding="utf-8", no_network=True)  # type: ignore[arg-type]
    etree.fromstring(text.lstrip("\ufeff").encode(errors="replace"), parser)
    lines = (" ".join(line.split()) for line in "".join(page.parts).split("\n"))
    return "\n".join(filter(None, lines))


class _Page:
    """Takes the parser's events, in which every element is closed."""

    def __init__(self, keeps_lines: bool) -> None:
        self.parts: list[str] = []
        self.open = [(False, keeps_lines)]  # whether each open element is hidden, and keeps its lines

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self.open) > MAX_DEPTH:
            raise InputError(f"the HTML is nested more than {MAX_DEPTH} deep")
        hidden, keeps_lines = self.open[-1]
        hides = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
        self.open.append((hidden or bool(hides or re.fullmatch(_UNSEEN, tag)), keeps_lines or tag == "pre"))
        self._separate(tag)

    def end(self, tag: str) -> None:
        self._separate(tag)
        self.open.pop()

    def data(self, text: str) -> None:
        hidden, keeps_lines = self.open[-1]
        if not hidden:
            self.parts.append(text if keeps_lines else text.replace("\n", " "))

    def close(self) -> None:
        pass

    def _separate(self, tag: str) -> None:
        if not self.open[-1][0]:
            self.parts.append("\n" if re.fullmatch(_BLOCKS, tag) else " " if tag in ("td", "th") else "")
