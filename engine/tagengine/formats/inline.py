"""One text with its spans as inline tags: `<citation><author>Ng, A.</author> ...</citation>`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from lxml import etree

from tagengine.core.documents import Example, Span
from tagengine.core.errors import InputError
from tagengine.core.task import Task, xml_name
from tagengine.formats.source import within_limit

if TYPE_CHECKING:
    from tagengine.core.results import Item, Result

MAX_DEPTH = 64

PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}

FORBIDDEN = r"\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_SPECIAL_IN_TEXT = re.compile(rf"[&<>\r{FORBIDDEN}]")
_SPECIAL_IN_ATTRIBUTE = re.compile(rf'[&<>\r\n\t"{FORBIDDEN}]')
_REFERENCES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\r": "&#13;",
    "\n": "&#10;",
    "\t": "&#9;",
}

_TAG = r"""</?[^\W\d][\w.-]*+(?:\s++[\w.:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+\s*+/?>"""
_REFERENCE = r"&(?:amp|lt|gt|quot|apos|#[0-9]++|#x[0-9a-fA-F]++);"
_MARKUP_OR_SPECIAL = re.compile(f"({_TAG}|{_REFERENCE})|{_SPECIAL_IN_TEXT.pattern}")


def write(text: str, spans: Iterable[Span], task: Task, id: str | None = None) -> str:
    """The XML for flat spans in text order. Stripping its tags gives `text` back, offset for offset."""
    return _rooted(_fields(text, spans, task), task, id)


def of(result: Result, id: str | None = None) -> str:
    """Like `write`, with each item in its own task's root element, or each stage inside its span."""
    return _rooted(_content(result, result.document.text), result.task, id)


def _rooted(content: str, task: Task, id: str | None) -> str:
    return f"<{task.root}{'' if id is None else f' id={quote(id)}'}>{content}</{task.root}>"


def _fields(text: str, spans: Iterable[Span], task: Task) -> str:
    escaped = escape if _SPECIAL_IN_TEXT.search(text) else str
    parts, position = list[str](), 0
    for span in spans:
        opening, closing = _tags(task.elements.get(span.label), span.label)
        parts += escaped(text[position : span.start]), opening, escaped(text[span.start : span.end]), closing
        position = span.end
    return "".join(parts) + escaped(text[position:])


def _content(result: Result, text: str) -> str:
    """The `text` is the real one, of which a stage may have seen some as spaces."""
    task = result.task

    def inner(item: Item) -> str:
        return _content(item.result, text[item.start : item.end])

    if result.items is not None:
        rooted = (_rooted(inner(item), item.result.task, item.result.id) for item in result.items)
        return _spliced(
            text, ((item.start, item.end, xml) for item, xml in zip(result.items, rooted, strict=True))
        )
    if task.items is not None or not result.stages:
        return _fields(text, result.spans, task)
    pieces = [(stage.start, stage.end, inner(stage)) for stage in result.stages]
    for span in result.spans:
        opening, closing = _tags(task.elements.get(span.label), span.label)
        pieces += (span.start, span.start, opening), (span.end, span.end, closing)
    return _spliced(text, sorted(pieces, key=lambda piece: piece[:2]))


def _spliced(text: str, pieces: Iterable[tuple[int, int, str]]) -> str:
    """With markup in place of some ranges."""
    parts, position = list[str](), 0
    for start, end, markup in pieces:
        parts += escape(text[position:start]), markup
        position = end
    return "".join(parts) + escape(text[position:])


def read(xml: str) -> Example:
    """The reverse of `write`. An element around everything is the root, not a span; it may be left out."""
    wrapper = _parse(xml)
    return read_element(wrapper[0] if _has_root(wrapper) else wrapper)


def read_typed(markup: str) -> Example:
    """Tags as people type them: `&` and `<` need no escaping, and a root is optional.

    A lone `<city>Oslo</city>` is a span: here an element is the root only if it holds others.
    """
    wrapper = _parse(_MARKUP_OR_SPECIAL.sub(lambda match: match[1] or _reference(match), markup))
    return read_element(wrapper[0] if _has_root(wrapper) and len(wrapper[0]) else wrapper)


def read_element(root: etree._Element) -> Example:
    """The text under `root`, with a span for each element inside it that is not empty."""
    parts: list[str] = []
    bounds: list[tuple[int, int, str]] = []

    def visit(element: etree._Element, position: int, depth: int) -> int:
        if depth > MAX_DEPTH:
            raise InputError(f"tags are nested more than {MAX_DEPTH} deep")
        parts.append(element.text or "")
        position += len(parts[-1])
        for child in element:
            if not isinstance(child.tag, str):
                raise InputError("custom XML entities are not read; write the characters themselves")
            end = visit(child, position, depth + 1)
            if end > position:
                bounds.append((position, end, child.get("label") or etree.QName(child).localname))
            parts.append(child.tail or "")
            position = end + len(parts[-1])
        return position

    visit(root, 0, 0)
    text = within_limit("".join(parts))
    spans = [Span(start, end, label, text[start:end]) for start, end, label in sorted(bounds)]
    return Example(text, spans, root.get("id"))


def malformed(error: etree.XMLSyntaxError) -> str:
    """The parser's complaint without its positions, which the caller knows better."""
    return "malformed XML: " + re.sub(r",? line \d+(, column \d+)?", "", error.msg).strip()


def _parse(markup: str) -> etree._Element:
    wrapped = f"<end-of-text>{markup}</end-of-text>".encode(errors="surrogatepass")
    try:
        return etree.fromstring(wrapped, etree.XMLParser(**PARSER_OPTIONS))
    except etree.XMLSyntaxError as error:
        raise InputError(malformed(error)) from None


def _has_root(wrapper: etree._Element) -> bool:
    return len(wrapper) == 1 and not f"{wrapper.text or ''}{wrapper[0].tail or ''}".strip()


@lru_cache(maxsize=4096)
def _tags(element: str | None, label: str) -> tuple[str, str]:
    element = element or xml_name(label)
    # A label that is not its element's name is kept beside it, so that the XML can be trained on.
    return f"<{element}>" if element == label else f"<{element} label={quote(label)}>", f"</{element}>"


def _reference(match: re.Match[str]) -> str:
    return _REFERENCES.get(match[0], "\ufffd")


def escape(text: str) -> str:
    return _SPECIAL_IN_TEXT.sub(_reference, text)


def quote(value: str) -> str:
    return f'"{_SPECIAL_IN_ATTRIBUTE.sub(_reference, value)}"'
