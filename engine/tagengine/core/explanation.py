"""Why a span is there: which features spoke for it, and which rule let each of them in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from tagengine.core.documents import Span


class Evidence(NamedTuple):
    """What the feature in one slot of one token adds to the log-odds of a tag."""

    token: int
    slot: int
    tag: int
    weight: float


@dataclass(frozen=True)
class Reason:
    feature: str
    content: str
    at: str
    """The token that the feature's distances count from."""
    weight: float
    rule: str


@dataclass(frozen=True)
class Explanation:
    span: Span
    reasons: list[Reason]
    """The weightiest first, whether for or against."""
