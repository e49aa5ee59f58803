"""Training and loading: the two ways to get a model."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import msgspec
from msgspec.structs import asdict, replace

from tagengine.core import bundled as tasks
from tagengine.core.documents import Example, Span
from tagengine.core.errors import InputError
from tagengine.core.progress import Progress, silently
from tagengine.core.task import LEXICONS, MAX_LABELS, Lexicon, Setup, Task
from tagengine.domains.scholarly import manuscript
from tagengine.features.decision_list import ALL, DecisionList
from tagengine.methods import METHODS, model_file
from tagengine.methods.model import Model, SelectionMethod
from tagengine.selection.learning import Selection, learn

if TYPE_CHECKING:
    from tagengine.domains.scholarly.tagger import Manuscript

# With less, the quarter that is held out cannot tell a good list from a lucky one.
_FEWEST_EXAMPLES, _FEWEST_SPANS = 20, 200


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
        model = tasks.model_path(name, _method(method or "chain").method)
        if not model.is_file():
            raise InputError(f"{name} has no bundled {method} model; use {name}, or train one")
    if not Path(model).is_file():
        raise InputError(f"{model} is neither a model file nor a bundled task ({', '.join(tasks.BUNDLED)})")
    if Path(model).stat().st_size > model_file.MAX_UNPACKED_BYTES:
        raise InputError(
            f"{model} is over the limit of {model_file.MAX_UNPACKED_BYTES >> 20} MiB for a model"
        )
    return from_bytes(Path(model).read_bytes(), str(model))


def from_bytes(content: bytes, source: str = "the model") -> Model[Any]:
    try:
        header, arrays = model_file.unpack(content)
        task = msgspec.convert(header["task"], Task)
        model = _method(task.method)(task, DecisionList.parse(header["decision_list"]), arrays)
        model.check()
        model.extractor  # noqa: B018 (building it checks the features)
    except _DAMAGE as error:
        raise InputError(f"{source} is not a usable model file: {error}") from None
    return model


_DAMAGE = (
    *(ValueError, KeyError, TypeError, AttributeError, OverflowError, EOFError, OSError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, msgspec.MsgspecError),
)


def train(
    examples: Iterable[Example],
    task: Task | str | Path | None = None,
    method: str | None = None,
    *,
    features: DecisionList | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: Progress = silently,
) -> Model[Any]:
    """A new model. The same examples and seed give the same version."""
    examples = list(examples)
    model = blank(examples, task, method, options)
    if features is None and model.selected_by:
        features = select(examples, model.task, seed=seed, progress=progress).decision_list
    model = model.under(features or ALL)
    if model.selected_by and not model.extractor.accepted:
        raise InputError("the decision list drops every feature of the task")
    return model.update(examples, seed=seed, progress=progress)


def select(
    examples: Iterable[Example],
    task: Task | str | Path | None = None,
    method: str | None = None,
    *,
    by: SelectionMethod | None = None,
    per_tag: bool = False,
    weighted: bool = False,
    tune: bool = False,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: Progress = silently,
) -> Selection:
    """Learns which features to extract, `by` the way that suits the method unless another is given."""
    examples = list(examples)
    model = blank(examples, task, method, options)
    if not model.selected_by:
        raise InputError(f"the {model.method} method has no features to select")
    spans = sum(len(example.spans) for example in examples)
    if by is None and (len(examples) < _FEWEST_EXAMPLES or spans < _FEWEST_SPANS):
        return Selection(model.fallback_list)
    return learn(
        model,
        examples,
        by or model.selected_by,
        per_tag=per_tag,
        weighted=weighted,
        tune=tune,
        seed=seed,
        progress=progress,
    )


def blank(
    examples: Sequence[Example],
    task: Task | str | Path | None = None,
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> Model[Any]:
    """A model that has learned nothing, with every default written into its task.

    A stored model thus keeps its meaning when the defaults change.
    """
    task = task if isinstance(task, Task) else tasks.find(task) if task else Task(name="document")
    kind = _method(method or task.method)
    setup = task.methods.get(kind.method, Setup())
    around_cues = [f"{name}@-1..1" for name in task.cues]
    defaults = (*kind.default_features, *around_cues) if kind.default_features else ()
    features = setup.features or task.features or defaults
    used = {span.label for example in examples for span in task.adapt(example).spans}
    if kind.selected_by and not used:
        raise InputError("there is nothing to learn from: no example has a labelled span")
    labels = task.labels or tuple(sorted(used | {cue.label for cue in task.cues.values() if cue.label}))
    if not 0 < len(labels) <= MAX_LABELS:
        raise InputError(f"a task has from 1 to {MAX_LABELS} labels, and this one has {len(labels)}")
    multiline = 2 * sum("\n" in example.text.strip() for example in examples) > len(examples)
    try:
        task = replace(
            task,
            labels=labels,
            method=kind.method,
            tokenizer=setup.tokenizer or task.tokenizer,
            features=features,
            options={
                **(task.options if kind.method == task.method else {}),
                **setup.options,
                **(options or {}),
            },
            methods={},
            guard=None,
            lexicons=task.lexicons | _shipped_lexicons(task, features),
            split=task.split or ("none" if multiline else "lines"),
        )
        task = replace(task, options=asdict(kind(task, ALL, {}).options))
        return kind(msgspec.convert(msgspec.to_builtins(task), Task), ALL, {})
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"task {task.name}: {error}") from None


def check(task: Task) -> None:
    """Refuses a task that has labels but could not be trained, by any method that it mentions."""
    example = Example("x", [Span(0, 1, label) for label in task.labels])
    for method in {task.method, *task.methods, "chain" if task.method == "rules" else task.method}:
        blank([example], task, method).extractor  # noqa: B018 (building it checks the features)


def _shipped_lexicons(task: Task, features: Sequence[str]) -> dict[str, Lexicon]:
    shipped = {f"lexicon:{path.stem}": path.stem for path in LEXICONS.glob("*.txt")}
    missing = sorted(set(re.findall(r"\w+:[\w:-]*", " ".join(features))) - task.cues.keys())
    for name in set(missing) - shipped.keys():
        raise InputError(f"a feature uses {name}, which the task does not define")
    return {shipped[name]: Lexicon(file=shipped[name]).inlined(LEXICONS) for name in missing}


def _method(name: str) -> type[Model[Any]]:
    if name not in METHODS:
        raise InputError(f"no method is called {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name]
