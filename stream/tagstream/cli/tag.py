from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path

import click
from click.core import ParameterSource

import tagengine
from tagengine import Document
from tagengine.core.results import Tagger
from tagengine.domains.scholarly import manuscript
from tagengine.formats import READERS, WRITERS, Hints, Split, reader_of, source
from tagengine.formats.writing.output import Draft, Output
from tagstream.cli.batches import map_batches
from tagstream.cli.options.files import files_argument, input_options, split_option
from tagstream.runtime import processes


@click.command("tag")
@click.argument("model_name", metavar="MODEL")
@files_argument
@click.option("--format", "format_name", type=click.Choice(WRITERS), default="xml", help="What to write.")
@click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Processes for a large input.  [default: one for each core]"
)
@split_option
@input_options
def command(
    model_name: str,
    files: tuple[str, ...],
    format_name: str,
    jobs: int | None,
    split: Split | None,
    hints: Hints,
) -> None:
    """Tag the documents in FILES, or on standard input.

    MODEL is a model file, a bundled task (citations), or one with a method (citations:naive-bayes).
    Input is plain text, JSON Lines or CSV with a "text" field, or any format that `train` reads.
    FILES may be folders, or packed with gzip.

    The MODEL manuscript finds and tags the affiliations and references in a paper, as text or DOCX.
    Given a JATS file, manuscript, citations and affiliations write it back with its items tagged.
    """
    click.get_current_context().call_on_close(_loaded.cache_clear)
    model = _loaded(model_name)
    writer = WRITERS[format_name]
    output = Output(writer, writer.frame(model.task))
    paths, hints = list(source.files(files)), hints.about(model.task.root)
    sources = _opened(paths, split or model.task.split, hints)
    first = next(sources)
    if reader_of(first) is READERS["jats"] and model.task.root in (manuscript.NAME, *manuscript.TASKS):
        asked = click.get_current_context().get_parameter_source("format_name") != ParameterSource.DEFAULT
        if len(paths) == 1 and (format_name == "jats" or not asked):
            _tag_in_place(first, model)
            return
        if not asked or model.task.root == manuscript.NAME:
            raise click.UsageError(
                "JATS is tagged in place, one file at a time. "
                "To extract its items, tag citations or affiliations with a --format."
            )
    documents = (document for each in chain([first], sources) for document in reader_of(each).documents(each))
    _emit(output.header)
    for draft in map_batches(partial(_draft, model_name, format_name), documents, jobs or processes.cores()):
        _emit(output.write(draft))
    _emit(output.footer)


@cache
def _loaded(model_name: str) -> Tagger:
    # numba imports all of scipy.linalg only to learn whether there is a BLAS, which no kernel uses.
    with processes.long_lived(), processes.hiding_module("scipy.linalg.cython_blas"):
        return tagengine.load(model_name)


def _draft(model_name: str, format_name: str, documents: list[Document]) -> Draft:
    return Draft(WRITERS[format_name], _loaded(model_name).results(documents))


def _opened(paths: Sequence[str | Path], split: Split | None, hints: Hints) -> Iterator[source.Source]:
    for path in paths:
        with source.opened(path, split, hints) as opened:
            yield opened


def _tag_in_place(article: source.Source, model: Tagger) -> None:
    from tagengine.domains.scholarly.formats import (
        jats_in_place,
    )  # here, to keep it out of every other start-up

    done = jats_in_place.tag(article, model)
    _emit(done.content)
    click.echo(
        f"Tagged {done.tagged:,}, of which doubtful: {done.doubtful:,}. Left alone: {done.left:,}.", err=True
    )


def _emit(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()
