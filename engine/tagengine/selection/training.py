"""Training from the start: learn a decision list, and then a model under it."""

from collections.abc import Iterable, Mapping
from typing import Any

from tagengine.core.documents import Example
from tagengine.core.errors import InputError
from tagengine.core.progress import Progress, silently
from tagengine.core.task import Task
from tagengine.features.decision_list import ALL, DecisionList
from tagengine.methods.arguments import checked_examples
from tagengine.methods.blank import blank
from tagengine.methods.feature_model import FeatureModel, SelectionMethod
from tagengine.methods.model import Model
from tagengine.selection.learning import Selection, learn

# With less, the quarter that is held out cannot tell a good list from a lucky one.
_FEWEST_EXAMPLES, _FEWEST_SPANS = 20, 200


def train(
    examples: Iterable[Example],
    task: Task,
    method: str | None = None,
    *,
    features: DecisionList | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: Progress = silently,
) -> Model[Any]:
    """A new model. The same examples and seed give the same version."""
    examples = checked_examples(examples)
    model = blank(examples, task, method, options)
    if isinstance(model, FeatureModel):
        if features is None and model.selected_by:
            features = select(examples, model.task, seed=seed, progress=progress).decision_list
        model = model.under(features or ALL)
        if model.selected_by and not model.extractor.accepted:
            raise InputError("the decision list drops every feature of the task")
    return model.update(examples, seed=seed, progress=progress)


def select(
    examples: Iterable[Example],
    task: Task,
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
    examples = checked_examples(examples)
    model = blank(examples, task, method, options)
    if not (isinstance(model, FeatureModel) and model.selected_by):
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
