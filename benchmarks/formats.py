"""Every reader and writer, apart from tagging: one small document, and many large ones."""

from __future__ import annotations

import ctypes
import io
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
import orjson
import pyarrow
import pyarrow.csv
import pyarrow.parquet
from tests.stream.papers import docx

from benchmarks.library import load_of
from benchmarks.loads import papers, peak_megabytes, reset_peak
from benchmarks.pages import one_core, table
from tagengine import Pipeline
from tagengine.core.results import Result
from tagengine.formats import READERS, WRITERS, Hints, read_documents
from tagengine.pipeline.loading import load_pipeline
from tagengine.values import interpreted

SHARE = 4
"""Of the large documents that the interfaces get, one in so many."""
WRITTEN = ("citations", "affiliations", "manuscript", "postings")
PAPERS = 4


def figures(one: Callable[[], object], many: Callable[[], object], count: int) -> str:
    """In real time, since PDFs are read in another process. Memory is what this one's peak gains."""
    one()  # imports what it needs
    ctypes.CDLL(None).malloc_trim(0)  # or memory that was freed earlier would hide the need
    reset_peak()
    before, times = peak_megabytes(), []
    for job in (one, many):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return f"{1000 * times[0]:,.2f} ms; {count / times[1]:,.0f}/s; {peak_megabytes() - before:.0f} MB"


def tagged(task: str) -> tuple[Pipeline, list[Result], list[Result]]:
    pipeline, (_, small, large) = load_pipeline(task), load_of(task)
    one, *many = results = pipeline.results([small[0], *large[::SHARE]])
    deque(map(interpreted, results), 0)
    return pipeline, [one], many


def write(name: str, pipeline: Pipeline, results: Sequence[Result]) -> bytes:
    writer, tasks = WRITERS[name], (pipeline.task, pipeline.tasks)
    output = writer.output(*tasks)
    return output.header + output.write(writer.drafter(*tasks)(results)) + output.footer


def as_file(name: str, pipeline: Pipeline, results: Sequence[Result]) -> bytes:
    """References, in a format that is read."""
    texts, file = [result.document.text for result in results], io.BytesIO()
    match name:
        case "jats" | "xml":
            return write(name, pipeline, results)
        case "tei":
            return write("tei-inline", pipeline, results)
        case "anystyle":
            sequences = (f"<sequence><title>{escape(text)}</title></sequence>" for text in texts)
            return f"<dataset>{''.join(sequences)}</dataset>".encode()
        case "jsonl":
            return b"\n".join(orjson.dumps({"text": text}) for text in texts)
        case "label-studio":
            return orjson.dumps([{"data": {"text": text}, "annotations": []} for text in texts])
        case "conll":
            return "\n".join("".join(f"{word} O\n" for word in text.split()) for text in texts).encode()
        case "sgml":
            return "\n".join(f"<title>{escape(text)}</title>" for text in texts).encode()
        case "text":
            return "\n".join(texts).encode()
        case "docx":
            return docx(texts)
        case "csv":
            pyarrow.csv.write_csv(pyarrow.table({"text": texts}), file)
        case "parquet":
            pyarrow.parquet.write_table(pyarrow.table({"text": texts}), file)
        case "xlsx":
            book = openpyxl.Workbook()
            for text in ("text", *texts):
                book.active.append([text])
            book.save(file)
        case _:
            raise ValueError(f"The reader {name} has no sample file.")
    return file.getvalue()


def reading(name: str, folder: Path, small: bytes, large: Sequence[bytes], count: int) -> str:
    one, *many = paths = [folder / f"{name}-{number}" for number in range(1 + len(large))]
    for path, content in zip(paths, [small, *large], strict=True):
        path.write_bytes(content)

    def read(paths: list[Path], expected: int) -> None:
        documents = read_documents(paths, "none" if name == "pdf" else "lines", Hints(name))
        if (found := sum(1 for _ in documents)) != expected:
            raise ValueError(f"The reader {name} gave {found} documents of {expected}.")

    return figures(partial(read, [one], 1), partial(read, many, count), count)


def readers(pipeline: Pipeline, one: list[Result], many: list[Result]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        for name in READERS:
            if name == "pdf":
                small, *large = papers(1 + PAPERS)
                yield ["`pdf`, whole papers", reading(name, Path(scratch), small, large, PAPERS)]
            else:
                small, large = as_file(name, pipeline, one), [as_file(name, pipeline, many)]
                yield [f"`{name}`", reading(name, Path(scratch), small, large, len(many))]


def writing(name: str, pipeline: Pipeline, one: list[Result], many: list[Result]) -> str:
    if not WRITERS[name].suits(pipeline.task):
        return ""
    return figures(partial(write, name, pipeline, one), partial(write, name, pipeline, many), len(many))


def measure() -> str:
    with one_core():
        results = {task: tagged(task) for task in WRITTEN}
        read = table(["Reader", "References"], readers(*results["citations"]))
        rows = [[f"`{name}`", *(writing(name, *each) for each in results.values())] for name in WRITERS]
    return f"{read}\n\n{table(['Writer', *(f'`{task}`' for task in WRITTEN)], rows)}"
