"""Reads corrections from files in any format of examples, and reads on past a bad record."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from tagengine import Example, InputError
from tagengine.formats import Hints, Split, reader_of
from tagengine.formats.source import Source, opened


@dataclass(frozen=True)
class _Feedback(Source):
    take: Callable[[bytes], None]
    complain: Callable[[InputError], None]

    def reject(self, line: int, cause: object) -> None:
        self.complain(self.error(line, cause))

    def parse(self, parser: Callable[[Any], Any], records: Iterable[tuple[int, Any]]) -> Iterator[Any]:
        def taken(record: Any) -> Example:
            example: Example = parser(record)
            origin = record if isinstance(record, dict) else {}
            self.take(_message(example, origin))
            return example

        return super().parse(taken, records)


def _message(example: Example, origin: dict[str, Any]) -> bytes:
    spans = [{"start": span.start, "end": span.end, "label": span.label} for span in example.spans]
    labels = None if example.labels is None else sorted(example.labels)
    own = {key: origin[key] for key in ("task", "author", "timestamp") if key in origin}
    try:
        return orjson.dumps({"id": example.id, "text": example.text, "spans": spans, "labels": labels, **own})
    except orjson.JSONEncodeError as error:
        raise InputError(str(error)) from None


def read_feedback(
    path: str | Path,
    split: Split | None,
    hints: Hints,
    take: Callable[[bytes], None],
    complain: Callable[[InputError], None],
) -> None:
    """Gives `take` each record as a feedback message. What it or the reader refuses goes to `complain`."""
    with opened(path, split, hints) as source:
        feedback = _Feedback(source.name, source.stream, split, take, complain, hints=hints)
        try:
            for _ in reader_of(feedback).examples(feedback):
                pass
        except InputError as error:
            complain(InputError(f"{error}. The rest of the file was not read."))
