"""Every format that is written."""

from __future__ import annotations

from collections.abc import Callable

from tagengine.core.results import Result
from tagengine.domains.jobs import jsonld
from tagengine.domains.scholarly.formats import csl, jats, tei
from tagengine.formats import jsonl, xml
from tagengine.formats.writing.output import ANY_KIND, ARRAY, Frame, Writer


def _one_record_each(
    name: str,
    media_type: str,
    write: Callable[[Result], bytes],
    frames: dict[str, Frame],
    separator: str = "",
) -> Writer:
    return Writer(name, media_type, lambda result, _: [write(result).decode()], frames, separator, True)


WRITERS = {
    writer.name: writer
    for writer in (
        _one_record_each("xml", "application/xml", xml.write, {ANY_KIND: Frame(xml.HEADER, xml.FOOTER)}),
        _one_record_each("jsonl", "application/x-ndjson", jsonl.write, {ANY_KIND: Frame()}),
        Writer("jats", "application/xml", jats.records, jats.FRAMES),
        Writer("tei", "application/xml", tei.records, tei.FRAMES),
        Writer("tei-inline", "application/xml", tei.inline_records, tei.INLINE_FRAMES),
        Writer("csl", "application/vnd.citationstyles.csl+json", csl.records, csl.FRAMES, ",\n"),
        _one_record_each("jsonld", "application/ld+json", jsonld.write, {"posting": ARRAY}, ",\n"),
    )
}
