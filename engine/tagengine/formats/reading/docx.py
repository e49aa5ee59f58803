"""The text of a Word file as it reads with all changes accepted: one line for each paragraph."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from tagengine.core.documents import Document, Example
from tagengine.core.errors import InputError
from tagengine.formats.inline import PARSER_OPTIONS
from tagengine.formats.source import Source, within_limit

MAX_PART_BYTES = 50_000_000

_REFUSED = {
    b"%PDF-": "PDF is not read; extract its text first, with pdftotext for instance",
    b"\xd0\xcf\x11\xe0": "this is an old .doc file or has a password; save it as .docx, without one",
    b"{\\rtf": "RTF is not read; save the file as .docx or plain text",
}
OPENING = b"|".join(map(re.escape, [b"PK\x03\x04", *_REFUSED]))

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"del", "moveFrom", "pPr", "Fallback", "txbxContent", "rt"}
_RAISED = str.maketrans("0123456789abcdefghijklmn", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿ")


def examples(source: Source) -> Iterator[Example]:
    raise InputError(f"{source.name}: Word and PDF files hold no labels to learn from")


def documents(source: Source) -> Iterator[Document]:
    """The whole file, or each paragraph for a task that takes lines."""
    try:
        paragraphs = _paragraphs(source.whole(), numbers=source.split == "none")
        if source.split == "none":
            yield Document(within_limit("\n".join(paragraphs)), source.id)
        else:
            yield from (Document(within_limit(each)) for each in paragraphs if each.strip())
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None


def _paragraphs(content: bytes, numbers: bool) -> list[str]:
    for opening, cause in _REFUSED.items():
        if content.startswith(opening):
            raise InputError(cause)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            if "word/document.xml" not in package.namelist():
                raise InputError("this archive is not a Word document; save it as .docx or plain text")
            body, numbering, styles = (_part(package, name) for name in ("document", "numbering", "styles"))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, etree.XMLSyntaxError) as error:
        raise InputError(f"the Word file is damaged ({error})") from None
    lists, paragraphs, joined = _Lists(numbering, styles), list[str](), False
    for paragraph in body.iter("{*}p"):
        if next(paragraph.iterancestors("{*}Fallback", "{*}del", "{*}moveFrom"), None) is not None:
            continue
        text = "".join(_text(paragraph))
        # Deleting a paragraph's mark joins it to the next.
        text = paragraphs.pop() + text if joined else text
        joined = any(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{x}") is not None for x in ("del", "moveFrom"))
        paragraphs.append(lists.label(paragraph) + text if numbers and text and not joined else text)
    return paragraphs


def _part(package: zipfile.ZipFile, name: str) -> etree._Element:
    if (path := f"word/{name}.xml") not in package.namelist():
        return etree.Element(name)
    with package.open(path) as part:
        if len(content := part.read(MAX_PART_BYTES + 1)) > MAX_PART_BYTES:
            raise InputError(f"{path} unpacks to more than {MAX_PART_BYTES:,} bytes")
    return etree.fromstring(content, etree.XMLParser(**PARSER_OPTIONS))


def _text(element: etree._Element) -> Iterator[str]:
    """Field codes are left out by not being `t` elements."""
    for child in element.iterchildren("{*}*"):
        name = etree.QName(child).localname
        if name == "t":
            text = child.text or ""
            raised = _value(element, "rPr/vertAlign") == "superscript" and not re.search("[a-z]{2}", text)
            yield text.translate(_RAISED) if raised else text
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name not in _UNREAD and _value(child, "rPr/vanish", "true") in (None, "0", "false"):
            yield from _text(child)


def _attribute(element: etree._Element, name: str) -> str | None:
    return element.get(f"{{{etree.QName(element).namespace}}}{name}")


def _value(element: etree._Element | None, path: str, if_bare: str | None = None) -> str | None:
    found = None if element is None else element.find("{*}" + path.replace("/", "/{*}"))
    return None if found is None else _attribute(found, "val") or if_bare


class _Lists:
    """Word stores no numbers in a list, only how to count them."""

    def __init__(self, numbering: etree._Element, styles: etree._Element) -> None:
        self._styles = {_attribute(each, "styleId"): each for each in styles.iterfind("{*}style")}
        kinds = {
            _attribute(kind, "abstractNumId"): {
                _attribute(each, "ilvl"): each for each in kind.iter("{*}lvl")
            }
            for kind in numbering.iterfind("{*}abstractNum")
        }
        self._levels = {
            _attribute(each, "numId"): kinds.get(_value(each, "abstractNumId"), {})
            for each in numbering.iterfind("{*}num")
        }
        self._counts = Counter[str]()

    def label(self, paragraph: etree._Element) -> str:
        """Of a paragraph in a list's first level; deeper ones number subsections, which nothing needs."""
        style = self._styles.get(_value(paragraph, "pPr/pStyle"))
        owners = (paragraph, style, self._styles.get(_value(style, "basedOn")))
        name, depth = (
            next(filter(None, (_value(owner, f"pPr/numPr/{key}") for owner in owners)), "0")
            for key in ("numId", "ilvl")
        )
        level = self._levels.get(name, {}).get(depth)
        kind, start = _value(level, "numFmt"), _value(level, "start") or "1"
        if level is None or depth != "0" or kind == "none":
            return ""
        if kind == "bullet":
            return "•\t"
        number = (int(start[:9]) if start.isdecimal() else 1) + self._counts[name]
        self._counts[name] += 1
        shown = chr(ord("a") + (number - 1) % 26) if kind == "lowerLetter" else str(number)
        return (_value(level, "lvlText") or "%1.")[:20].replace("%1", shown) + "\t"
