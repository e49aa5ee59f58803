"""Parquet, a row group at a time."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

from tagengine.formats.writing.columns import Cells, Column, Type

ROW_GROUP_BYTES = 16 << 20


def prepared(columns: Sequence[Column], cells: list[Cells]) -> list[Cells]:
    """Arrow refuses to round a very large integer to a float."""
    return [
        [None if each is None else float(each) for each in own] if column.type == Type("number") else own
        for column, own in zip(columns, cells, strict=True)
    ]


class Encoder:
    def __init__(self, columns: Sequence[Column]) -> None:
        import pyarrow
        from pyarrow.parquet import ParquetWriter

        self._schema = pyarrow.schema([(name, _arrow_type(type)) for name, type in columns])
        self._sink = io.BytesIO()
        self._writer = ParquetWriter(self._sink, self._schema, compression="zstd")
        self._held: list[Any] = []
        self._size = 0

    def write(self, columns: list[Cells]) -> bytes:
        import pyarrow

        self._held.append(batch := pyarrow.record_batch(columns, schema=self._schema))
        # Each array also takes memory of its own, which counts where rows come one by one.
        self._size += batch.get_total_buffer_size() + 1024 * len(columns)
        if self._size >= ROW_GROUP_BYTES:
            self._write_group()
        return self._taken()

    def close(self) -> bytes:
        self._write_group()
        self._writer.close()
        return self._taken()

    def _write_group(self) -> None:
        import pyarrow

        if self._held:
            self._writer.write_table(pyarrow.Table.from_batches(self._held))
        self._held, self._size = [], 0

    def _taken(self) -> bytes:
        written = self._sink.getvalue()
        self._sink.seek(0)  # Arrow counts its position itself
        self._sink.truncate()
        return written


def _arrow_type(type: Type) -> Any:
    import pyarrow

    found = {
        "text": pyarrow.string(),
        "integer": pyarrow.int64(),
        "number": pyarrow.float64(),
        "boolean": pyarrow.bool_(),
        "date": pyarrow.date32(),
        "datetime": pyarrow.timestamp("us"),
    }[type.scalar]
    for container in reversed(type.within):
        found = pyarrow.list_(found) if container == "list" else pyarrow.map_(pyarrow.string(), found)
    return found
