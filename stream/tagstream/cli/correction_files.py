"""Reads corrections from files in any format of examples, and reads on past a bad record."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tagengine import Example, InputError
from tagengine.formats import Hints, Split, reader_of
from tagengine.formats.reading.readers import Edit
from tagengine.formats.source import Source, opened
from tagstream.cli.display.terminal import say
from tagstream.learning.feedback import as_message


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
            self.take(as_message(example, origin))
            return example

        return super().parse(taken, records)


def read_feedback(
    path: str | Path,
    split: Split | None,
    hints: Hints,
    take: Callable[[bytes], None],
    complain: Callable[[InputError], None],
    task: str | None = None,
    unchanged: bool = False,
) -> None:
    """Gives `take` each record as a feedback message. What it or the reader refuses goes to `complain`."""
    hints = replace(hints, stage=None)  # a message is feedback as a whole
    with opened(path, split, hints) as source:
        feedback = _Feedback(source.name, source.stream, split, take, complain, hints=hints)
        try:
            if (reader := reader_of(feedback)).in_place:
                _take_edits(feedback, reader.in_place().edits(feedback, task, unchanged))
            else:
                for _ in reader.examples(feedback):
                    pass
        except InputError as error:
            complain(InputError(f"{error}. The rest of the file was not read."))


def _take_edits(feedback: _Feedback, edits: Iterable[Edit | str]) -> None:
    for edit in edits:
        if isinstance(edit, str):
            say(edit)
            continue
        try:
            feedback.take(as_message(edit.example, {"task": edit.task, "part_of": edit.part_of}))
        except InputError as error:
            feedback.reject(edit.line, f"{edit.name}: {error}")
