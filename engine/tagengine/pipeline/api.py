"""Training and loading: the two ways to get a model."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from tagengine.core import bundled as tasks
from tagengine.core.documents import Example
from tagengine.core.errors import InputError
from tagengine.core.task import Task
from tagengine.domains.scholarly import manuscript
from tagengine.methods import model_class, model_file
from tagengine.methods.loading import from_bytes
from tagengine.methods.model import Model
from tagengine.selection import training
from tagengine.selection.learning import Selection

if TYPE_CHECKING:
    from tagengine.domains.scholarly.tagger import Manuscript


@overload
def load(model: Literal["manuscript"]) -> Manuscript: ...
@overload
def load(model: Literal["citations", "affiliations", "postings"] | Path) -> Model[Any]: ...
@overload
def load(model: str) -> Model[Any] | Manuscript: ...
def load(model: str | Path) -> Model[Any] | Manuscript:
    """What `load_model` takes, or `manuscript`: a splitter in front of two bundled models."""
    name, colon, method = str(model).partition(":")
    if isinstance(model, str) and name == manuscript.NAME:
        from tagengine.domains.scholarly.tagger import (
            Manuscript,
        )  # here, since its patterns take time to compile

        return Manuscript(load_model(f"citations{colon}{method}"), load_model(f"affiliations{colon}{method}"))
    return load_model(model)


def load_model(model: str | Path) -> Model[Any]:
    """A model file, a bundled task (`citations`), or one with a method (`citations:naive-bayes`)."""
    name, _, method = str(model).partition(":")
    if isinstance(model, str) and name == manuscript.NAME:
        raise InputError("manuscript has no model of its own; use citations and affiliations, which serve it")
    if isinstance(model, str) and name in tasks.BUNDLED:
        if method == "rules":
            return train([], name, method)
        model = tasks.model_path(name, model_class(method or "chain").method)
        if not model.is_file():
            raise InputError(f"{name} has no bundled {method} model; use {name}, or train one")
    if not Path(model).is_file():
        raise InputError(f"{model} is neither a model file nor a bundled task ({', '.join(tasks.BUNDLED)})")
    if Path(model).stat().st_size > model_file.MAX_UNPACKED_BYTES:
        raise InputError(
            f"{model} is over the limit of {model_file.MAX_UNPACKED_BYTES >> 20} MiB for a model"
        )
    return from_bytes(Path(model).read_bytes(), str(model))


def train(
    examples: Iterable[Example],
    task: Task | str | Path | None = None,
    method: str | None = None,
    **settings: Any,
) -> Model[Any]:
    """A new model. The `settings` are `features`, `options`, `seed` and `progress`."""
    return training.train(examples, _task(task), method, **settings)


def select(
    examples: Iterable[Example],
    task: Task | str | Path | None = None,
    method: str | None = None,
    **settings: Any,
) -> Selection:
    """Learns which features to extract. The `settings` are those of `selection.training.select`."""
    return training.select(examples, _task(task), method, **settings)


def _task(task: Task | str | Path | None) -> Task:
    return task if isinstance(task, Task) else tasks.find(task) if task else Task(name="document")
