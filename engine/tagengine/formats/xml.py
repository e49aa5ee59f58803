"""An XML file: `<documents>`, holding one element with inline tags for each document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lxml import etree

from tagengine.documents import Document, Example, Span
from tagengine.formats import inline
from tagengine.formats.source import MAX_RECORD_LENGTH, Source

if TYPE_CHECKING:
    from tagengine.model import Model

HEADER = b"<documents>\n"
FOOTER = b"</documents>\n"


def write(document: Document, model: Model, spans: Sequence[Span]) -> bytes:
    return f"{inline.write(document.text, spans, model.task, document.id)}\n".encode()


def documents(source: Source) -> Iterator[Document]:
    return (Document(example.text, example.id) for example in examples(source))


def examples(source: Source) -> Iterator[Example]:
    return source.parse(inline.read_element, _elements(source))


def _elements(source: Source) -> Iterator[tuple[int, etree._Element]]:
    """The root's children, each forgotten once the next is complete."""
    depth = 0
    for event, element in _events(source):
        depth += 1 if event == "start" else -1
        if (event, depth) == ("start", 1) and element.tag != "documents":
            raise source.error(element.sourceline, f"the root must be <documents>, not <{element.tag}>")
        if (event, depth) == ("end", 1):
            yield element.sourceline, element
            while element.getprevious() is not None:
                del element.getparent()[0]


def _events(source: Source) -> Iterator[tuple[str, Any]]:
    parser = etree.XMLPullParser(("start", "end"), **inline.PARSER_OPTIONS)
    line, held = 1, 0
    try:
        while chunk := source.stream.read1():
            parser.feed(chunk)
            held += len(chunk)
            element: Any
            for event, element in parser.read_events():
                yield event, element
                if (parent := element.getparent()) is not None and parent.getparent() is None:
                    line, held = element.sourceline, 0
            if held > MAX_RECORD_LENGTH:
                raise source.error(line, f"the document is longer than {MAX_RECORD_LENGTH:,} bytes")
        parser.close()
    except etree.XMLSyntaxError as error:
        raise source.error(error.lineno or line, inline.malformed(error)) from None
