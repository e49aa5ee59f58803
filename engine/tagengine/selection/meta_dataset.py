"""The thesis's Features dataset (5.1): a row for each feature and tag, to learn rules from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.table import Table
from tagengine.features.attributes import CAPITALIZATIONS
from tagengine.features.decision_list import (
    NUMBER_PROPERTIES,
    NUMERIC,
    Condition,
    DecisionList,
    Rule,
    has_text,
)
from tagengine.features.discretisation import cut_points
from tagengine.features.keys import NUMBER_BITS, TEXT_BITS, hash_text, templates_of
from tagengine.features.templates import Template
from tagengine.features.tokens import Tokens, fold
from tagengine.selection.part import learn_rules

EFFECTIVENESS = {"low": 0.0, "medium": 0.5, "high": 1.0}
LOW, MEDIUM, HIGH = range(3)

_COMMON_CONTENTS = 100
"""Rarer contents are missing values: no rule could cover enough rows with them."""

Meaning = tuple[Condition, ...]


@dataclass(frozen=True)
class MetaDataset:
    table: Table
    meanings: Sequence[Sequence[Meaning]]
    """For each column and value, the conditions that a feature with that value meets."""

    @classmethod
    def of(
        cls,
        templates: Sequence[Template],
        tokens: Tokens,
        keys: Array,
        tags: Sequence[str],
        effectiveness: Array,
        properties: Sequence[str],
    ) -> MetaDataset:
        """`keys`, `tags` and `effectiveness` have an entry for each row."""
        columns = {"tag": _nominal("tag", tags)}
        columns |= {name: _column(name, templates, tokens, keys) for name in properties}
        columns = {name: column for name, column in columns.items() if column[1]}
        meanings = [meanings for _, meanings in columns.values()]
        values = [[" and ".join(map(str, meaning)) for meaning in column] for column in meanings]
        codes = np.column_stack([*(codes for codes, _ in columns.values()), effectiveness]).astype(np.int32)
        return cls(Table([*columns, "effectiveness"], [*values, list(EFFECTIVENESS)], codes), meanings)

    def rules(self, min_leaf: int, tag: str | None = None) -> list[Rule]:
        """PART's rules, from one tag's rows or from all. None tests the tag, so that they can transfer."""
        codes = self.table.codes.copy()
        if tag:
            codes = codes[[self.meanings[0][code][0].value == tag for code in codes[:, 0]]]
        codes[:, 0] = 0
        weights = list(EFFECTIVENESS.values())
        return [
            Rule(
                tuple(condition for column, code in rule.tests for condition in self.meanings[column][code]),
                weights[int(rule.distribution.argmax())],
            )
            for rule in learn_rules(Table(self.table.names, self.table.values, codes), min_leaf=min_leaf)
        ]


def _column(
    name: str, templates: Sequence[Template], tokens: Tokens, keys: Array
) -> tuple[Array, list[Meaning]]:
    owners = [templates[index] for index in templates_of(keys)]
    values: list[str | int | None]
    if name == "content":
        known = _common_contents(tokens)
        texts = {template: has_text(template) for template in templates}
        values = [
            known.get(text) if texts[t] else None
            for t, text in zip(owners, (keys & TEXT_BITS).tolist(), strict=True)
        ]
    elif name in NUMBER_PROPERTIES.values():
        shown = CAPITALIZATIONS if name == "capitalization" else range(256)
        values = [
            shown[number] if NUMBER_PROPERTIES.get(str(template.properties["class"])) == name else None
            for template, number in zip(owners, (keys & NUMBER_BITS).tolist(), strict=True)
        ]
    else:
        values = [template.properties.get(name) for template in owners]
    return _binned(name, values) if name in NUMERIC else _nominal(name, values)


def _common_contents(tokens: Tokens) -> dict[int, str]:
    words = Counter(
        tokens.text[start:end]
        for start, end in zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True)
    )
    common = [
        text for counts in (words, Counter(tokens.text)) for text, _ in counts.most_common(_COMMON_CONTENTS)
    ]
    return {int(hash_text(text)): text for text in ("".join(map(fold, text)) for text in common)}


def _nominal(name: str, values: Sequence[str | int | None]) -> tuple[Array, list[Meaning]]:
    distinct = sorted({value for value in values if value is not None}, key=str)
    codes: dict[str | int | None, int] = {value: code for code, value in enumerate(distinct)}
    return np.array([codes.get(value, -1) for value in values]), [
        (Condition(name, "=", v),) for v in distinct
    ]


def _binned(name: str, values: Sequence[str | int | None]) -> tuple[Array, list[Meaning]]:
    numbers = np.array(values, float)
    present = numbers[~np.isnan(numbers)]
    if not len(present):
        return numbers, []
    cuts = np.unique(np.floor(cut_points(present)).astype(int)).tolist()
    meanings = [
        tuple(
            Condition(name, sign, limit)
            for sign, limit in zip((">", "<="), limits, strict=True)
            if limit is not None
        )
        or (Condition(name, ">=", int(present.min())),)
        for limits in pairwise([None, *cuts, None])
    ]
    return np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers)), meanings


def for_tags(rules_by_tag: dict[Condition, Sequence[Rule]]) -> DecisionList:
    """One list from a list for each tag or label."""
    rules = [
        Rule((condition, *rule.conditions), rule.weight)
        for condition, rules in rules_by_tag.items()
        for rule in rules
    ]
    return DecisionList((*rules, Rule((), 0.0)))
