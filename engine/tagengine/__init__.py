"""Text in, spans out.

>>> import tagengine
>>> [spans] = tagengine.load("affiliations").tag(["University of Szeged, Szeged, Hungary"])
>>> [(span.label, span.text) for span in spans]
[('institution', 'University of Szeged'), ('city', 'Szeged'), ('country', 'Hungary')]
"""

from tagengine.core.documents import Document, Example, Span
from tagengine.core.errors import Error, InputError, ModelError, OutageError
from tagengine.core.task import Task
from tagengine.features.decision_list import DecisionList
from tagengine.methods.loading import from_bytes
from tagengine.methods.model import Model
from tagengine.pipeline.api import load, load_model, select, train

__all__ = [
    "DecisionList",
    "Document",
    "Error",
    "Example",
    "InputError",
    "Model",
    "ModelError",
    "OutageError",
    "Span",
    "Task",
    "from_bytes",
    "load",
    "load_model",
    "select",
    "train",
]
