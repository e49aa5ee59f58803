"""Rules over feature properties. The first rule that matches a feature gives its weight.

object = token and class = distance -> keep
tag = <speaker> and class = capitalization -> 0.5
otherwise -> drop
"""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.errors import InputError
from tagengine.features.attributes import ATTRIBUTES, CAPITALIZATIONS
from tagengine.features.keys import NUMBER_BITS, TEMPLATE_SHIFT, TEXT_BITS, hash_text, templates_of
from tagengine.features.templates import Template
from tagengine.features.tokens import fold

MAX_RULES = 2_000
MAX_CASES = 50_000_000
"""Templates times tags times the contents and numbers that a list tells apart."""
MAX_WEIGHT = 10

# What a key's number means in each class of feature that has one.
NUMBER_PROPERTIES = {
    "frequency": "count",
    "length": "length",
    "line-start": "from_line_start",
    "capitalization": "capitalization",
}
NUMERIC = ("distance", "window", "count", "length", "from_line_start")
STRENGTH = "strength"
"""A feature's largest trained weight, in hundredths. Until training has told, it is above every limit."""
PROPERTIES = (
    "tag",
    "label",
    "class",
    "object",
    "attribute",
    "template",
    "content",
    "capitalization",
    *NUMERIC,
    STRENGTH,
)
_CHOICES = {
    "class": sorted(
        {a.kind for a in ATTRIBUTES.values()} | {"frequency", "conjunction", "lexicon", "pattern"}
    ),
    "object": sorted({attribute.object for attribute in ATTRIBUTES.values()}),
    "capitalization": list(CAPITALIZATIONS),
}
_OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_WORDS = re.compile(r'"(?:[^"\\]|\\.)*+"|#.*|->|</?[^\s<>=][^\s<>]*+>|[!<>]?=|[<>]|(?:(?!->)[^\s=!<>#])++|\S')
_VERDICTS = {"keep": 1.0, "drop": 0.0}


@dataclass(frozen=True)
class Condition:
    """False for a feature that lacks the property, whatever the operator."""

    name: str
    operator: str
    value: str | int

    def __str__(self) -> str:
        bare = isinstance(self.value, int) or re.fullmatch(r"[\w:@+-]*\w|</?[\w-]+>", self.value)
        value = self.value if bare else json.dumps(self.value, ensure_ascii=False)
        return f"{self.name} {self.operator} {value}"

    def holds(self, templates: Sequence[Template], keys: Array, tags: Sequence[str]) -> Array:
        """Truth values that broadcast to keys by tags."""
        compare, name = _OPERATORS[self.operator], self.name
        if name in ("tag", "label"):
            shown = tags if name == "tag" else [tag[1:-1].removeprefix("/") for tag in tags]
            return np.array([[compare(each, self.value) for each in shown]], bool)
        if name == STRENGTH:
            return np.array([[False]])
        each = [template.properties for template in templates]
        of_key: Any = True
        if name == "content":
            applies = [has_text(template) for template in templates]
            of_key = compare(keys & TEXT_BITS, self.hashed)
        elif name in NUMBER_PROPERTIES.values():
            applies = [NUMBER_PROPERTIES.get(str(shared["class"])) == name for shared in each]
            of_key = compare((keys & NUMBER_BITS).astype(np.int64), self.number)
        else:
            applies = [name in shared and compare(shared[name], self.value) for shared in each]
        return np.asarray(np.array(applies, bool)[templates_of(keys)] & of_key)[:, None]

    @property
    def hashed(self) -> np.uint64:
        return hash_text("".join(map(fold, str(self.value))))

    @property
    def number(self) -> int:
        return self.value if isinstance(self.value, int) else CAPITALIZATIONS.index(self.value)


