"""What PDFium knows of each page's characters. A kernel asks for it: calls from Python cost too much."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pypdfium2_raw as pdfium
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from tagengine.core.compiled import Array, kernel
from tagengine.core.errors import InputError
from tagengine.formats.reading.pdf import MAX_PAGES
from tagengine.formats.reading.pdf.legibility import is_picture
from tagengine.formats.reading.pdf.links import with_orcids
from tagengine.formats.reading.pdf.runs import BOLD, ITALIC

UNKNOWN = 0xFFFD
GLYPH = np.dtype(
    [(name, np.int32) for name in ("code", "style", "angle", "spaced")]
    + [(name, np.float32) for name in ("left", "right", "base", "size")]
)
"""In points, on the page turned by `angle` degrees so that the glyph is upright. `base` grows downwards."""

_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx|cmb\d)|[-.](?:Bd|B|BI|Sb|Smbd)(?![a-z])|Bd(?:It|Cn)"
)
_ITALIC = re.compile(r"(?i:ital|obli|cmti|sfti|cmmi|cmbxti)|[-.]B?I(?![A-Za-z])|It(?![a-z])")
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_MAX_FONTS = 256
_PAGES_WITH_AUTHORS = 3
_CAUSES = {
    pdfium.FPDF_ERR_PASSWORD: "the PDF is encrypted; save a copy that needs no password",
    pdfium.FPDF_ERR_SECURITY: "the PDF is encrypted; save a copy without protection",
}
_FUNCTIONS = np.array(
    [
        ctypes.cast(function, ctypes.c_void_p).value
        for function in (
            pdfium.FPDFText_GetUnicode,
            pdfium.FPDFText_GetTextObject,
            pdfium.FPDFTextObj_GetFont,
            pdfium.FPDFText_GetFontSize,
            pdfium.FPDFText_GetMatrix,
            pdfium.FPDFText_GetCharOrigin,
            pdfium.FPDFText_GetLooseCharBox,
            pdfium.FPDFText_IsHyphen,
            pdfium.FPDFText_HasUnicodeMapError,
        )
    ]
)
pdfium.FPDF_InitLibrary()


class Page(NamedTuple):
    glyphs: Array
    width: float
    height: float
    unmapped: int
    """How many of the glyphs have a font that does not say which characters they are."""
    is_picture: bool


def pages(content: bytes) -> Iterator[Page]:
    if not (document := pdfium.FPDF_LoadMemDocument64(content, len(content), None)):
        raise InputError(_CAUSES.get(pdfium.FPDF_GetLastError(), "the PDF is damaged or cut short"))
    try:
        if (count := pdfium.FPDF_GetPageCount(document)) > MAX_PAGES:
            raise InputError(f"the PDF has more than {MAX_PAGES:,} pages")
        for index in range(count):
            yield _page(document, index)
    finally:
        pdfium.FPDF_CloseDocument(document)


def _page(document: Any, index: int) -> Page:
    with ExitStack() as stack:
        page = pdfium.FPDF_LoadPage(document, index)
        stack.callback(pdfium.FPDF_ClosePage, page)
        if not (page and (text := pdfium.FPDFText_LoadPage(page))):
            raise InputError(f"the PDF is damaged at page {index + 1}")
        stack.callback(pdfium.FPDFText_ClosePage, text)
        box = pdfium.FS_RECTF()
        pdfium.FPDF_GetPageBoundingBox(page, box)
        turns = pdfium.FPDFPage_GetRotation(page)
        glyphs = np.empty(max(pdfium.FPDFText_CountChars(text), 0), GLYPH)
        count, unmapped, fonts = _fetch(
            _FUNCTIONS,
            ctypes.addressof(text.contents),
            (box.left, box.bottom, box.right, box.top),
            turns,
            glyphs,
            np.zeros(2),
            np.zeros(6, np.float32),
        )
        glyphs = glyphs[:count]
        glyphs["style"] = np.array([_font_style(font) for font in fonts.tolist()], np.int32)[glyphs["style"]]
        if index < _PAGES_WITH_AUTHORS and not turns:
            glyphs = with_orcids(glyphs, document, page, (box.left, box.top))
        width, height = pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)
        return Page(glyphs, width, height, unmapped, is_picture(page, glyphs, width, height))


def _font_style(address: int) -> int:
    font, name = ctypes.cast(address, pdfium.FPDF_FONT), ctypes.create_string_buffer(128)
    pdfium.FPDFFont_GetBaseFontName(font, name, len(name))
    return _style(name.value, max(pdfium.FPDFFont_GetFlags(font), 0))


@lru_cache(1024)
def _style(font: bytes, flags: int) -> int:
    """By name, since the weight that PDFium gives is a guess from a width that few files state rightly."""
    name = re.sub(r"^[A-Z]{6}\+", "", font.decode("latin-1"))
    bold, italic = flags & _BOLD_FLAG or _BOLD.search(name), flags & _ITALIC_FLAG or _ITALIC.search(name)
    return BOLD * bool(bold) + ITALIC * bool(italic)


@intrinsic
def _call(_: Any, returns: Any, address: Any, arguments: Any) -> Any:
    """Calls a C function of whole numbers and pointers. numba caches no kernel that names one itself."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = [
            context.cast(builder, builder.extract_value(values[2], place), kind, types.intp)
            for place, kind in enumerate(arguments)
        ]
        kind = ir.FunctionType(context.get_value_type(signature.return_type), [word.type for word in words])
        return builder.call(builder.inttoptr(values[1], kind.as_pointer()), words)

    return returns.instance_type(returns, address, arguments), emit


