"""Every format that is written."""

from __future__ import annotations

from tagengine.core.domains import Registry
from tagengine.formats import jsonl, xml
from tagengine.formats.writing import delimited, parquet
from tagengine.formats.writing.output import ANY_KIND, Frame, Writer
from tagengine.formats.writing.tables import TableWriter

_OWN: tuple[Writer | TableWriter, ...] = (
    Writer.of_one("xml", "application/xml", xml.write, {ANY_KIND: Frame(xml.HEADER, xml.FOOTER)}),
    Writer.of_one("jsonl", "application/x-ndjson", jsonl.write, {ANY_KIND: Frame()}),
    TableWriter("csv", "text/csv", delimited.prepared, delimited.Encoder),
    TableWriter(
        "parquet", "application/vnd.apache.parquet", parquet.prepared, parquet.Encoder, is_binary=True
    ),
)
WRITERS = Registry("formats", "WRITERS", {writer.name: writer for writer in _OWN})

_SUFFIXES = {"x-ndjson": ".jsonl", "json": ".json", "xml": ".xml", "x-bibtex": ".bib"}


def suffix_of(writer: Writer | TableWriter) -> str:
    subtype = writer.media_type.replace("+", "/").rpartition("/")[2]
    return _SUFFIXES.get(subtype, f".{writer.name}")
