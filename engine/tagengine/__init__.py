"""Text in, spans out.

>>> import tagengine
>>> [spans] = tagengine.load("affiliations").tag(["University of Szeged, Szeged, Hungary"])
>>> [(span.label, span.text) for span in spans]
[('institution', 'University of Szeged'), ('city', 'Szeged'), ('country', 'Hungary')]
"""

from tagengine.api import from_bytes, load, load_model, select, train
from tagengine.documents import Document, Example, Span
from tagengine.errors import InputError
from tagengine.model import Model
from tagengine.selection.decision_list import DecisionList
from tagengine.task import Task

__all__ = [
    "DecisionList",
    "Document",
    "Example",
    "InputError",
    "Model",
    "Span",
    "Task",
    "from_bytes",
    "load",
    "load_model",
    "select",
    "train",
]
