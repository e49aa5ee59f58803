from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from click.core import ParameterSource

from tagengine import Document, InputError, Model, Pipeline
from tagengine.core.compiled import without_blas
from tagengine.core.results import Result
from tagengine.formats import READERS, WRITERS, Hints, Split, read_documents, reader_of, source
from tagengine.formats.writing.output import Output
from tagengine.formats.writing.tables import TableWriter
from tagengine.formats.writing.writers import suffix_of
from tagengine.pipeline.loading import bundled_model, load_model, load_pipeline
from tagstream.cli import folders
from tagstream.cli.batches import Item, map_batches
from tagstream.cli.display.terminal import progress_bar, say
from tagstream.cli.options.files import document_options, files_argument, split_option, stage_option
from tagstream.cli.options.stores import StoreLocation, store_options
from tagstream.learning.model_store import ModelStore
from tagstream.learning.releases import Releases
from tagstream.runtime import processes
from tagstream.runtime.wording import counted


@click.command("tag")
@click.argument("model_name", metavar="MODEL")
@files_argument
@stage_option
@click.option("--format", "format_name", type=click.Choice(WRITERS), default="xml", help="What to write.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write a file for each input there, and go on past a bad one.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    help="Processes for a large input, and PDF or Word files read at once.  [default: one for each core]",
)
@split_option
@document_options
@click.option("--live", is_flag=True, help="Use a service's live models. --data-dir and --broker imply it.")
@store_options
def command(
    model_name: str,
    files: tuple[str, ...],
    stages: tuple[str, ...],
    format_name: str,
    out: Path | None,
    jobs: int | None,
    split: Split | None,
    hints: Hints,
    live: bool,
    location: StoreLocation,
) -> None:
    """Tag the documents in FILES, or on standard input.

    MODEL is a model file, a bundled task, or one with a method (TASK:METHOD). FILES may be text, PDF, DOCX,
    JSON Lines, tables or anything that `train` reads, also in folders or packed with gzip. A JATS file is
    written back with its items tagged.
    """
    context = click.get_current_context()
    context.call_on_close(_loaded.cache_clear)
    context.call_on_close(_drafter.cache_clear)
    writer = WRITERS[format_name]
    if isinstance(writer, TableWriter) and writer.is_binary and not out and sys.stdout.isatty():
        raise click.UsageError(f"{format_name} is not text; add > FILE.{format_name}, or give --out.")
    if out and "-" in files:
        raise click.UsageError("--out names its files after the inputs, so give files or folders.")
    if _is_given("data_dir"):  # even where TAGSTREAM_BROKER is set
        location = StoreLocation(location.data_dir, location.cluster if _is_given("brokers") else None)
    if live or _is_given("data_dir") or _is_given("brokers"):
        folder = Path(context.with_resource(TemporaryDirectory()))
        model_name, stages = _live(model_name, stages, location, folder)
    model = _loaded(model_name, stages)
    task = model.task
    writer.output(task, model.tasks)  # refuses a format that does not suit the task
    job = _Job(
        model_name, stages, format_name, _is_given("format_name"), split or task.split, hints.about(task)
    )
    if out:
        _fill(out, job, files, jobs or processes.cores())
        return
    for part in job.output(list(source.files(files)), jobs or processes.cores()):
        sys.stdout.buffer.write(part)
        sys.stdout.buffer.flush()


def _is_given(parameter: str) -> bool:
    return click.get_current_context().get_parameter_source(parameter) == ParameterSource.COMMANDLINE


def _fill(folder: Path, job: _Job, files: Sequence[str], jobs: int) -> None:
    targets = folders.targets(files, folder, suffix_of(WRITERS[job.format_name]))
    folder.mkdir(parents=True, exist_ok=True)
    problems, failed = folders.write_each(job.file, targets, jobs), 0
    for _, problem in zip(progress_bar(list(targets), "Tagging"), problems, strict=True):
        if problem:
            failed += 1
            say(problem)
    summary = f"Wrote {counted(len(targets) - failed, 'file')} to {folder}."
    if failed:
        raise InputError(f"{counted(failed, 'input')} could not be tagged. {summary}")
    say(summary)


