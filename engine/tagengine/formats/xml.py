"""An XML file: `<documents>`, holding one element with inline tags for each document."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lxml import etree

from tagengine.core.documents import Example
from tagengine.core.results import Result
from tagengine.formats import inline
from tagengine.formats.source import MAX_RECORD_LENGTH, Source

HEADER = "<documents>\n"
FOOTER = "</documents>\n"


def write(result: Result) -> bytes:
    return f"{inline.of(result, result.document.id)}\n".encode()


def examples(source: Source) -> Iterator[Example]:
    return source.parse(inline.read_element, _elements(source))


def _elements(source: Source) -> Iterator[tuple[int, etree._Element]]:
    """The root's children, each forgotten once the next begins."""
    depth, line, held = 0, 1, 0
    parser = etree.XMLPullParser(("start", "end"), **inline.PARSER_OPTIONS)
    element: Any
    try:
        while chunk := source.stream.read1():
            parser.feed(chunk)
            held += len(chunk)
            for event, element in parser.read_events():
                depth += 1 if event == "start" else -1
                match event, depth:
                    case "start", 1 if element.tag != "documents":
                        cause = f"the root must be <documents> (or JATS, TEI, AnyStyle), not <{element.tag}>"
                        raise source.error(element.sourceline, cause)
                    case "start", 2:
                        _forget(source, line, element.getparent(), element.getprevious())
                        line, held = element.sourceline, 0
                    case "end", 1:
                        yield line, element
                    case "end", 0:
                        _forget(source, line, element, element[-1] if len(element) else None)
            if held > MAX_RECORD_LENGTH:
                raise source.error(line, f"the document is longer than {MAX_RECORD_LENGTH:,} bytes")
        parser.close()
    except etree.XMLSyntaxError as error:
        raise source.error(error.lineno or line, inline.malformed(error)) from None


def _forget(source: Source, line: int, root: etree._Element, finished: etree._Element | None) -> None:
    between = root.text if finished is None else finished.tail
    if between and between.strip():
        raise source.error(line, "text stands outside any document's element")
    if finished is not None:
        root.remove(finished)
