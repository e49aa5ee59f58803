"""Selection by feature type and window, as the thesis's section 6.3 does it by hand."""

from __future__ import annotations

from collections.abc import Iterable

from tagengine.features.decision_list import Condition, DecisionList, Rule

FeatureType = tuple[str, str]
"""A class and an object."""


def manual(types: Iterable[FeatureType] = (), window: int | None = None) -> DecisionList:
    """Keeps the given types, or all if none is given, as far as half of `window` each way."""
    limits = (
        [("window", ">", window), ("distance", "<", -(window // 2)), ("distance", ">=", window // 2)]
        if window
        else []
    )
    kept = [
        (Condition("object", "=", object), Condition("class", "=", kind)) for kind, object in sorted(types)
    ]
    return DecisionList(
        (
            *(Rule((Condition(*limit),), 0.0) for limit in limits),
            *(Rule(conditions, 1.0) for conditions in kept),
            Rule((), 0.0 if kept else 1.0),
        )
    )
