"""Models and pipelines, by name or by file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from tagengine.core import bundled
from tagengine.core.errors import InputError
from tagengine.core.task import Task, read_keys
from tagengine.methods import model_file
from tagengine.methods.loading import from_bytes
from tagengine.methods.model import Model
from tagengine.pipeline.stages import Pipeline
from tagengine.pipeline.training import train
from tagengine.values import staged

Named = str | Path | Model[Any]


def load(model: Named, stages: Iterable[Named] = ()) -> Any:
    """What `load_model` gives; or a `Pipeline`, if `stages` are given or the output is made of them."""
    pipeline = load_pipeline(model, stages)
    task = pipeline.task
    return pipeline if stages or (task.stages and task.items != ()) else pipeline.models[task.name]


def load_pipeline(model: Named, stages: Iterable[Named] = ()) -> Pipeline:
    """A stage for which no model is given uses the bundled one, by the METHOD of TASK:METHOD if it can."""
    if isinstance(stages, str | Path | Model):
        raise TypeError("stages takes a list of models or files; for one, use stages=[model]")
    given = {each.task.name: each for each in map(load_model, stages)}
    method = model.partition(":")[2] if isinstance(model, str) else ""
    pipeline = Pipeline(load_model(model), lambda name: given.get(name) or bundled_model(name, method))
    for name in given.keys() - (pipeline.models.keys() - {pipeline.task.name}):
        raise InputError(f"{pipeline.task.name} has no stage called {name}")
    return pipeline


def load_model(model: Named) -> Model[Any]:
    """A model file, a bundled task, or one with a method (`TASK:METHOD`)."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | PathLike):
        raise TypeError(
            "give a bundled task's name or a model file's path; for a file's bytes, use from_bytes"
        )
    name, _, method = str(model).partition(":")
    if isinstance(model, str) and name in bundled.folders():
        if not any(bundled.folders()[name].glob("*.model")):  # its method needs no training
            return train([], name)
        if method == "rules":
            return train([], name, method)
        if not (model := bundled.model_path(name, method or "chain")).is_file():
            raise InputError(f"{name} has no bundled {method} model; use {name}, or train one")
    if not Path(model).is_file():
        raise InputError(
            f"{model} is neither a model file nor a bundled task ({', '.join(bundled.folders())})"
        )
    if Path(model).stat().st_size > model_file.MAX_UNPACKED_BYTES:
        raise InputError(
            f"{model} is over the limit of {model_file.MAX_UNPACKED_BYTES >> 20} MiB for a model"
        )
    return from_bytes(Path(model).read_bytes(), str(model))


@cache
def bundled_model(name: str, method: str = "") -> Model[Any] | None:
    if name not in bundled.folders():
        return None
    has_rules = method == "rules" and bundled.find(name).cues
    return load_model(f"{name}:{method}" if has_rules or bundled.model_path(name, method).exists() else name)


def companions(tasks: Mapping[str, Task]) -> dict[str, Model[Any]]:
    """The bundled models that belong with these tasks: their stages, and pipelines whose items they are."""
    wanted = [stage for task in tasks.values() for stage in staged(task).stages.values()]
    wanted += [name for name, items in _bundled_items().items() if items <= tasks.keys()]
    found = {name: model for name in wanted if name not in tasks and (model := bundled_model(name))}
    return found and found | companions({**tasks, **{name: model.task for name, model in found.items()}})


@cache
def _bundled_items() -> dict[str, set[str]]:
    keys = {name: read_keys(folder / "task.toml") for name, folder in bundled.folders().items()}
    return {name: set(own["items"]) for name, own in keys.items() if own.get("items")}
