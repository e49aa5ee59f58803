"""Writes out the ORCID iDs that a page shows only as icons."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pypdfium2_raw as pdfium

from tagengine.core.compiled import Array
from tagengine.formats.reading.pdf.runs import LINK

_ORCID = re.compile(rb"(?i)orcid\.org/((?:\d{4}-){3}\d{3}[\dX])")


def with_orcids(glyphs: Array, document: Any, page: Any, corner: tuple[float, float]) -> Array:
    """Each address takes no room, and follows the glyph that is nearest on its icon's left."""
    for orcid, box in _orcids(document, page):
        if orcid[-9:].encode("utf-32-le") in glyphs["code"].tobytes():  # printed already
            continue
        left, right = sorted([box.left - corner[0], box.right - corner[0]])
        middle = corner[1] - (box.top + box.bottom) / 2
        on_icon = (
            (glyphs["left"] > left - 1) & (glyphs["right"] < right + 1) & (abs(glyphs["base"] - middle) < 6)
        )
        if "".join(map(chr, glyphs["code"][on_icon].tolist())).lower() == "id":  # the logo's letters
            glyphs = glyphs[~on_icon]
        off = abs(glyphs["base"] - 0.4 * glyphs["size"] - middle) / glyphs["size"]
        gaps = right - (glyphs["left"] + glyphs["right"]) / 2
        near = np.flatnonzero(
            (off < 0.8) & (abs(gaps) < 60) & (glyphs["angle"] == 0) & (glyphs["style"] < LINK)
        )
        if not len(near):
            continue
        # An icon that begins a line goes before the glyph on its right.
        nearest = near[np.where(gaps[near] > 0, gaps[near], 100 - gaps[near]).argmin()]
        follows, address = gaps[nearest] > 0, f"https://orcid.org/{orcid}"
        link = np.repeat(glyphs[nearest : nearest + 1], len(address))
        link["code"], link["style"], link["spaced"] = list(map(ord, address)), LINK, False
        link["left"] = link["right"] = (
            glyphs[nearest]["right"] - 0.1 if follows else glyphs[nearest]["left"] - 0.1
        )
        glyphs = np.concatenate([glyphs[: nearest + follows], link, glyphs[nearest + follows :]])
    return glyphs


def _orcids(document: Any, page: Any) -> Iterator[tuple[str, Any]]:
    place, link, address = ctypes.c_int(), pdfium.FPDF_LINK(), ctypes.create_string_buffer(200)
    while pdfium.FPDFLink_Enumerate(page, place, link):
        action, box = pdfium.FPDFLink_GetAction(link), pdfium.FS_RECTF()
        length = pdfium.FPDFAction_GetURIPath(document, action, address, len(address)) if action else 0
        if 0 < length <= len(address) and (found := _ORCID.search(address.value)):
            pdfium.FPDFLink_GetAnnotRect(link, box)
            yield found[1].decode().upper(), box
