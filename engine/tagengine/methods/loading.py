"""A model from the bytes of its file, checked before any kernel sees it."""

import zipfile
import zlib
from typing import Any

import msgspec

from tagengine.core.errors import InputError
from tagengine.core.task import Task
from tagengine.features.decision_list import DecisionList
from tagengine.methods import model_class, model_file
from tagengine.methods.feature_model import FeatureModel
from tagengine.methods.model import Model

_DAMAGE = (
    *(ValueError, KeyError, TypeError, AttributeError, OverflowError, EOFError, OSError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, msgspec.MsgspecError),
)


def from_bytes(content: bytes, source: str = "the model") -> Model[Any]:
    try:
        header, arrays = model_file.unpack(content)
        task = msgspec.convert(header["task"], Task)
        model = model_class(task.method)(task, DecisionList.parse(header["decision_list"]), arrays)
        model.check()
        if isinstance(model, FeatureModel):
            model.extractor  # noqa: B018 (building it checks the features)
    except _DAMAGE as error:
        raise InputError(f"{source} is not a usable model file: {error}") from None
    return model
