"""Readies a large chain model for its users: small to ship, and willing to learn."""

from __future__ import annotations

from typing import Any

import numpy as np
from msgspec.structs import replace

from tagengine import Model

LEAST_WEIGHT = 0.06
EXPERIENCE_SHARE = 0.5
"""Generated and repeated examples swell a feature's experience, so that corrections would hardly move it."""


def finished(model: Model[Any]) -> Model[Any]:
    """It gets the usual options, which suit a few corrections, and loses its faintest features."""
    arrays = model.arrays
    kept = np.append(True, np.abs(arrays["weights"][1:]).max(axis=(1, 2)) * arrays["unit"] >= LEAST_WEIGHT)
    changed = {
        "keys": arrays["keys"][kept[1:]],
        "weights": arrays["weights"][kept],
        "experience": arrays["experience"][kept] * np.float16(EXPERIENCE_SHARE),
        "transitions": arrays["transitions"] * np.float32([1, EXPERIENCE_SHARE**2])[:, None, None],
    }
    return type(model)(replace(model.task, options={}), model.decision_list, {**arrays, **changed})
