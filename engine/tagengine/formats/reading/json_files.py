"""JSON files, with a record a line or in an array. The records are our own, or Label Studio's."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import orjson

from tagengine.core.documents import Document, Example
from tagengine.formats import jsonl
from tagengine.formats.reading import label_studio
from tagengine.formats.source import NOT_UTF8, Source

Records = Iterator[tuple[int, Any]]

_BETWEEN_RECORDS = re.compile(r"[\s,]*")


def documents(source: Source) -> Iterator[Document]:
    exported, records = _recognised(source)
    paths = source.hints.paths
    if exported and (paths.text_field == "text" or source.hints.format == "label-studio"):
        return label_studio.documents(source, records)
    return source.parse(partial(jsonl.document, paths=paths), records)


def examples(source: Source) -> Iterator[Example]:
    exported, records = _recognised(source)
    if exported:
        return label_studio.examples(source, records)
    own = ((line, each) for line, record in records for each in _stages(record, source.hints.stage))
    return source.parse(jsonl.example, own)


def _stages(record: Any, task: str | None) -> list[Any]:
    """What a tagged message shows of a task's own work. Its outermost spans may be those of other tasks."""
    match record:
        case {"stages": list(stages)} if task:
            return [each for each in stages if isinstance(each, dict) and each.get("task") == task] or [
                record
            ]
    return [record]


def _recognised(source: Source) -> tuple[bool, Records]:
    """Whether Label Studio wrote the records, and the records."""
    named = source.hints.format == "label-studio"
    if re.match(rb"\[|\{[ \t]*[\r\n]", source.opening()):
        held = list(_spread_over_lines(source))
        return named or any(label_studio.is_task(record) for _, record in held), iter(held)
    records = _one_a_line(source)
    if (first := next(records, None)) is None:
        return False, records
    return named or label_studio.is_task(first[1]), chain([first], records)


def _one_a_line(source: Source) -> Records:
    for number, line in source.lines():
        if not line.isspace():
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError as error:
                cause = f"broken JSON at column {error.pos + 1} ({error.msg}); expected one object a line"
                source.reject(number, cause)


def _spread_over_lines(source: Source) -> Records:
    """The items of an array, or indented objects one after another as jq writes them."""
    text = _text(source).rstrip()
    in_array = text.lstrip().startswith("[")
    line, counted, position = 1, 0, text.index("[") + 1 if in_array else 0
    decoder = json.JSONDecoder()  # finds where a record ends, which orjson does not
    while True:
        position = _BETWEEN_RECORDS.match(text, position).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        if text[position : position + 2] == ("]" if in_array else ""):
            return
        try:
            _, end = decoder.raw_decode(text, position)
            record = orjson.loads(text[position:end])
        except orjson.JSONDecodeError as error:
            raise source.error(line + error.lineno - 1, f"broken JSON ({error.msg})") from None
        except json.JSONDecodeError as error:
            raise source.error(error.lineno, f"broken JSON at column {error.colno} ({error.msg})") from None
        except (RecursionError, ValueError):
            raise source.error(line, "the JSON is nested too deeply, or has too long a number") from None
        yield line, record
        position = end


def _text(source: Source) -> str:
    content = source.whole()
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise source.error(content.count(b"\n", 0, error.start) + 1, NOT_UTF8) from None
