"""Expands the rules of words.txt and adverts.txt at random."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
_REFERENCE = re.compile(r"%([a-z_]+)~?")


def read_rules(name: str, separator: str) -> dict[str, list[str]]:
    _, *parts = re.split(r"^\[(\w+)\]\n", Path(__file__).with_name(name).read_text("utf-8"), flags=re.M)
    return {
        rule: [choice.replace(r"\n", "\n") for choice in body.strip("\n").split(separator)]
        for rule, body in zip(parts[::2], parts[1::2], strict=True)
    }


class Grammar:
    def __init__(self, rules: Mapping[str, Sequence[str]], random: Random) -> None:
        self.rules = dict(rules)
        self.random = random

    def __call__(self, template: str) -> str:
        template = _REFERENCE.sub(r"%\1~", template)  # so that a choice cannot run on into a name
        while _ALTERNATIVES.search(template):
            template = _ALTERNATIVES.sub(lambda match: self.random.choice(match[1].split("|")), template)
        return _REFERENCE.sub(lambda match: self(self.random.choice(self.rules[match[1]])), template)

    def fix(self, **values: str) -> None:
        self.rules |= {rule: [value] for rule, value in values.items()}
