from __future__ import annotations

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import click
from msgspec.structs import replace

from tagengine import Document, InputError
from tagengine.core import bundled
from tagengine.formats import Hints, Split, jsonl, reader_of, source
from tagengine.formats.messages import DocumentMessage
from tagengine.formats.reading import tables
from tagengine.formats.reading.files import MAX_FILE_BYTES, is_file
from tagstream.cli.options.files import document_options, files_argument, split_option
from tagstream.cli.options.service import cluster_options, option
from tagstream.kafka import transfer
from tagstream.runtime.messages import as_message
from tagstream.runtime.settings import Cluster
from tagstream.runtime.wording import counted


@click.command("send")
@files_argument
@option("--task", help="The task of documents that name none; by default, the worker's.")
@split_option
@document_options
@cluster_options
def command(
    files: Sequence[str], task: str | None, split: Split | None, hints: Hints, cluster: Cluster
) -> None:
    """Send documents to Kafka, from files and folders that `tag` reads or from standard input.

    For a task that takes whole files, a PDF or DOCX file is sent as it is, and a worker reads it.
    """
    if task and task in bundled.folders():
        known = bundled.find(task)
        split, hints = split or known.split, hints.about(known)
    documents = _messages(files, split, hints)
    sent = transfer.send(cluster, (replace(each, task=each.task or task) for each in documents))
    click.echo(f"Sent {counted(sent, 'document')} to {cluster.topic('documents')}.", err=True)


def _messages(files: Sequence[str], split: Split | None, hints: Hints) -> Iterator[DocumentMessage]:
    for path in source.files(files):
        with source.opened(path, split, hints) as opened:
            if (
                split == "none"
                and is_file(opened.opening())
                and reader_of(opened).examples is not tables.examples
            ):
                if len(content := opened.stream.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
                    raise InputError(f"{opened.name}: a PDF or Word file may have {MAX_FILE_BYTES:,} bytes")
                yield DocumentMessage(id=opened.id, content=base64.b64encode(content).decode())
            else:
                relayed = _Relayed(opened.name, opened.stream, split, hints=hints)
                for each in reader_of(relayed).documents(relayed):
                    yield as_message(each) if isinstance(each, Document) else each


class _Relayed(source.Source):
    """Leaves the `content` or `uri` of a JSON record for a worker to read."""

    def parse(self, parser: Callable[[Any], Any], records: Iterable[tuple[int, Any]]) -> Iterator[Any]:
        is_json = getattr(parser, "func", None) is jsonl.document
        return super().parse(self._record if is_json else parser, records)

    def _record(self, record: Any) -> Document | DocumentMessage:
        message = jsonl.unread_document(record, self.hints.paths)
        return message if message.text is None else jsonl.read_document(message)
