"""What Word works out as it shows a file: inherited formatting, and the numbers of lists and notes."""

from __future__ import annotations

from collections import Counter
from functools import cache

from lxml import etree

from tagengine.core.layout import Stretch
from tagengine.formats.reading.docx.package import attribute, value

ON = ("1", "true", "on")

_MAX_INHERITANCE = 20  # a damaged style can be based on itself
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def _formatting(owner: etree._Element | None) -> dict[str, str]:
    """What a run or a style sets. A switch with no value is on."""
    settings = () if owner is None else owner.iterfind("{*}rPr/{*}*")
    return {etree.QName(each).localname: attribute(each, "val") or "1" for each in settings}


class Styles:
    def __init__(self, styles: etree._Element) -> None:
        self.by_id = {attribute(each, "styleId"): each for each in styles.iterfind("{*}style")}
        defaults = (
            key
            for key, each in self.by_id.items()
            if attribute(each, "default") in ON and attribute(each, "type") == "paragraph"
        )
        self._default = next(defaults, None)
        self._base = _formatting(styles.find("{*}docDefaults/{*}rPrDefault"))
        self._inherited = cache(self._inherit)

    def _inherit(self, key: str | None, depth: int = 0) -> dict[str, str]:
        if key is None or depth > _MAX_INHERITANCE:
            return {}
        style = self.by_id.get(key)
        return self._inherited(value(style, "basedOn"), depth + 1) | _formatting(style)

    def look(self, run: etree._Element, style: str | None) -> Stretch:
        """The role is the style's name, since Word translates its id."""
        own, style = _formatting(run), style or self._default
        settings = self._base | self._inherited(style) | self._inherited(own.get("rStyle")) | own
        half_points = settings.get("sz", "")[:4]
        return Stretch(
            0,
            0,
            size=int(half_points) / 2 if half_points.isdecimal() else None,
            bold=settings.get("b") in ON,
            italic=settings.get("i") in ON,
            raised=settings.get("vertAlign") == "superscript",
            role=value(self.by_id.get(style), "name") or style,
        )


class Lists:
    """Word stores no numbers in a list, only how to count them."""

    def __init__(self, numbering: etree._Element, styles: Styles) -> None:
        self._styles = styles.by_id
        kinds = {
            attribute(kind, "abstractNumId"): {attribute(each, "ilvl"): each for each in kind.iter("{*}lvl")}
            for kind in numbering.iterfind("{*}abstractNum")
        }
        self._levels = {
            attribute(each, "numId"): kinds.get(value(each, "abstractNumId"), {})
            for each in numbering.iterfind("{*}num")
        }
        self._counts = Counter[str]()

    def label(self, paragraph: etree._Element) -> str:
        """Of a paragraph in a list's first level; deeper ones number subsections, which nothing needs."""
        style = self._styles.get(value(paragraph, "pPr/pStyle"))
        owners = (paragraph, style, self._styles.get(value(style, "basedOn")))
        name, depth = (
            next(filter(None, (value(owner, f"pPr/numPr/{key}") for owner in owners)), "0")
            for key in ("numId", "ilvl")
        )
        level = self._levels.get(name, {}).get(depth)
        kind, start = value(level, "numFmt"), value(level, "start")
        if level is None or depth != "0" or kind == "none":
            return ""
        if kind == "bullet":
            return "•\t"
        number = _first(start) + self._counts[name]
        self._counts[name] += 1
        return (value(level, "lvlText") or "%1.")[:20].replace("%1", _shown(number, kind)) + "\t"


class Notes:
    """A file's footnotes or its endnotes, which are numbered in the order of their marks."""

    def __init__(self, kind: str, parts: dict[str, etree._Element]) -> None:
        self.unread = {attribute(each, "id"): each for each in parts[f"{kind}s"].iterfind(f"{{*}}{kind}")}
        owners = (parts["document"].find("{*}body/{*}sectPr"), parts["settings"])
        shape, start = (
            next(filter(None, (value(owner, f"{kind}Pr/{key}") for owner in owners)), None)
            for key in ("numFmt", "numStart")
        )
        self._shape = shape or ("lowerRoman" if kind == "endnote" else "decimal")
        self._number = _first(start) - 1

    def next_mark(self) -> str:
        self._number += 1
        return _shown(self._number, self._shape)


def _first(start: str | None) -> int:
    return int(start[:9]) if start and start.isdecimal() else 1


def _shown(number: int, shape: str | None) -> str:
    if shape in ("lowerLetter", "upperLetter"):
        shown = chr(ord("a") + (number - 1) % 26)
    elif shape in ("lowerRoman", "upperRoman") and 0 < number < 1000:
        places = zip(f"{number:03}", ("cdm", "xlc", "ivx"), strict=True)
        shown = "".join(_ROMAN[int(digit)].translate(str.maketrans("ivx", own)) for digit, own in places)
    elif shape == "chicago" and number < 40:
        return "*†‡§"[(number - 1) % 4] * ((number + 3) // 4)
    else:
        return str(number)
    return shown.upper() if shape.startswith("upper") else shown
