"""Text files: plain for documents, with inline tags for examples."""

from __future__ import annotations

from collections.abc import Iterator

from tagengine.documents import Document, Example
from tagengine.formats import inline
from tagengine.formats.source import MAX_RECORD_LENGTH, Source, within_limit


def documents(source: Source) -> Iterator[Document]:
    return source.parse(lambda text: Document(within_limit(text)), _passages(source))


def examples(source: Source) -> Iterator[Example]:
    return source.parse(inline.read_typed, _passages(source))


def _passages(source: Source) -> Iterator[tuple[int, str]]:
    """Each line, paragraph or whole file that is not blank, with the number of its first line."""
    first, length = 0, 0
    held: list[str] = []

    def release() -> Iterator[tuple[int, str]]:
        passage = "".join(held)
        held.clear()
        if passage.strip():
            yield first, passage if source.split == "none" else passage.rstrip("\r\n")

    for number, line in source.lines():
        if source.split == "paragraphs" and line.isspace():
            yield from release()
            continue
        if not held:
            first, length = number, 0
        held.append(line)
        length += len(line)
        if length > MAX_RECORD_LENGTH:
            raise source.error(first, f"the document is longer than {MAX_RECORD_LENGTH:,} characters")
        if source.split == "lines":
            yield from release()
    yield from release()
