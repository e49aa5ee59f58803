"""The text of a PDF: its printed lines in reading order.

Only a child process imports PDFium and the kernels: `glyphs` fetches a page's characters, `runs` and `lines`
put them together, `numbering` finds line numbers, `order` sorts the lines, and `text` writes them out.
"""

from __future__ import annotations

from tagengine.core.documents import Document
from tagengine.core.layout import Layout
from tagengine.formats.reading import isolation

OPENING = rb"(?:\xef\xbb\xbf)?\s*%PDF-"
MAX_PAGES = 2_000


def read(content: bytes) -> Document:
    return isolation.parsed(_parse, content)[0]


def _parse(content: bytes) -> list[tuple[str, Layout]]:
    from tagengine.formats.reading.pdf import text

    return [text.extract(content)]
