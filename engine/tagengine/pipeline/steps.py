"""The steps that every document takes, from every interface."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tagengine import values
from tagengine.core import layout, links
from tagengine.core.documents import Document, Example, Range, default_id, shifted
from tagengine.core.explanation import Explanation
from tagengine.core.results import Item, Result
from tagengine.core.task import Task
from tagengine.core.unwrapping import Unwrapped, is_wrapped
from tagengine.formats import html
from tagengine.formats.html import boilerplate
from tagengine.methods.memory import Correction, Memory
from tagengine.methods.model import Model
from tagengine.pipeline import interruptions

Models = Mapping[str, Model[Any]]
Amend = Callable[[Task, str], Correction | None]
"""Gives any correction of a stage's text, to take in place of what its model finds."""


def run(
    documents: Sequence[Document], task: str, models: Models, version: str, amend: Amend | None = None
) -> list[Result]:
    """Values are then made once, when the first writer asks: inline XML needs none."""
    model = models[task]
    kind = values.kind_of(model.task)
    if len(model.links):
        documents = [replace(d, links=[*links.recalled(model.links, d.text), *d.links]) for d in documents]
    shown = [html.visible(each, kind) for each in documents] if model.task.html else documents
    seen = [_legible(each, model.task) for each in shown]
    # Positions count from a page's own first word, however long the menu above it.
    bounds = {
        at: _own_part(each.text)
        for at, each in enumerate(seen)
        if model.task.html and each is not shown[at] and each.corrected is None
    }
    results = _tag([_part(each, bounds[at]) if at in bounds else each for at, each in enumerate(seen)], model)
    for at, result in enumerate(results):
        result.given = None if seen[at] is shown[at] else shown[at]
        if at in bounds:
            result.document, result.spans = seen[at], shifted(result.spans, bounds[at][0])
    if model.task.html:
        _fit_to_pages([each for at, each in enumerate(results) if seen[at] is not documents[at]], model)
    if amend:
        _amend_wholes(results, amend)
    _descend(results, models, amend)
    if results and results[0].task.stages:
        results = [_assemble(result, version) for result in results]
    return [_as_given(result) if result.given else result for result in results]


def explain(document: Document, model: Model[Any], limit: int = 8) -> list[Explanation]:
    """Of what `run` would give the model. For a page, offsets are those of its visible text."""
    task = model.task
    shown = html.visible(document, values.kind_of(task)) if task.html else document
    seen = _legible(shown, task)
    bounds = _own_part(seen.text) if task.html and seen is not shown else (0, len(seen.text))
    found = model.explain(_part(seen, bounds), limit) if seen.text.strip() else []
    return [Explanation(shifted([each.span], bounds[0])[0], each.reasons) for each in found]


def _legible(document: Document, task: Task) -> Document:
    """As its models are to see it."""
    if task.html and (text := boilerplate.legible(document)) is not document.text:
        document = replace(document, text=text)
    legible = values.kind_of(task).legible
    return replace(document, text=legible(document)) if legible else document


def _own_part(blanked: str) -> Range:
    end = len(blanked.rstrip())
    return end - len(blanked.strip()), end


def as_learned(example: Example, task: Task) -> Example:
    """A corrected page as its model would see it, unless the correction has a span in the boilerplate."""
    seen, real = _legible(example.document, task) if task.html else example.document, example.text
    if seen.text == real or any(seen.text[s.start : s.end] != real[s.start : s.end] for s in example.spans):
        return example
    part = _part(seen, bounds := _own_part(seen.text))
    return replace(example, text=part.text, spans=shifted(example.spans, -bounds[0]), layout=part.layout)


def _fit_to_pages(results: Sequence[Result], model: Model[Any]) -> None:
    """Keeps the model's spans within blocks. A person's stand, and were made on the whole text."""
    results = [result for result in results if result.document.corrected is None]
    texts = [(result.given or result.document).text for result in results]
    for result, text in zip(results, texts, strict=True):
        spans = interruptions.around_blanks(result.spans, text) if result.given else result.spans
        result.spans = list(interruptions.within_blocks(spans))
    if results and (memory := Memory.stored(model.arrays, model.task)):
        for position, correction in memory.recall(texts, model.task):
            results[position].spans = correction.completed(results[position].spans)


def _as_given(result: Result) -> Result:
    """Its values are read first, from the text that the model saw, if that has all of the spans."""
    if all(result.document.text.startswith(span.text, span.start) for span in result.spans):
        values.interpreted(result)
    return replace(result, document=result.given or result.document, given=None)


def tag_parts(
    parts: Sequence[tuple[str, Document]], models: Models, amend: Amend | None = None
) -> list[Result]:
    """A result for each task and part of a longer text, from one call to each task's model."""
    by_task = defaultdict[str, list[Document]](list)
    for task, document in parts:
        by_task[task].append(document)
    results = {task: iter(_tag_unwrapped(documents, models[task])) for task, documents in by_task.items()}
    ordered = [next(results[task]) for task, _ in parts]
    if amend:
        _amend_parts(ordered, amend)
    _descend(ordered, models, amend)
    return ordered


