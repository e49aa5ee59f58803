"""Parquet, some rows at a time."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, Any

from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.formats.reading import tables
from tagengine.formats.source import MAX_INFLATION, MAX_RECORD_LENGTH, Source

OPENING = rb"PAR1\x15"  # with the first byte of a page or footer: a text may begin with the gene PAR1
ARRIVING = rb"PAR1\Z"  # writers send these bytes down a pipe ahead of the rest
BATCH_ROWS = 128


def documents(source: Source) -> Iterator[Document]:
    if source.stream.seekable():
        yield from _documents(source, source.stream)
        return
    with TemporaryFile() as copy:  # the file's index is at its end
        shutil.copyfileobj(source.stream, copy)
        yield from _documents(source, copy)


def _documents(source: Source, stream: IO[bytes]) -> Iterator[Document]:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    size = stream.seek(0, os.SEEK_END)
    try:
        file = ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        if _unpacked_size(file.metadata) > MAX_RECORD_LENGTH + MAX_INFLATION * size:
            raise InputError(f"{source.name}: unpacks to over {MAX_INFLATION} times its size; save it as CSV")
        header = (0, [name.strip() for name in file.schema_arrow.names])
        rows = tables.filled(enumerate(_rows(file), 1))
        yield from tables.documents(replace(source, unit="row"), header, rows)
    except InputError:
        raise
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{source.name}: this is not Parquet, or is damaged or encrypted ({cause})"
        ) from None


def _unpacked_size(metadata: Any) -> int:
    """Counting a byte for each cell, since any number of empty ones take no room."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return sum(group.total_byte_size + group.num_rows * group.num_columns for group in groups)


def _rows(file: Any) -> Iterator[list[str]]:
    for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
        columns = [_plain(column).to_pylist() for column in batch.columns]
        yield from (list(map(tables.as_text, row)) for row in zip(*columns, strict=True))


def _plain(column: Any) -> Any:
    """Python has no nanoseconds, which pandas writes, and would show a short float with false digits."""
    import pyarrow

    if getattr(column.type, "unit", None) == "ns":
        if pyarrow.types.is_timestamp(column.type):
            return column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
        coarser = pyarrow.duration if pyarrow.types.is_duration(column.type) else pyarrow.time64
        return column.cast(coarser("us"), safe=False)
    if pyarrow.types.is_float32(column.type):
        return column.cast(pyarrow.string()).cast(pyarrow.float64())
    return column
