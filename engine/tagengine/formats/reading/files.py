"""PDF and Word files, which arrive as bytes and are each one document."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator
from dataclasses import replace

from tagengine.core.documents import Document, Example
from tagengine.core.errors import InputError
from tagengine.formats.reading import docx, parquet, pdf, workbooks
from tagengine.formats.reading.pdf.paragraphs import paragraphs
from tagengine.formats.source import Source, opened

MAX_FILE_BYTES = 64 << 20

_REFUSED = {
    b"\xd0\xcf\x11\xe0": (
        "this is an old .doc or .xls file, or has a password; save it as .docx or .xlsx, without one"
    ),
    b"{\\rtf": "RTF is not read; save the file as .docx or plain text",
}
WORD_OPENING = b"|".join(map(re.escape, [docx.OPENING, *_REFUSED]))
_TABLES = {"a workbook": workbooks.OPENING, "Parquet": parquet.OPENING}
_OPENING = re.compile(b"|".join([pdf.OPENING, WORD_OPENING, *_TABLES.values()]))


def is_file(content: bytes) -> bool:
    """Whether `read_file` reads it, or refuses it by the name of its format."""
    return bool(_OPENING.match(content))


def read_file(content: bytes, id: str | None = None) -> Document:
    return replace(docx.read(content) if _is_word(content) else pdf.read(content), id=id)


def read(file: str | os.PathLike[str] | bytes) -> Document:
    """The text and layout of a PDF or DOCX file, given its path or its content."""
    if isinstance(file, bytes | bytearray | memoryview):
        return read_file(bytes(file))
    with opened(os.fspath(file), "none") as source:
        return next(documents(source))


def examples(source: Source) -> Iterator[Example]:
    raise InputError(f"{source.name}: Word and PDF files hold no labels to learn from")


def documents(source: Source) -> Iterator[Document]:
    """The whole file, or each paragraph for a task that takes lines or paragraphs."""
    try:
        content = source.stream.read(MAX_FILE_BYTES + 1)
        if re.match(workbooks.OPENING, content):  # too little of it had arrived to tell
            yield from workbooks.documents(replace(source, stream=io.BufferedReader(io.BytesIO(content))))
        elif source.split == "none":
            yield read_file(content, source.id)
        elif _is_word(content):
            yield from docx.paragraphs(content)
        else:
            yield from paragraphs(pdf.read(content), entries=source.split != "paragraphs")
    except InputError as error:
        raise error if str(error).startswith(source.name) else InputError(f"{source.name}: {error}") from None


def _is_word(content: bytes) -> bool:
    """Rather than PDF. Anything else is refused."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"a PDF or Word file may have {MAX_FILE_BYTES:,} bytes")
    for opening, cause in _REFUSED.items():
        if content.startswith(opening):
            raise InputError(cause)
    for name, opening in _TABLES.items():
        if re.match(opening, content):
            raise InputError(
                f"this is {name}, with a document in each row, and not one document; "
                "give it to `tagstream tag` or `tagstream send`, which read its rows"
            )
    if content.startswith(docx.OPENING):
        return True
    if b"%PDF-" not in content[:1024]:
        raise InputError("this is neither a PDF nor a Word file" if content else "the file is empty")
    return False
