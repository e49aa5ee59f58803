"""Text files: plain for documents, with inline tags for examples."""

from __future__ import annotations

from collections.abc import Iterator

from tagengine.core.documents import Document, Example
from tagengine.core.errors import InputError
from tagengine.formats import inline
from tagengine.formats.reading import markup
from tagengine.formats.source import MAX_RECORD_LENGTH, Source, within_limit


def documents(source: Source) -> Iterator[Document]:
    id = source.id if source.split == "none" else None
    type = source.hints.paths.type_of(source.name)
    return source.parse(lambda text: Document(within_limit(text), id, type=type), passages(source))


def examples(source: Source) -> Iterator[Example]:
    def example(passage: str) -> Example:
        try:
            typed = inline.read_typed(passage)
        except InputError as error:
            if str(error).startswith("malformed"):
                raise InputError(
                    f"{error} (for tags that need not match, give --input-format sgml)"
                ) from None
            raise
        id = typed.id or (source.id if source.split == "none" else None)
        return markup.example(typed.text, markup.bounds(typed), id)

    return source.parse(example, passages(source))


def passages(source: Source) -> Iterator[tuple[int, str]]:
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
        if source.split in ("lines", None):
            yield from release()
    yield from release()