def has_text(template: Template) -> bool:
    """Whether the template's features have the `content` property."""
    attribute = ATTRIBUTES.get(str(template.properties["attribute"]))
    return bool(attribute and attribute.is_text)


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    weight: float

    def __str__(self) -> str:
        verdict = {weight: word for word, weight in _VERDICTS.items()}.get(self.weight, self.weight)
        return f"{' and '.join(map(str, self.conditions)) or 'otherwise'} -> {verdict}"

    def matches(self, templates: Sequence[Template], keys: Array, tags: Sequence[str]) -> Array:
        matches = np.ones((len(keys), len(tags)), bool)
        for condition in self.conditions:
            matches &= condition.holds(templates, keys, tags)
        return matches


@dataclass(frozen=True)
class DecisionList:
    """Ends with its only rule without conditions."""

    rules: tuple[Rule, ...]

    def __str__(self) -> str:
        return "".join(f"{rule}\n" for rule in self.rules)

    @classmethod
    def parse(cls, text: str) -> DecisionList:
        rules: list[Rule] = []
        for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
            words = [word for word in _WORDS.findall(line[:10_000]) if not word.startswith("#")]
            try:
                if len(line) > 10_000 or len(rules) > MAX_RULES:
                    raise ValueError(f"a list holds at most {MAX_RULES} rules of 10,000 characters")
                if words and rules and not rules[-1].conditions:
                    raise ValueError("no rule after 'otherwise' can ever apply")
                rules += [_parse_rule(words)] if words else []
            except ValueError as error:
                raise InputError(f"decision list, line {number}: {error}") from None
        if not rules:
            raise InputError("the decision list has no rules")
        return cls((*rules, Rule((), 0.0)) if rules[-1].conditions else tuple(rules))

    def simplified(self, templates: Sequence[Template], tags: Sequence[str]) -> DecisionList:
        """The same decisions about these templates, without the rules that change none."""
        keys = self._probes(templates, len(tags)).ravel()
        groups, deciding = self.decide(templates, keys, tags)
        kept, later = [self.rules[-1]], np.full((len(keys), len(tags)), self.rules[-1].weight)
        for index, rule in reversed(list(enumerate(self.rules[:-1]))):
            if (later[deciding[groups] == index] != rule.weight).any():
                kept.append(rule)
                later[rule.matches(templates, keys, tags)] = rule.weight
        return DecisionList(tuple(reversed(kept)))

    @property
    def looks_at_values(self) -> bool:
        """Whether the features of one template can fare differently."""
        return bool(self._conditions("content", *NUMBER_PROPERTIES.values()))

    def by_strength(self, strengths: Array) -> Iterator[tuple[Array, DecisionList]]:
        """For each limit on strength, the features for which it is the nearest above, and their list."""
        limits = sorted({condition.number for condition in self._conditions(STRENGTH)})
        bands = np.searchsorted(limits, strengths, "right")
        for band in np.unique(bands[bands < len(limits)]):
            met = {Condition(STRENGTH, "<", limit) for limit in limits[band:]}
            rules = (Rule(tuple(c for c in r.conditions if c not in met), r.weight) for r in self.rules)
            yield np.flatnonzero(bands == band), DecisionList(tuple(rules))

    def _conditions(self, *properties: str) -> list[Condition]:
        return [c for rule in self.rules for c in rule.conditions if c.name in properties]

    def decide(self, templates: Sequence[Template], keys: Array, tags: Sequence[str]) -> tuple[Array, Array]:
        """Each key's group, and the rule that decides each group for each tag.

        Keys that no rule can tell apart form a group, so that a million features cost little.
        """
        mentioned = [condition.hashed for condition in self._conditions("content")]
        blurred = np.where(np.isin(keys & TEXT_BITS, mentioned), keys, keys | TEXT_BITS)
        distinct = np.unique(blurred)
        deciding = np.empty((len(distinct), len(tags)), np.int32)
        for index, rule in reversed(list(enumerate(self.rules))):
            deciding[rule.matches(templates, distinct, tags)] = index
        return np.searchsorted(distinct, blurred), deciding

    def weights(self, templates: Sequence[Template], keys: Array, tags: Sequence[str]) -> tuple[Array, Array]:
        """Each key's group, and the weight of each group for each tag."""
        groups, deciding = self.decide(templates, keys, tags)
        return groups, np.array([rule.weight for rule in self.rules], np.float32)[deciding]

    def _probes(self, templates: Sequence[Template], tags: int) -> Array:
        """For each template, a key of every kind that the rules can tell apart."""
        limits = [condition.number for condition in self._conditions(*NUMBER_PROPERTIES.values())]
        numbers = {min(max(limit + step, 0), 255) for limit in [0, *limits] for step in (-1, 0, 1)}
        texts = {int(TEXT_BITS), *(int(condition.hashed) for condition in self._conditions("content"))}
        if len(templates) * tags * len(texts) * len(numbers) > MAX_CASES:
            raise InputError("the decision list names too many contents and numbers for a task of this size")
        contents = np.array([text | number for text in texts for number in numbers], np.uint64)
        return np.arange(1, len(templates) + 1, dtype=np.uint64)[:, None] << TEMPLATE_SHIFT | contents

    def accepted(self, templates: Sequence[Template], tags: Sequence[str]) -> list[int]:
        """The templates with a feature that can get any weight: those that are worth extracting."""
        keys = self._probes(templates, len(tags))
        groups, weights = self.weights(templates, keys.ravel(), tags)
        weighted = weights.max(axis=1, initial=0)[groups].reshape(keys.shape)
        return [index for index, row in enumerate(weighted) if row.any()]


