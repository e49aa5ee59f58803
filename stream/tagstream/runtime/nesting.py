"""Measures how deeply JSON is nested, before any object is built from it."""

from __future__ import annotations

import numpy as np

from tagengine.core.compiled import Array
from tagengine.formats.jsonl import MAX_DEPTH

TOO_DEEP = f"JSON may be nested {MAX_DEPTH} deep."
MAX_PARTS = 2**23
TOO_MANY_PARTS = f"JSON may have {MAX_PARTS:,} commas and brackets."

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)


def structure(json: bytes) -> tuple[Array, Array]:
    """The brackets and commas outside strings, and the depth after each."""
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    marks = marks[~np.logical_xor.accumulate(marks == ord('"'))]
    return marks, np.cumsum(_STEPS[marks], dtype=np.int32)


def is_too_deep(json: bytes) -> bool:
    """Most messages have too few brackets to need measuring."""
    brackets = json.count(b"{") + json.count(b"[")
    return brackets > MAX_DEPTH and bool(structure(json)[1].max(initial=0) > MAX_DEPTH)


def has_too_many_parts(json: bytes) -> bool:
    """Each takes many times its size in memory, which a long string does not."""
    return len(json) > MAX_PARTS and sum(map(json.count, b",[]{}")) > MAX_PARTS
