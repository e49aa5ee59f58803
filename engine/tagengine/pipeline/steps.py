"""The steps that every document takes, from every interface."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tagengine import values
from tagengine.core import layout
from tagengine.core.documents import Document, Range, default_id, shifted
from tagengine.core.results import Item, Result
from tagengine.core.task import Task
from tagengine.core.unwrapping import Unwrapped
from tagengine.formats import html
from tagengine.methods.model import Model

Models = Mapping[str, Model[Any]]


def run(documents: Sequence[Document], task: str, models: Models, version: str) -> list[Result]:
    """Values are then made once, when the first writer asks: inline XML needs none."""
    model = models[task]
    if model.task.html:
        documents = [html.visible(document) for document in documents]
    results = _tag(documents, model)
    _descend(results, models)
    return [_assemble(result, version) for result in results] if model.task.stages else results


def tag_parts(parts: Sequence[tuple[str, Document]], models: Models) -> list[Result]:
    """A result for each task and part of a longer text, from one call to each task's model."""
    positions, results = defaultdict[str, list[int]](list), dict[int, Result]()
    for position, (task, _) in enumerate(parts):
        positions[task].append(position)
    for task, own in positions.items():
        model, documents = models[task], [parts[position][1] for position in own]
        if model.task.split != "lines":
            results.update(zip(own, _tag(documents, model), strict=True))
            continue
        lines = [Unwrapped(document.text) for document in documents]
        found = _tag(list(map(Unwrapped.document, lines, documents)), model)
        for position, document, line, result in zip(own, documents, lines, found, strict=True):
            result.document, result.spans = document, line.restored(result.spans)
            results[position] = result
    ordered = [results[position] for position in range(len(parts))]
    _descend(ordered, models)
    return ordered


def _tag(documents: Sequence[Document], model: Model[Any]) -> list[Result]:
    task, version = model.task, model.version
    return [
        Result(document, task, version, spans if document.corrected is None else list(document.corrected))
        for document, spans in zip(documents, model.tag(documents), strict=True)
    ]


def _descend(results: Sequence[Result], models: Models) -> None:
    """Gives each span that has a stage to that stage's task, for all of the documents at once."""
    staged = [
        (result, span, task)
        for result in results
        if (stages := result.task.stages)
        for span in result.spans
        if (task := stages.get(span.label))
    ]
    if staged:
        parts = [(task, _part(result.document, (span.start, span.end))) for result, span, task in staged]
        inner = defaultdict[int, list[Item]](list)
        for (result, span, _), found in zip(staged, tag_parts(parts, models), strict=True):
            result.stages = inner[id(result)]
            inner[id(result)] += _divided(Item(span.start, found))


def _part(document: Document, bounds: Range) -> Document:
    return Document(
        document.text[slice(*bounds)], layout=document.layout and layout.sliced(document.layout, *bounds)
    )


def _divided(item: Item) -> Iterator[Item]:
    whole = item.result
    if not (divide := values.kind_of(whole.task).divide):
        yield item
        return
    for start, end in divide(whole):
        spans = shifted((span for span in whole.spans if start <= span.start < span.end <= end), -start)
        stages = [Item(each.start - start, each.result) for each in whole.stages if start <= each.start < end]
        part = replace(whole, document=_part(whole.document, (start, end)), spans=spans, stages=stages)
        yield Item(item.start + start, part)


def _assemble(result: Result, version: str) -> Result:
    """Names the stages, links them, and gathers the items if the task lists any."""
    _, *inner = result.walk()
    for (_, stage), id in zip(
        inner, ids((stage.task, stage.document.text) for _, stage in inner), strict=True
    ):
        stage.document.id = id
    if link := values.kind_of(result.task).link:
        result.links = link(result)
    if not (listed := result.task.items):
        return result
    items = [item for item in inner if item.result.task.name in listed]
    spans = [span for start, item in items for span in shifted(item.spans, start)]
    return Result(result.document, result.task, version, spans, [Item(0, result)], items, result.links)


def ids(parts: Iterable[tuple[Task, str]]) -> Iterator[str]:
    """For each task and text: a hash that ignores wrapping, and a count if it is a repeat."""
    seen = Counter[str]()
    for task, text in parts:
        id = default_id(task.name, "".join(values.kind_of(task).identity(text).split()).replace("-", ""))
        seen[id] += 1
        yield id if seen[id] == 1 else f"{id}-{seen[id]}"