def _parse_rule(words: list[str]) -> Rule:
    if len(words) < 3 or words[-2] != "->":
        raise ValueError("a rule ends in '-> keep', '-> drop' or '-> WEIGHT'")
    *tests, _, verdict = words
    if verdict.lower() not in _VERDICTS and not (
        re.fullmatch(r"[0-9]*\.?[0-9]+(e-[0-9]+)?", verdict) and float(verdict) <= MAX_WEIGHT
    ):
        raise ValueError(f"{verdict!r} is not keep, drop or a weight from 0 to {MAX_WEIGHT}")
    weight = float(_VERDICTS.get(verdict.lower(), verdict))
    if [word.lower() for word in tests] == ["otherwise"]:
        return Rule((), weight)
    if len(tests) % 4 != 3 or any(word.lower() != "and" for word in tests[3::4]):
        raise ValueError("expected 'PROPERTY = VALUE', joined by 'and'; quote a value that holds spaces")
    conditions = tuple(_parse_condition(*tests[at : at + 3]) for at in range(0, len(tests), 4))
    if weight and any(condition.name == STRENGTH for condition in conditions):
        raise ValueError("strength is known only after training, so a rule about it ends in '-> drop'")
    return Rule(conditions, weight)


def _parse_condition(name: str, comparison: str, value: str) -> Condition:
    name, value = name.lower(), json.loads(value) if value.startswith('"') else value
    _require(name, PROPERTIES, "property")
    operators = ["<"] if name == STRENGTH else list(_OPERATORS) if name in NUMERIC else ["=", "!="]
    _require(comparison, operators, f"operator for {name}")
    if name in (*NUMERIC, STRENGTH):
        if not re.fullmatch(r"[-+]?[0-9]{1,6}", value):
            raise ValueError(f"{name} is a whole number, not {value!r}")
        return Condition(name, comparison, int(value))
    if name in _CHOICES:
        _require(value := value.lower(), _CHOICES[name], name)
    for part in value.split("+") if name == "attribute" else ():
        if not part.startswith(("lexicon:", "pattern:")):
            _require(part, list(ATTRIBUTES), name)
    if name == "tag" and not re.fullmatch("<.+>", value):
        raise ValueError(f"a tag is written <{value}> or </{value}>")
    return Condition(name, comparison, value)


def _require(word: str, choices: Sequence[str], what: str) -> None:
    if word not in choices:
        raise ValueError(
            f"unknown {what} {word!r}; try {', '.join(get_close_matches(word, choices, cutoff=0))}"
        )


ALL = DecisionList((Rule((), 1.0),))
TOKEN_AND_DISTANCE = DecisionList.parse("object = token and class = distance -> keep")
