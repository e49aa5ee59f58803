"""The parts of a Word file, found through their relationships."""

from __future__ import annotations

import io
import lzma
import posixpath
import zipfile
import zlib
from contextlib import suppress
from urllib.parse import unquote

from lxml import etree

from tagengine.core.errors import InputError
from tagengine.formats.inline import PARSER_OPTIONS

MAX_PART_BYTES = 50_000_000

_SMALL = 1_000_000
_KINDS = ("numbering", "styles", "settings", "footnotes", "endnotes")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    etree.XMLSyntaxError,
)


def is_small(content: bytes) -> bool:
    with suppress(*_DAMAGE):
        if len(content) <= _SMALL:
            return sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist()) <= _SMALL
    return len(content) <= _SMALL


def parts(content: bytes) -> dict[str, etree._Element]:
    """The `document`, and each of the other kinds. One that is missing is an empty element."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            package = _Package(archive)
            main = package.related("").get("officeDocument", "word/document.xml")
            if etree.QName(document := package.part(main)).localname != "document":
                raise InputError("this archive is not a Word document; save it as .docx or plain text")
            related = package.related(main)
            others = {kind: package.part(related.get(kind, f"word/{kind}.xml")) for kind in _KINDS}
            return {"document": document, **others}
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"the Word file is damaged ({error})") from None


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {unquote(name).replace("\\", "/").lower(): name for name in archive.namelist()}

    def part(self, path: str) -> etree._Element:
        if (name := self._names.get(path.lower())) is None:
            return etree.Element("missing")
        with self._archive.open(name) as part:
            if len(content := part.read(MAX_PART_BYTES + 1)) > MAX_PART_BYTES:
                raise InputError(f"{path} unpacks to more than {MAX_PART_BYTES:,} bytes")
        return etree.fromstring(content, etree.XMLParser(**PARSER_OPTIONS))

    def related(self, path: str) -> dict[str, str]:
        """Paths by the last word of their relationship's type, which the strict and usual formats share."""
        folder, name = posixpath.split(path)
        found = {}
        for each in self.part(posixpath.join(folder, "_rels", f"{name}.rels")).iterfind("{*}Relationship"):
            target = posixpath.join("/", folder, unquote(each.get("Target", "")))
            found[posixpath.basename(each.get("Type", ""))] = posixpath.normpath(target).lstrip("/")
        return found


def attribute(element: etree._Element, name: str) -> str | None:
    return element.get(f"{{{etree.QName(element).namespace}}}{name}")


def value(element: etree._Element | None, path: str, if_bare: str | None = None) -> str | None:
    found = None if element is None else element.find("{*}" + path.replace("/", "/{*}"))
    return None if found is None else attribute(found, "val") or if_bare
