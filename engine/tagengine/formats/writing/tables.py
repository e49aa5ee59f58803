"""What the formats with rows and columns share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from tagengine.core import bundled
from tagengine.core.errors import InputError
from tagengine.core.results import Result
from tagengine.core.task import Task
from tagengine.formats.reading.tables import OtherColumns
from tagengine.formats.writing.columns import META, Cells, Column, Columns, as_json
from tagengine.formats.writing.output import Ids


class Encoder(Protocol):
    def write(self, columns: list[Cells]) -> bytes:
        """Takes prepared cells, and gives as much of the file as is ready."""

    def close(self) -> bytes: ...


class Rows(NamedTuple):
    """Prepared without knowing the rest of their table, perhaps in another process."""

    columns: list[Cells]
    metas: list[Any]


@dataclass(frozen=True)
class TableWriter:
    name: str
    media_type: str
    prepared: Callable[[Sequence[Column], list[Cells]], list[Cells]]
    encoder: Callable[[Sequence[Column]], Encoder]
    is_binary: bool = False

    def suits(self, task: Task) -> bool:
        return True

    def output(self, task: Task, stages: Mapping[str, Task]) -> TableOutput:
        return TableOutput(self, Columns(task, stages))

    def drafter(self, task: Task, stages: Mapping[str, Task]) -> Callable[[Sequence[Result]], Rows]:
        columns = Columns(task, stages)

        def draft(results: Sequence[Result]) -> Rows:
            cells, metas = columns.cells(results)
            return Rows(self.prepared(columns.all, cells), metas)

        return draft

    def document(
        self,
        results: Sequence[Result],
        alone: bool = False,
        *,
        task: Task | None = None,
        stages: Mapping[str, Task] | None = None,
    ) -> bytes:
        """A whole table. `task` gives the columns where there may be no results, and `stages` those of
        stages that are not bundled, and that the results may not show.
        """
        if not (task := task or (results[0].task if results else None)):
            raise InputError("A table with no rows takes its columns from a task; give one as `task`.")
        if any(result.task.name != task.name for result in results):
            raise InputError(f"One {self.name} table cannot mix tasks; send each task on its own.")
        if stages is None:
            seen = {each.task.name: each.task for result in results for _, each in result.inner()}
            stages = dict(_stages(task, seen))
        output = self.output(task, stages)
        return output.write(self.drafter(task, stages)(results)) + output.footer


def _stages(task: Task, seen: Mapping[str, Task]) -> Iterator[tuple[str, Task]]:
    """To any depth: those that were seen, or else the bundled ones."""
    for name in task.stages.values():
        if stage := seen.get(name) or (bundled.find(name) if name in bundled.folders() else None):
            yield name, stage
            yield from _stages(stage, seen)


class TableOutput:
    """If the first row was read from a table, that table's other columns follow the task's."""

    header = b""

    def __init__(self, writer: TableWriter, columns: Columns) -> None:
        self._writer, self._columns = writer, columns.all
        self._encoder: Encoder | None = None
        self._kept: dict[str, Column] = {}

    def write(self, rows: Rows) -> bytes:
        if not rows.metas:
            return b""
        encoder = self._encoder or self._begin(rows.metas[0])
        kept: list[Cells] = [
            [meta.get(key) or None if isinstance(meta, OtherColumns) else None for meta in rows.metas]
            for key in self._kept
        ]
        added = self._writer.prepared(
            [*self._kept.values(), META], [*kept, list(map(self._rest, rows.metas))]
        )
        return encoder.write(rows.columns + added)

    @property
    def footer(self) -> bytes:
        return (self._encoder or self._begin(None)).close()

    def _begin(self, meta: Any) -> Encoder:
        names = Ids()
        for column in self._columns:
            names.unique(column.name)
        if isinstance(meta, OtherColumns):
            self._kept = {key: Column(names.unique(f"meta_{key}")) for key in meta}
        self._encoder = self._writer.encoder([*self._columns, *self._kept.values(), META])
        return self._encoder

    def _rest(self, meta: Any) -> str | None:
        if isinstance(meta, OtherColumns):
            meta = {key: cell for key, cell in meta.items() if key not in self._kept}
        return None if meta is None or meta == {} else as_json(meta)
