"""The tasks: what each offers, making and changing one, and its documents in and out."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import Annotated, Any

import msgspec
from aiohttp import web

from tagengine import InputError
from tagengine.core import bundled
from tagengine.core.task import MAX_LABELS, Name
from tagengine.formats import WRITERS, Split
from tagengine.formats.messages import DocumentMessage
from tagengine.formats.writing.writers import suffix_of
from tagengine.values import staged
from tagstream.learning import uploads
from tagstream.learning.corrections import exported
from tagstream.learning.review import QUEUE_LENGTH
from tagstream.runtime.settings import MessageFields
from tagstream.tagging.batch import pipeline_of, tag_messages
from tagstream.web import bodies
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import HttpError
from tagstream.web.tagging import results_of

Labels = Annotated[list[Name], msgspec.Meta(min_length=1, max_length=MAX_LABELS)]

_publishing = threading.Lock()


class MoreLabels(msgspec.Struct, forbid_unknown_fields=True):
    labels: Labels


class NewTask(MoreLabels):
    name: Name
    split: Split = "none"
    approval: bool = False


class Defined(msgspec.Struct):
    name: str
    labels: tuple[str, ...]


class Queued(msgspec.Struct):
    """The rest of those sent were queued, corrected or forgotten already."""

    sent: int
    queued: int


class Served(msgspec.Struct):
    labels: tuple[str, ...]
    formats: list[str]
    samples: list[str]
    own_labels: tuple[str, ...]
    """Of its own stage, which is what is reviewed. They differ from `labels` where the task has items."""
    single: tuple[str, ...]
    """The labels that have one answer."""
    split: str | None
    has_stages: bool
    suffixes: dict[str, str]
    """For a file in each format."""


def served(call: Call) -> dict[str, Served]:
    """Each task that is served: its labels, the formats that suit it, and its bundled samples."""
    models = call.service.live.models
    return {
        name: Served(
            pipeline_of(name, models).labels,
            [format for format, writer in WRITERS.items() if writer.suits(model.task)],
            bundled.samples(name),
            model.task.labels,
            model.task.single,
            model.task.split,
            bool(staged(model.task).stages),
            {format: suffix_of(writer) for format, writer in WRITERS.items() if writer.suits(model.task)},
        )
        for name, model in models.items()
    }


def create_task(call: Call) -> Defined:
    """Add a task that learns from corrections; 409 if a different one has that name.

    `split` is `none` unless given.
    """
    asked = call.read(NewTask)
    if asked.name in (".", ".."):
        raise HttpError(422, "invalid_field", "A URL could not hold that name. Choose another.")
    with _publishing:
        known = call.service.learning.registry.tasks().get(asked.name)
        if known and (list(known.labels), known.split, known.approval) != (
            asked.labels,
            asked.split,
            asked.approval,
        ):
            raise InputError(f"There is a task called {asked.name} already. Choose another name.")
        return _publish(call, msgspec.structs.asdict(asked))


def add_labels(call: Call) -> Defined:
    """Add labels to a task. The next model has them."""
    asked = call.read(MoreLabels)
    with _publishing:
        task = call.service.learning.registry.tasks()[name := call.named_task]
        return _publish(call, {"name": name, "labels": list(dict.fromkeys([*task.labels, *asked.labels]))})


def _publish(call: Call, keys: dict[str, Any]) -> Defined:
    publisher = call.service.learning.publisher
    task = publisher.changed(keys, Path(keys["name"]))
    publisher.publish_task(task, call.caller.name)
    call.service.refresh()
    return Defined(task.name, task.labels)


def add_documents(call: Call) -> Queued:
    """Queue an array of documents to be labelled: all of them, or none if one is refused."""
    name, (messages, _) = call.named_task, bodies.messages(call.body)
    if not call.service.learning.registry.tasks()[name].review:
        raise InputError(f"{name} has `review = false`, so its documents are not kept for review.")
    if len(messages) > QUEUE_LENGTH:
        raise HttpError(413, "batch_too_large", f"The queue holds {QUEUE_LENGTH:,} documents. Add fewer.")
    results = results_of(tag_messages(messages, call.service.live.models, name, MessageFields()))
    if other := next((each for each in results if each.task.name != name), None):
        raise HttpError(422, "invalid_field", "The document names another task.", other.id)
    call.service.learning.registry.state(name)  # the trainer follows only tasks that have a release
    return Queued(len(results), uploads.add(call.service.learning, name, results))


def export_examples(call: Call) -> web.Response:
    """The task's corrections as JSON Lines, as `tagstream feedback export` writes them."""
    found = call.service.learning.corrections.catch_up().live(call.named_task)
    return web.Response(body=exported(found), content_type="application/jsonl")


ENDPOINTS = (
    Endpoint("GET", "/v1/tasks", served, gives=dict[str, Served], pool="probes"),
    Endpoint("POST", "/v1/tasks", create_task, NewTask, Defined, role="admin"),
    Endpoint("POST", "/v1/tasks/{task}/labels", add_labels, MoreLabels, Defined, role="admin"),
    Endpoint(
        "POST", "/v1/tasks/{task}/documents", add_documents, list[DocumentMessage], Queued, "admin", "heavy"
    ),
    Endpoint("GET", "/v1/tasks/{task}/examples", export_examples, role="admin"),
)
