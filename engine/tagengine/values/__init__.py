"""Typed, normalised values, to stand beside the text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar, cast

import msgspec

from tagengine.core.documents import Document, Range
from tagengine.core.domains import Registry
from tagengine.core.results import ItemLink, Result, Values
from tagengine.core.task import Task
from tagengine.values.text import mended

Typed = TypeVar("Typed", bound=Values)


@dataclass(frozen=True)
class Kind:
    """What a domain knows about one kind of document. A task names its kind by `values`, or else `root`."""

    type: type[Values] = Values
    read: Callable[[Result], Values] = lambda _: Values()
    labels: frozenset[str] = frozenset()
    """Those that `read` accounts for."""
    link: Callable[[Result], Sequence[ItemLink]] | None = None
    legible: Callable[[Document], str] | None = None
    """The text as its models are to see it, with some characters made spaces."""
    divide: Callable[[Result], Iterable[Range]] | None = None
    """As a stage: where each document lies, if the spans show that the text held several."""
    identity: Callable[[str], str] = str
    """As a stage: the part of the text that its id is made from."""
    stages: Mapping[str, str] = field(default_factory=dict)
    """Those that `read` needs, by label. Every task of the kind has them, unless it names others."""
    fields: Sequence[str] = ()
    """The keys of the values that a sender may state."""
    plural: str = "pages"
    """A pattern for what a web page calls others of the kind, in a heading such as "Similar pages"."""
    embedded_text: Callable[[Document], str] = lambda _: ""
    """The document as a page's embedded data has it, in HTML."""


KINDS = Registry[Kind]("values", "KINDS")
_UNKNOWN = Kind()


def kind_of(task: Task) -> Kind:
    return KINDS.added.get(task.kind, _UNKNOWN)


def staged(task: Task) -> Task:
    """The task with its kind's stages. A stored model thereby gains them, and keeps its version."""
    usual = {
        label: stage
        for label, stage in kind_of(task).stages.items()
        if label in task.labels and label not in task.stages and stage != task.name
    }
    if not usual:
        return task
    items = task.items if task.stages else task.items or ()
    return msgspec.structs.replace(task, stages=usual | task.stages, items=items)


def interpreted(result: Result, type: type[Typed] = Values) -> Typed:  # type: ignore[assignment]
    """The result's values, which are made at the first call."""
    if result.values is None and result.items is not None and result.stages:
        result.values = interpreted(result.stages[0].result)
    elif result.values is None:
        kind = kind_of(result.task)
        result.values = kind.read(result)
        if not kind.labels.issuperset(result.task.labels):
            result.values = extended(result.values, _others(result, kind))
    return cast(Typed, result.values)


def of(result: Result) -> dict[str, Any]:
    """The values as they stand in a message."""
    return dict(msgspec.to_builtins(interpreted(result)))


def _others(result: Result, kind: Kind) -> dict[str, list[str | Values] | None]:
    """For each label that the kind does not know: its texts, or what its stage made of each."""
    found, text, stages = (
        defaultdict[str, list[str | Values]](list),
        result.document.text,
        list(result.stages)[::-1],
    )
    for span in result.spans:
        if span.label not in result.task.stages:
            found[span.label].append(mended(text[span.start : span.end]))
        while stages and stages[-1].start < span.end:
            start, inner = stages.pop()
            if span.label not in kind.labels:
                found[span.label].append(interpreted(inner).shifted(start))
    return {label: found.get(label) for label in result.task.labels if label not in kind.labels}


def extended(values: Typed, more: Mapping[str, object]) -> Typed:
    """The values with further fields. One whose name is taken gets `_spans` after it."""
    wider = _wider(type(values), tuple(more))
    fields = (*msgspec.structs.astuple(values), *more.values())
    return cast(Typed, wider(**dict(zip(wider.__struct_fields__, fields, strict=True))))


@lru_cache(maxsize=256)
def _wider(base: type[Values], names: tuple[str, ...]) -> Any:
    renamed = {
        f"field{n}": name + "_spans" * (name in base.__struct_fields__) for n, name in enumerate(names)
    }
    fields = [(name, Any, None) for name in renamed]
    return msgspec.defstruct(base.__name__, fields, bases=(base,), rename=renamed, kw_only=True)
