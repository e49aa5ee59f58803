from __future__ import annotations

import sys

import click

import tagengine
from tagengine.formats import WRITERS, Hints, Split, read_documents
from tagengine.formats.output import Output
from tagstream.cli.batches import map_batches
from tagstream.cli.terminal import files_argument, input_options, split_option


@click.command("tag")
@click.argument("model_name", metavar="MODEL")
@files_argument
@click.option("--format", "format_name", type=click.Choice(WRITERS), default="xml", help="What to write.")
@split_option
@input_options
def command(
    model_name: str, files: tuple[str, ...], format_name: str, split: Split | None, hints: Hints
) -> None:
    """Tag the documents in FILES, or on standard input.

    MODEL is a model file, a bundled task (citations), or one with a method (citations:naive-bayes).
    Input is plain text, JSON Lines or CSV with a "text" field, or any format that `train` reads.
    FILES may be folders, or packed with gzip.
    """
    model = tagengine.load(model_name)
    writer = WRITERS[format_name]
    output = Output(writer, writer.frame(model.task))
    _emit(output.header)
    documents = read_documents(files, split or model.task.split, hints.about(model.task.root))
    for results in map_batches(model.results, documents):
        _emit(output.write(results))
    _emit(output.footer)


def _emit(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()
