"""One output document in any format: a frame around the records of many results."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from tagengine.core.errors import InputError
from tagengine.core.results import Result
from tagengine.core.task import Task

ANY_KIND = "*"


class Ids:
    """Hands out ids that are unique in one document: a, a-2, a-3."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def unique(self, wanted: str) -> str:
        id = wanted
        while id in self._uses:
            self._uses[wanted] += 1
            id = f"{wanted}-{self._uses[wanted]}"
        self._uses[id] = 1
        return id

    def xml(self, wanted: str) -> str:
        """One that is also an XML name."""
        name = re.sub("[^A-Za-z0-9_.-]", "_", wanted)
        return self.unique(name if re.match("[A-Za-z_]", name) else f"_{name}")


class Frame(NamedTuple):
    header: str = ""
    footer: str = ""
    lone: Callable[[str], str] | None = None
    """Makes a document of a record that is the only one, in place of the header and footer."""


ARRAY = Frame("[\n", "\n]\n")


@dataclass(frozen=True)
class Writer:
    name: str
    media_type: str
    records: Callable[[Result, Ids], Iterable[str]]
    """Any number for one result: a string may hold several affiliations, or none."""
    frames: Mapping[str, Frame]
    """For each kind of document that the format suits."""
    separator: str = ""
    stands_alone: bool = False
    """Whether a result gives exactly one record, which is a document without its frame."""
    lacks: Callable[[Result], Iterable[str]] = lambda _: ()
    """The properties that the format's readers require, and that a result does not give."""

    @classmethod
    def of_one(
        cls,
        name: str,
        media_type: str,
        write: Callable[[Result], bytes],
        frames: Mapping[str, Frame],
        separator: str = "",
    ) -> Writer:
        """For a format with one record for each result."""
        return cls(name, media_type, lambda result, _: [write(result).decode()], frames, separator, True)

    def suits(self, task: Task) -> bool:
        return task.kind in self.frames or ANY_KIND in self.frames

    def frame(self, task: Task) -> Frame:
        if not self.suits(task):
            kinds = " and ".join(f"{kind}s" for kind in self.frames)
            raise InputError(f"The format {self.name} is for {kinds}; it cannot hold the task {task.name}.")
        return self.frames.get(task.kind) or self.frames[ANY_KIND]

    def output(self, task: Task, stages: Mapping[str, Task]) -> Output:
        return Output(self, self.frame(task))

    def drafter(self, task: Task, stages: Mapping[str, Task]) -> Callable[[Sequence[Result]], Draft]:
        return partial(Draft, self)

    def document(self, results: Sequence[Result], alone: bool = False) -> bytes:
        """A whole document. `alone` leaves out the frame where one record is a document already."""
        frames = {self.frame(result.task) for result in results} or {next(iter(self.frames.values()))}
        if len(frames) > 1:
            raise InputError(f"One {self.name} document cannot mix these tasks; send each task on its own.")
        output = Output(self, Frame() if alone and self.stands_alone else frames.pop())
        return output.header + output.write(Draft(self, results)) + output.footer


class Draft(Ids):
    """Records written without knowing the rest of their document, perhaps in another process.

    Each id ends in a numbered gap, for the suffix that will make it unique.
    """

    def __init__(self, writer: Writer, results: Sequence[Result]) -> None:
        self.wanted: list[str] = []
        self._gap = os.urandom(16).hex()  # no text can hold it
        records = [record for result in results for record in writer.records(result, self)]
        self.count = len(records)
        self.lacking = Counter(name for result in results for name in writer.lacks(result))
        self._text = writer.separator.join(records).encode()

    def unique(self, wanted: str) -> str:
        self.wanted.append(wanted)
        return f"{wanted}{self._gap}{len(self.wanted) - 1}{self._gap}"

    def filled(self, ids: Ids) -> bytes:
        suffixes = [ids.unique(id).removeprefix(id).encode() for id in self.wanted]
        parts = self._text.split(self._gap.encode())
        parts[1::2] = [suffixes[int(number)] for number in parts[1::2]]
        return b"".join(parts)


class Output:
    """Keeps what must hold across a document that is written piece by piece: `header`, drafts, `footer`."""

    def __init__(self, writer: Writer, frame: Frame) -> None:
        self.header = b"" if frame.lone else frame.header.encode()
        self.lacking = Counter[str]()
        self._frame = frame
        self._separator = writer.separator.encode()
        self._ids = Ids()
        self._count = 0
        self._held = b"" if frame.lone else None  # until a second record shows that the frame is needed

    def write(self, draft: Draft) -> bytes:
        records = (self._separator if self._count and draft.count else b"") + draft.filled(self._ids)
        self._count += draft.count
        self.lacking.update(draft.lacking)
        if self._held is None:
            return records
        self._held += records
        if self._count < 2:
            return b""
        records, self._held = self._held, None
        return self._frame.header.encode() + records

    @property
    def footer(self) -> bytes:
        """All that remains once the last draft is written."""
        header, footer, lone = self._frame
        if self._held and lone:
            return lone(self._held.decode()).encode()
        return (footer if self._held is None else header + footer).encode()
