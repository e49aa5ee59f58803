"""Reads corrections from files in any format of examples, and reads on past a bad record."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tagengine import Example, InputError
from tagengine.domains.scholarly import manuscript
from tagengine.domains.scholarly.formats import jats_edits
from tagengine.domains.scholarly.formats.jats_edits import Unusable
from tagengine.formats import READERS, Hints, Split, reader_of
from tagengine.formats.source import Source, opened
from tagstream.cli.display.terminal import counted, say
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
    with opened(path, split, hints) as source:
        feedback = _Feedback(source.name, source.stream, split, take, complain, hints=hints)
        try:
            if (reader := reader_of(feedback)) is READERS["jats"]:
                _read_edits(feedback, task, unchanged)
            else:
                for _ in reader.examples(feedback):
                    pass
        except InputError as error:
            complain(InputError(f"{error}. The rest of the file was not read."))


def _read_edits(feedback: _Feedback, task: str | None, unchanged: bool) -> None:
    """Takes the items of a JATS file that a person has checked, and says why it leaves the others."""
    edits = [edit for edit in jats_edits.read(feedback) if task in (None, manuscript.NAME, edit.task)]
    if not edits:
        feedback.reject(1, f"this JATS has no <mixed-citation> or <aff>{f' for {task}' if task else ''}")
    for line, name, own_task, example, unusable, whole in edits:
        if unusable is None or (unchanged and unusable is Unusable.UNCHANGED):
            try:
                feedback.take(as_message(example, {"task": own_task, "manuscript": whole}))
            except InputError as error:
                feedback.reject(line, f"{name}: {error}")
        elif unusable is not Unusable.UNCHANGED:
            say(str(feedback.error(line, f"not learned from {name}: {unusable.value}")))
    if not unchanged and (count := sum(edit.unusable is Unusable.UNCHANGED for edit in edits)):
        cause = f"{Unusable.UNCHANGED.value}. Give --unchanged if they were."
        say(f"{feedback.name}: not learned from {counted(count, 'item')}: {cause}")
