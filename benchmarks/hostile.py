"""Long, repetitive texts, and every part that reads text with regular expressions."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from xml.sax.saxutils import escape

import tagengine
from tagengine import DecisionList, Document, InputError, Span, Task
from tagengine.core import bundled as tasks
from tagengine.core.results import Result
from tagengine.domains.scholarly.formats import jats_in_place
from tagengine.formats import WRITERS, reader_of
from tagengine.formats.html import visible
from tagengine.formats.source import Hints, Source
from tagstream.runtime.settings import STARTING_MODELS

Part = Callable[[str], object]

UNITS = (
    *' \n\taA1.,-(<&"',
    *("a ", "A ", "1 ", "A.", "1.", "A, ", "a-", "a-\n", "1,", "Ab ", "Ab C, ", "1\n", " \n", "a;", "$1"),
    *("[1] ", "and ", "of ", "doi:", "10.1000/", "http:", "pmid 1", "<a ", "<a>", "<!--", "<?", "text,"),
)
_REF = "<ref><mixed-citation>{}</mixed-citation></ref>"
_ARTICLE = "<article><front><aff>{0}</aff></front><back>" + _REF.format("{0}") + "</back></article>"
_TAGGED = {
    "jats": _REF.format("{0}<surname>N</surname>{0}<pub-id pub-id-type='doi'>1</pub-id>"),
    "tei": "<listBibl><bibl><author>{0}</author>{0}<idno>{0}</idno></bibl></listBibl>",
    "anystyle": "<dataset><sequence><editor>{0}</editor><volume>{0}</volume></sequence></dataset>",
}


def text(unit: str, length: int) -> str:
    """The run stands between other characters, so that patterns take it up and then fail."""
    return f"x{unit * (length // len(unit))}!x"


def parts() -> Iterator[tuple[str, Part]]:
    """Each with the kind of part that it is."""
    for name in STARTING_MODELS:
        for path in tasks.folders()[name].glob("*.toml"):
            task = Task.read(path)
            for pattern in (*task.patterns.values(), *task.compounds.values()):
                yield "The bundled tasks' patterns", re.compile(pattern.regex).findall
        yield "Values and writers", partial(_write, tasks.find(name))
    manuscript = tagengine.load("manuscript")
    for frame in (
        "{0}",
        "References\n\n{0}\nNg A. 2001.\n{0}",
        "A title\nAnn Ng{0}\n1 University of {0}\n\nAbstract\n",
    ):
        yield (
            "Manuscripts",
            lambda text, frame=frame: WRITERS["jats"].document(manuscript.results([frame.format(text)])),
        )
    yield "Manuscripts", partial(_tag_in_place, manuscript)
    for name in (None, "text", "sgml", "conll", "csv", "jsonl"):
        yield "Readers", partial(_read, name)
    for name, frame in _TAGGED.items():
        yield "Readers", lambda text, name=name, frame=frame: _read(name, frame.format(escape(text)))
    yield "Readers", lambda text: _read(None, text[1:])
    yield "Readers", lambda text: visible(Document(f"<p>{text}"))
    yield "Readers", DecisionList.parse


def attempt(part: Part, text: str) -> None:
    with suppress(InputError):
        part(text)


def _write(task: Task, text: str) -> None:
    """The text as a field of every label."""
    starts = range(0, len(text) * len(task.labels), len(text))
    spans = [Span(at, at + len(text), label, text) for at, label in zip(starts, task.labels, strict=True)]
    for writer in WRITERS.values():
        if writer.suits(task):
            writer.document([Result(Document(text * len(spans)), task, "", spans)])


def _source(format: str | None, text: str) -> Source:
    return Source("input", io.BufferedReader(io.BytesIO(text.encode()), 2**16), "none", hints=Hints(format))


def _read(format: str | None, text: str) -> None:
    source = _source(format, text)
    list(reader_of(source).examples(source))


def _tag_in_place(model: tagengine.Model, text: str) -> None:
    jats_in_place.tag(_source("jats", _ARTICLE.format(escape(text))), model)
