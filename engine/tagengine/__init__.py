"""Text in, results out. `load` a model or `train` one, and call its `tag` or `results`."""

from tagengine import values
from tagengine.core.documents import Document, Example, Span
from tagengine.core.errors import Error, InputError, ModelError, OutageError
from tagengine.core.task import Task
from tagengine.features.decision_list import DecisionList
from tagengine.formats.reading.files import read
from tagengine.methods.loading import from_bytes
from tagengine.methods.model import Model
from tagengine.pipeline.loading import load, load_model
from tagengine.pipeline.stages import Pipeline
from tagengine.pipeline.training import select, train

__all__ = [
    "DecisionList",
    "Document",
    "Error",
    "Example",
    "InputError",
    "Model",
    "ModelError",
    "OutageError",
    "Pipeline",
    "Span",
    "Task",
    "from_bytes",
    "load",
    "load_model",
    "read",
    "select",
    "train",
    "values",
]
