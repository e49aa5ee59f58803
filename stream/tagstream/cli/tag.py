from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path

import click
from click.core import ParameterSource

from tagengine import Document, Pipeline
from tagengine.formats import READERS, WRITERS, Hints, Split, reader_of, source
from tagengine.formats.writing.output import Draft, Output
from tagengine.pipeline.loading import load_pipeline
from tagstream.cli.batches import map_batches
from tagstream.cli.options.files import files_argument, input_options, split_option, stage_option
from tagstream.runtime import processes


@click.command("tag")
@click.argument("model_name", metavar="MODEL")
@files_argument
@stage_option
@click.option("--format", "format_name", type=click.Choice(WRITERS), default="xml", help="What to write.")
@click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Processes for a large input.  [default: one for each core]"
)
@split_option
@input_options
def command(
    model_name: str,
    files: tuple[str, ...],
    stages: tuple[str, ...],
    format_name: str,
    jobs: int | None,
    split: Split | None,
    hints: Hints,
) -> None:
    """Tag the documents in FILES, or on standard input.

    MODEL is a model file, a bundled task, or one with a method (TASK:METHOD).
    Input is plain text, DOCX, JSON Lines or CSV with a "text" field, or any format that `train` reads.
    FILES may be folders, or packed with gzip. A JATS file is written back with its items tagged.
    """
    click.get_current_context().call_on_close(_loaded.cache_clear)
    model = _loaded(model_name, stages)
    writer = WRITERS[format_name]
    output = Output(writer, writer.frame(model.task))
    paths, hints = list(source.files(files)), hints.about(model.task)
    sources = _opened(paths, split or model.task.split, hints)
    first = next(sources)
    reader = reader_of(first)
    if reader.in_place and model.task.kind in (in_place := reader.in_place()).kinds:
        asked = click.get_current_context().get_parameter_source("format_name") != ParameterSource.DEFAULT
        if len(paths) == 1 and (READERS.get(format_name) is reader or not asked):
            content, summary = in_place.tag(first, model)
            _emit(content)
            click.echo(summary, err=True)
            return
        if not asked or model.task.items:
            raise click.UsageError(
                "This format is tagged in place, one file at a time. "
                "To extract its items, give their task as MODEL, with a --format."
            )
    documents = (document for each in chain([first], sources) for document in reader_of(each).documents(each))
    _emit(output.header)
    for draft in map_batches(
        partial(_draft, model_name, stages, format_name), documents, jobs or processes.cores()
    ):
        _emit(output.write(draft))
    _emit(output.footer)


@cache
def _loaded(model_name: str, stages: tuple[str, ...]) -> Pipeline:
    # numba imports all of scipy.linalg only to learn whether there is a BLAS, which no kernel uses.
    with processes.long_lived(), processes.hiding_module("scipy.linalg.cython_blas"):
        return load_pipeline(model_name, stages)


def _draft(model_name: str, stages: tuple[str, ...], format_name: str, documents: list[Document]) -> Draft:
    return Draft(WRITERS[format_name], _loaded(model_name, stages).results(documents))


def _opened(paths: Sequence[str | Path], split: Split | None, hints: Hints) -> Iterator[source.Source]:
    for path in paths:
        with source.opened(path, split, hints) as opened:
            yield opened


def _emit(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()