def _amend_wholes(results: Iterable[Result], amend: Amend) -> None:
    """A correction is of the text that the message shows, which for a task with items is in its stage."""
    for result in results:
        text = (result.document if result.task.items else result.given or result.document).text
        if correction := amend(result.task, text):
            result.spans = correction.completed(result.spans)


def _amend_parts(results: Iterable[Result], amend: Amend) -> None:
    for result in results:
        seen = Example(result.document.text, result.spans)
        line = Unwrapped(seen.text) if result.task.split == "lines" else None
        seen = line.example(seen) if line else seen
        if correction := amend(result.task, seen.text):
            spans = correction.completed(seen.spans)
            result.spans = result.document.corrected = line.restored(spans) if line else spans


def _tag_unwrapped(documents: Sequence[Document], model: Model[Any]) -> list[Result]:
    if model.task.split != "lines":
        return _tag(documents, model)
    lines = {at: Unwrapped(each.text) for at, each in enumerate(documents) if is_wrapped(each.text)}
    seen = list(documents)
    for at, line in lines.items():
        seen[at] = line.document(documents[at])
    results = _tag(seen, model)
    for at, line in lines.items():
        results[at].document, results[at].spans = documents[at], line.restored(results[at].spans)
    return results


def _tag(documents: Sequence[Document], model: Model[Any]) -> list[Result]:
    task, version = values.staged(model.task), model.version
    return [
        Result(document, task, version, spans if document.corrected is None else list(document.corrected))
        for document, spans in zip(documents, model.tag(documents), strict=True)
    ]


def _descend(results: Sequence[Result], models: Models, amend: Amend | None) -> None:
    """Gives each span that has a stage to that stage's task, for all of the documents at once."""
    owners, parts = list[tuple[list[Item], int]](), list[tuple[str, Document]]()
    for result in results:
        if stages := result.task.stages:
            inner: list[Item] = []
            result.stages = inner
            for first, *rest in interruptions.runs(result):
                if first.label in stages:
                    owners.append((inner, first.start))
                    part = _part(result.document, (first.start, (rest or [first])[-1].end))
                    if rest:
                        part.text = interruptions.joined(result.document.text, [first, *rest])
                    parts.append((stages[first.label], part))
    if parts:
        dividers = {task: values.kind_of(models[task].task).divide for task in dict(parts)}
        for (inner, start), found in zip(owners, tag_parts(parts, models, amend), strict=True):
            if (divide := dividers[found.task.name]) and found.document.corrected is None:
                inner += (pieces := list(_divided(Item(start, found), divide(found))))
                if amend:
                    _amend_parts((piece.result for piece in pieces), amend)
            else:
                inner.append(Item(start, found))


def _part(document: Document, bounds: Range) -> Document:
    return Document(
        document.text[slice(*bounds)], layout=document.layout and layout.sliced(document.layout, *bounds)
    )


def _divided(item: Item, ranges: Iterable[Range]) -> Iterator[Item]:
    whole = item.result
    for start, end in ranges:
        spans = shifted((span for span in whole.spans if start <= span.start < span.end <= end), -start)
        stages = [Item(each.start - start, each.result) for each in whole.stages if start <= each.start < end]
        part = replace(whole, document=_part(whole.document, (start, end)), spans=spans, stages=stages)
        yield Item(item.start + start, part)


def _assemble(result: Result, version: str) -> Result:
    """Names the stages, links them, and gathers the items if the task lists any."""
    inner = result.inner()
    seen: dict[str, int] = {}
    for _, stage in inner:
        stage.document.id = _id(stage.task, stage.document.text, seen)
    if link := values.kind_of(result.task).link:
        result.links = link(result)
    if not (listed := result.task.items):
        return result
    items = [item for item in inner if item.result.task.name in listed]
    spans = [span for start, item in items for span in shifted(item.spans, start)]
    document = result.given or result.document
    if result.task.interruptions or result.given:
        spans = list(interruptions.around_blanks(spans, document.text))
    return Result(document, result.task, version, spans, [Item(0, result)], items, result.links)


def ids(parts: Iterable[tuple[Task, str]]) -> Iterator[str]:
    """For each task and text: a hash that ignores wrapping, and a count if it is a repeat."""
    seen: dict[str, int] = {}
    return (_id(task, text, seen) for task, text in parts)


def _id(task: Task, text: str, seen: dict[str, int]) -> str:
    id = default_id(task.name, "".join(values.kind_of(task).identity(text).split()).replace("-", ""))
    seen[id] = count = seen.get(id, 0) + 1
    return id if count == 1 else f"{id}-{count}"
