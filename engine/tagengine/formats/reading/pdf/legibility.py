"""Refuses a PDF whose text is not what its pages show."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
import pypdfium2_raw as pdfium

from tagengine.core.compiled import Array
from tagengine.core.errors import InputError

_MARGIN = 0.12
_FEW_GLYPHS = 80
_FILLED = 0.65
_MANY_SHAPES = 300


def is_picture(page: Any, glyphs: Array, width: float, height: float) -> bool:
    """Whether images or outlines fill the page, and any text is a stamp."""
    inner = (glyphs["angle"] == 0) & (abs(glyphs["base"] - height / 2) < (0.5 - _MARGIN) * height)
    if np.count_nonzero(inner) >= _FEW_GLYPHS:
        return False
    if (count := pdfium.FPDFPage_CountObjects(page)) > len(glyphs) + _MANY_SHAPES:
        return True
    area, edges = 0.0, [ctypes.c_float() for _ in range(4)]
    for shape in (pdfium.FPDFPage_GetObject(page, index) for index in range(count)):
        is_image = pdfium.FPDFPageObj_GetType(shape) in (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM)
        if is_image and pdfium.FPDFPageObj_GetBounds(shape, *edges):
            left, bottom, right, top = (edge.value for edge in edges)
            area += (right - left) * (top - bottom)
    return area >= _FILLED * width * height


def check(codes: Sequence[Array], pictures: int, unmapped: int) -> None:
    """`codes` are each page's characters."""
    every = np.concatenate([np.empty(0, np.uint32), *codes])
    # An archive may put a cover or two before a scan.
    if not len(every) or (pictures and len(codes) - pictures <= min(pictures, 1 + len(codes) // 10)):
        raise InputError("the PDF is scanned or has no text; run OCR on it first")
    if unmapped > len(every) / 2 and not _looks_like_words(every):
        raise InputError("the PDF's fonts do not say which characters they show; export it again, or run OCR")


def _looks_like_words(codes: Array) -> bool:
    """Old TeX files say nothing of their fonts, but number the glyphs as ASCII does."""
    letters = codes[(codes >= ord("a")) & (codes <= ord("z"))]
    return len(letters) > len(codes) / 2 and np.isin(letters, list(b"aeiou")).mean() > 0.3