def _live(
    model_name: str, stages: Sequence[str], location: StoreLocation, folder: Path
) -> tuple[str, tuple[str, ...]]:
    """The arguments with the released models added, as files, so that every process has the same ones."""
    given = {model.task.name: model for model in map(load_model, stages)}
    paths: dict[str, str] = {}
    with location.open() as store:
        states = Releases(store).catch_up().states

        def find(task: str) -> Model[Any] | None:
            if task in given or task not in states:
                return given.get(task) or bundled_model(task)
            model = ModelStore(store).model(states[task].live.model)
            paths[task] = str(folder / f"{len(paths)}.model")
            model.save(paths[task])
            return model

        Pipeline((model_name in states and find(model_name)) or load_model(model_name), find)
    return paths.pop(model_name, model_name), (*stages, *paths.values())


@cache
def _loaded(model_name: str, stages: tuple[str, ...]) -> Pipeline:
    with processes.long_lived(), without_blas():
        return load_pipeline(model_name, stages)


@cache
def _drafter(model_name: str, stages: tuple[str, ...], format_name: str) -> Callable[[Sequence[Result]], Any]:
    model = _loaded(model_name, stages)
    return WRITERS[format_name].drafter(model.task, model.tasks)


@dataclass(frozen=True)
class _Job:
    """What was asked for. It names its models, so that it can be sent to other processes."""

    model_name: str
    stages: tuple[str, ...]
    format_name: str
    is_format_given: bool
    split: Split | None
    hints: Hints

    def file(self, path: Path, jobs: int) -> Iterator[bytes]:
        return self.output([path], jobs, may_be_empty=False)

    def output(self, paths: Sequence[str | Path], jobs: int, may_be_empty: bool = True) -> Iterator[bytes]:
        model, writer = _loaded(self.model_name, self.stages), WRITERS[self.format_name]
        sources = _opened(paths[0], self.split, self.hints)
        first = next(sources)
        reader = reader_of(first)
        if reader.in_place and model.task.kind in (in_place := reader.in_place()).kinds:
            if len(paths) == 1 and (READERS.get(self.format_name) is reader or not self.is_format_given):
                content, summary = in_place.tag(first, model)
                yield content
                click.echo(summary, err=True)
                return
            if not self.is_format_given or model.task.items:
                raise click.UsageError(
                    "This format is tagged in place: give one file at a time, or --out. "
                    "To extract its items, give their task as MODEL, with a --format."
                )
        output = writer.output(model.task, model.tasks)
        yield output.header
        has_begun = False
        documents = (document for each in chain([first], sources) for document in reader.documents(each))
        try:
            for draft, error in map_batches(self._draft, chain(documents, self._items(paths[1:])), jobs):
                may_be_empty, has_begun = True, True
                yield output.write(draft)
                if error:
                    raise error
        except (InputError, OSError):
            if has_begun and isinstance(writer, TableWriter):
                yield output.footer  # without it, the rows so far could not be read
            raise
        if not may_be_empty:
            raise InputError("the file holds no text")
        yield output.footer
        if isinstance(output, Output) and output.lacking:
            where = f"{paths[0]}: " if len(paths) == 1 and str(paths[0]) != "-" else ""
            names = (f"{name} ({counted(n, 'document')})" for name, n in output.lacking.most_common())
            say(f"{where}Required properties are missing: {', '.join(names)}.")

    def _items(self, paths: Iterable[str | Path]) -> Iterator[Item]:
        for path in paths:
            if Path(path).suffix.lower() in (".pdf", ".docx"):
                yield Path(path)
            else:
                yield from read_documents([path], self.split, self.hints)

    def _draft(self, items: list[Item]) -> tuple[Any, InputError | None]:
        """With the error of a bad file, so that what came before it is still written."""
        documents, problem = list[Document](), None
        try:
            for item in items:
                documents += (
                    read_documents([item], self.split, self.hints) if isinstance(item, Path) else [item]
                )
        except InputError as error:
            problem = error
        results = _loaded(self.model_name, self.stages).results(documents)
        return _drafter(self.model_name, self.stages, self.format_name)(results), problem


def _opened(path: str | Path, split: Split | None, hints: Hints) -> Iterator[source.Source]:
    """It stays open for whichever thread reads it, until that one asks for the next."""
    with source.opened(path, split, hints) as opened:
        yield opened