@kernel
def _fetch(
    functions: Array, text: int, box: tuple[float, ...], turns: int, glyphs: Array, point: Array, six: Array
) -> tuple[int, int, Array]:
    """Fills `glyphs` with those that show, each with the place of its font in the list as its `style`."""
    unicode, text_object, font_of, font_size, matrix, origin, loose_box, is_hyphen, is_unmapped = functions
    # The corner that is shown at the top left.
    corner_x, corner_y = box[0 if turns < 2 else 2], box[1 if turns in (1, 2) else 3]
    fonts = np.zeros(_MAX_FONTS, np.int64)
    count = unmapped = font_count = font = angle = latest = 0
    size, cos, sin, spaced = 0.0, 1.0, 0.0, False
    for index in range(len(glyphs)):
        code = _call(np.int32, unicode, (text, index))
        if code in (9, 32, 0xA0, 0x202F, 0x3000) or 0x2000 <= code <= 0x200A:
            spaced = True
            continue
        owner = _call(np.int64, text_object, (text, index))
        if owner == 0 or code in (10, 0x200B, 0xFEFF):
            continue
        guessed = _call(np.int32, is_unmapped, (text, index)) == 1
        if code == 13 and not guessed:
            continue
        if owner != latest:
            latest, address, font = owner, _call(np.int64, font_of, (owner,)), 0
            while font < min(font_count, _MAX_FONTS - 1) and fonts[font] != address:
                font += 1
            fonts[font], font_count = address, max(font_count, font + 1)
            _call(np.int32, matrix, (text, index, six.ctypes.data))
            scale = _call(np.float64, font_size, (text, index))
            a, b, c, d = six[0] * scale, six[1] * scale, six[2] * scale, six[3] * scale
            size = abs(a * d - b * c) / max(np.hypot(a, b), 1e-9)
            slope = 5 * np.rint(np.degrees(np.arctan2(b, a)) / 5)
            angle, cos, sin = (
                int(slope - 90 * turns) % 360,
                np.cos(np.radians(slope)),
                np.sin(np.radians(slope)),
            )
        _call(np.int32, origin, (text, index, point.ctypes.data, point.ctypes.data + np.uint64(8)))
        x, y = point[0], point[1]
        if not (box[0] - size <= x <= box[2] and box[1] - size <= y <= box[3] and 0 < size < 1e4):
            continue
        if code in (2, 0xAD, 0xFFFE) and (code == 0xAD or _call(np.int32, is_hyphen, (text, index)) == 1):
            code = ord("-")
        elif (
            code <= 0
            or (code < 32 and not guessed)
            or 0x7F <= code < 0xA0
            or 0xFFFD <= code <= 0xFFFF
            or code > 0x10FFFF
        ):
            code = UNKNOWN
        unmapped += guessed or code == UNKNOWN or 0xE000 <= code < 0xF900
        _call(np.int32, loose_box, (text, index, six.ctypes.data))
        far = max(six[0] * cos, six[2] * cos) + max(six[1] * sin, six[3] * sin)
        glyph = glyphs[count]
        glyph["code"], glyph["style"], glyph["angle"], glyph["spaced"] = code, font, angle, spaced
        glyph["left"] = (x - corner_x) * cos + (y - corner_y) * sin
        glyph["right"] = max(far - corner_x * cos - corner_y * sin, glyph["left"])
        glyph["base"], glyph["size"] = (x - corner_x) * sin - (y - corner_y) * cos, size
        count, spaced = count + 1, False
    return count, unmapped, fonts[:font_count]
