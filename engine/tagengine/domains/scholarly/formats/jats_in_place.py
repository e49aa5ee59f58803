"""Tags the untagged references and affiliations of a JATS file. All the rest is kept, byte for byte."""

from __future__ import annotations

import dataclasses
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree

from tagengine.core.documents import Document
from tagengine.core.results import Result
from tagengine.domains.scholarly.formats import bibliography, jats, jats_edits, jats_seal
from tagengine.domains.scholarly.formats.jats_cells import MARKUP, Content, end_of
from tagengine.domains.scholarly.formats.jats_edits import (
    FLAG,
    FLAG_ATTRIBUTE,
    TASKS,
    example,
    is_tagged,
    seal_of,
)
from tagengine.domains.scholarly.values.citations import Citation
from tagengine.formats.reading import markup, safe_xml
from tagengine.formats.source import Source
from tagengine.pipeline import steps
from tagengine.pipeline.stages import Pipeline
from tagengine.values import interpreted

_MAX_SOURCE_LENGTH = 100_000
"""Of one item with its markup; room for a thousand authors."""


kinds = ("manuscript", *bibliography.TASKS)
edits = jats_edits.edits


class _Location(NamedTuple):
    number: int
    """Its place among all of the file's items."""
    opening: re.Match[str]
    closing: re.Match[str]
    content: Content


def tag(source: Source, pipeline: Pipeline) -> tuple[bytes, str]:
    """The pipeline is for citations, for affiliations, or has both as stages."""
    models = {bibliography.TASKS.get(each.task.kind, name): each for name, each in pipeline.models.items()}
    original = source.whole()
    root = _parsed(source, original)
    encoding = root.getroottree().docinfo.encoding or "utf-8"
    try:
        text = original.decode(encoding)
    except (LookupError, UnicodeError):
        raise source.error(1, f"{encoding} cannot be kept as it is; save the file as UTF-8") from None
    elements = _items(root)
    openings = [match for match in MARKUP.finditer(text) if match["name"] in TASKS and not match["closes"]]
    if len(openings) != len(elements):
        raise source.error(1, "an entity holds a <mixed-citation> or <aff>; expand it first")
    wanted = [number for number, opening in enumerate(openings) if TASKS[opening["name"]] in models]
    sites: list[_Location] = []
    for number in wanted:
        opening, item = openings[number], example(elements[number])
        is_nested = sites and opening.start() < sites[-1].closing.end()
        if item.text and not (is_tagged(item) or seal_of(elements[number]) or is_nested):
            closing = end_of(text, opening)
            if len(inner := text[opening.end() : closing.start()]) <= _MAX_SOURCE_LENGTH:
                sites.append(_Location(number, opening, closing, Content(inner, opening["name"])))
    results = steps.tag_parts([(TASKS[s.opening["name"]], Document(s.content.text)) for s in sites], models)
    written = [_written(site, result) for site, result in zip(sites, results, strict=True)]
    # A fingerprint is of what feedback will read, so it is taken from the finished file.
    finished = _items(_parsed(source, _spliced(text, sites, written).encode(encoding)))
    doubts = [bool(jats.doubt(result)) for result in results]
    read_back = (example(finished[site.number]) for site in sites)
    sealed = [
        each + jats_seal.seal(item.text, markup.bounds(item), doubtful)
        for each, item, doubtful in zip(written, read_back, doubts, strict=True)
    ]
    content = _spliced(text, sites, sealed).encode(encoding)
    left = len(wanted) - len(sites)  # tagged already, empty or too long
    return content, f"Tagged {len(sites):,}, of which doubtful: {sum(doubts):,}. Left alone: {left:,}."


def _parsed(source: Source, content: bytes) -> etree._Element:
    return safe_xml.parse(dataclasses.replace(source, stream=io.BufferedReader(io.BytesIO(content))))


def _items(root: etree._Element) -> list[etree._Element]:
    return [each for each in root.iter(*(f"{{*}}{name}" for name in TASKS)) if each.prefix is None]


def _written(site: _Location, result: Result) -> str:
    """The item up to its closing tag."""
    opening, comment = site.opening[0], ""
    if site.opening["name"] != "aff" and not _attribute("publication-type").search(opening):
        opening = f'{opening[:-1]} publication-type="{jats.publication_type(interpreted(result, Citation))}">'
    if doubt := jats.doubt(result):
        comment = f"<!--{doubt}-->"
        opening, had_one = _attribute(FLAG_ATTRIBUTE).subn(rf"\g<0>{FLAG} ", opening, 1)
        opening = opening if had_one else f'{opening[:-1]} {FLAG_ATTRIBUTE}="{FLAG}">'
    return comment + opening + site.content.marked(*jats.tagging(result))


def _attribute(name: str) -> re.Pattern[str]:
    return re.compile(rf"\s{name}\s*=\s*[\"']")


def _spliced(text: str, sites: Sequence[_Location], replacements: Sequence[str]) -> str:
    parts, position = list[str](), 0
    for site, replacement in zip(sites, replacements, strict=True):
        parts += text[position : site.opening.start()], replacement
        position = site.closing.start()
    return "".join([*parts, text[position:]])
