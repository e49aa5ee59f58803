"""The text of a Word file as it reads with all changes accepted: one line for each paragraph."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cache

from lxml import etree

from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.core.layout import Run, Stretch, joined
from tagengine.formats.inline import PARSER_OPTIONS
from tagengine.formats.source import within_limit

MAX_PART_BYTES = 50_000_000

OPENING = b"PK\x03\x04"

_MAX_INHERITANCE = 20  # a damaged style can be based on itself
_ON = ("1", "true", "on")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"del", "moveFrom", "pPr", "Fallback", "txbxContent", "rt"}
_RAISED = str.maketrans("0123456789abcdefghijklmn", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿ")


def read(content: bytes) -> Document:
    lines = _paragraphs(content, numbers=True)
    text, layout = joined([run for runs in lines for run in (("\n", None), *runs)][1:])
    return Document(within_limit(text), layout=layout)


def paragraphs(content: bytes) -> Iterator[Document]:
    lines = map(joined, _paragraphs(content, numbers=False))
    return (Document(within_limit(text), layout=layout) for text, layout in lines if text.strip())


def _paragraphs(content: bytes, numbers: bool) -> list[list[Run]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            if "word/document.xml" not in package.namelist():
                raise InputError("this archive is not a Word document; save it as .docx or plain text")
            body, numbering, style_part = (
                _part(package, name) for name in ("document", "numbering", "styles")
            )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, etree.XMLSyntaxError) as error:
        raise InputError(f"the Word file is damaged ({error})") from None
    styles = _Styles(style_part)
    lists, paragraphs, goes_on = _Lists(numbering, styles), list[list[Run]](), False
    for paragraph in body.iter("{*}p"):
        if next(paragraph.iterancestors("{*}Fallback", "{*}del", "{*}moveFrom"), None) is not None:
            continue
        style = _value(paragraph, "pPr/pStyle")
        # Deleting a paragraph's mark joins it to the next.
        runs = paragraphs.pop() if goes_on else []
        runs += [(text, styles.look(run, style)) for text, run in _text(paragraph) if text]
        goes_on = any(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{x}") is not None for x in ("del", "moveFrom"))
        if numbers and runs and not goes_on:
            runs.insert(0, (lists.label(paragraph), styles.look(paragraph, style)))
        paragraphs.append(runs)
    return paragraphs


def _part(package: zipfile.ZipFile, name: str) -> etree._Element:
    if (path := f"word/{name}.xml") not in package.namelist():
        return etree.Element(name)
    with package.open(path) as part:
        if len(content := part.read(MAX_PART_BYTES + 1)) > MAX_PART_BYTES:
            raise InputError(f"{path} unpacks to more than {MAX_PART_BYTES:,} bytes")
    return etree.fromstring(content, etree.XMLParser(**PARSER_OPTIONS))


def _text(element: etree._Element) -> Iterator[tuple[str, etree._Element]]:
    """Each piece with its run. Field codes are left out by not being `t` elements."""
    for child in element.iterchildren("{*}*"):
        name = etree.QName(child).localname
        if name == "t":
            text = child.text or ""
            raised = _value(element, "rPr/vertAlign") == "superscript" and not re.search("[a-z]{2}", text)
            yield text.translate(_RAISED) if raised else text, element
        elif name in _CHARACTERS:
            yield _CHARACTERS[name], element
        elif name not in _UNREAD and _value(child, "rPr/vanish", "true") in (None, "0", "false"):
            yield from _text(child)


def _attribute(element: etree._Element, name: str) -> str | None:
    return element.get(f"{{{etree.QName(element).namespace}}}{name}")


def _value(element: etree._Element | None, path: str, if_bare: str | None = None) -> str | None:
    found = None if element is None else element.find("{*}" + path.replace("/", "/{*}"))
    return None if found is None else _attribute(found, "val") or if_bare


def _formatting(owner: etree._Element | None) -> dict[str, str]:
    """What a run or a style sets. A switch with no value is on."""
    settings = () if owner is None else owner.iterfind("{*}rPr/{*}*")
    return {etree.QName(each).localname: _attribute(each, "val") or "1" for each in settings}


class _Styles:
    def __init__(self, styles: etree._Element) -> None:
        self.by_id = {_attribute(each, "styleId"): each for each in styles.iterfind("{*}style")}
        defaults = (
            key
            for key, each in self.by_id.items()
            if _attribute(each, "default") in _ON and _attribute(each, "type") == "paragraph"
        )
        self._default = next(defaults, None)
        self._base = _formatting(styles.find("{*}docDefaults/{*}rPrDefault"))
        self._inherited = cache(self._inherit)

    def _inherit(self, key: str | None, depth: int = 0) -> dict[str, str]:
        if key is None or depth > _MAX_INHERITANCE:
            return {}
        style = self.by_id.get(key)
        return self._inherited(_value(style, "basedOn"), depth + 1) | _formatting(style)

    def look(self, run: etree._Element, style: str | None) -> Stretch:
        """The role is the style's name, since Word translates its id."""
        own, style = _formatting(run), style or self._default
        settings = self._base | self._inherited(style) | self._inherited(own.get("rStyle")) | own
        half_points = settings.get("sz", "")[:4]
        return Stretch(
            0,
            0,
            size=int(half_points) / 2 if half_points.isdecimal() else None,
            bold=settings.get("b") in _ON,
            italic=settings.get("i") in _ON,
            raised=settings.get("vertAlign") == "superscript",
            role=_value(self.by_id.get(style), "name") or style,
        )


class _Lists:
    """Word stores no numbers in a list, only how to count them."""

    def __init__(self, numbering: etree._Element, styles: _Styles) -> None:
        self._styles = styles.by_id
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
