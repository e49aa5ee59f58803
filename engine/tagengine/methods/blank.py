"""The model that training starts from."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from tagengine.core.documents import Example, Span
from tagengine.core.errors import InputError
from tagengine.core.task import LEXICONS, MAX_LABELS, Lexicon, Setup, Task
from tagengine.features.decision_list import ALL
from tagengine.methods import model_class
from tagengine.methods.feature_model import FeatureModel
from tagengine.methods.model import Model


def blank(
    examples: Sequence[Example],
    task: Task,
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> Model[Any]:
    """A model that has learned nothing, with every default written into its task.

    A stored model thus keeps its meaning when the defaults change.
    """
    kind = model_class(method or task.method)
    setup = task.methods.get(kind.method, Setup())
    tokenizer = setup.tokenizer or task.tokenizer
    features = setup.features or task.features
    if not features and issubclass(kind, FeatureModel) and kind.default_features:
        defaults = (tokenizer == "lines" and kind.line_features) or kind.default_features
        features = (*defaults, *(f"{name}@-1..1" for name in task.cues))
    used = {span.label for example in examples for span in task.adapt(example).spans}
    if issubclass(kind, FeatureModel) and kind.selected_by and not used:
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
            tokenizer=tokenizer,
            features=features,
            options={
                **(task.options if kind.method == task.method else {}),
                **setup.options,
                **(options or {}),
            },
            methods={},
            guard=None,
            lexicons=task.lexicons | _shipped_lexicons(task, features),
            split=task.split or ("none" if multiline or task.tokenizer == "lines" else "lines"),
        )
        task = replace(task, options=asdict(kind(task, ALL, {}).options))
        return kind(msgspec.convert(msgspec.to_builtins(task), Task), ALL, {})
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"task {task.name}: {error}") from None


def check(task: Task) -> None:
    """Refuses a task that has labels but could not be trained, by any method that it mentions."""
    example = Example("x", [Span(0, 1, label) for label in task.labels])
    for method in {task.method, *task.methods, "chain" if task.method == "rules" else task.method}:
        if isinstance(model := blank([example], task, method), FeatureModel):
            model.extractor  # noqa: B018 (building it checks the features)


def _shipped_lexicons(task: Task, features: Sequence[str]) -> dict[str, Lexicon]:
    shipped = {f"lexicon:{path.stem}": path.stem for path in LEXICONS.glob("*.txt")}
    missing = sorted(set(re.findall(r"\w+:[\w:-]*", " ".join(features))) - task.cues.keys())
    for name in set(missing) - shipped.keys():
        raise InputError(f"a feature uses {name}, which the task does not define")
    return {shipped[name]: Lexicon(file=shipped[name]).inlined(LEXICONS) for name in missing}
