"""Pictures of a PDF's pages, drawn in the same child, and under the same limits, as its text is read."""

from __future__ import annotations

import io
from collections.abc import Sequence
from contextlib import closing
from functools import partial

import msgspec

from tagengine.core.errors import InputError
from tagengine.formats.reading import isolation
from tagengine.formats.reading.pdf import MAX_PAGES

MAX_PICTURES = 8
MAX_SIDE = 2400
"""In pixels."""


class Pictures(msgspec.Struct):
    sizes: list[tuple[float, float]]
    """The width and height of every page, in points."""
    pictures: list[bytes]
    """A JPEG for each page that was asked for."""


def draw(content: bytes, pages: Sequence[int], width: int) -> Pictures:
    """Pages are counted from 1."""
    if len(pages) > MAX_PICTURES or not 0 < width <= MAX_SIDE:
        raise InputError(f"ask for at most {MAX_PICTURES} pages, from 1 to {MAX_SIDE:,} pixels wide")
    return msgspec.msgpack.decode(isolation.isolated(partial(_draw, pages, width), content), type=Pictures)


def _draw(pages: Sequence[int], width: int, content: bytes) -> Pictures:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if (count := len(document)) > MAX_PAGES:
                raise InputError(f"the PDF has more than {MAX_PAGES:,} pages")
            if not all(0 < number <= count for number in pages):
                raise InputError(f"the PDF has pages 1 to {count}")
            drawn = Pictures([document.get_page_size(index) for index in range(count)], [])
            for number in pages:
                across, down = drawn.sizes[number - 1]
                with closing(document[number - 1]) as page:
                    bitmap, picture = page.render(min(width / across, MAX_SIDE / down)), io.BytesIO()
                    bitmap.to_pil().save(picture, "JPEG", quality=85)
                    drawn.pictures.append(picture.getvalue())
            return drawn
    except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError("this is no PDF, or it is damaged or encrypted") from None
