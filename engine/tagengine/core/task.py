"""A task: the labels to find, and how. It is data, written as one TOML file."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from tagengine.core.documents import Example, flatten
from tagengine.core.errors import InputError

MAX_LABELS = 200
LEXICONS = Path(__file__).parent / "lexicons"

Name = Annotated[str, Meta(min_length=1, max_length=100)]
Tokenizer = Literal["fine", "cased", "thesis", "words", "commas", "lines"]


class Record(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    """Checked when read, so a typo is an error. Defaults are not stored, so new keys keep old versions."""


class Cue(Record, frozen=True, kw_only=True):
    """Evidence for the learned methods. With a `label` it is also a rule for the `rules` method."""

    label: Name | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] = 0.5


class Pattern(Cue, frozen=True):
    regex: str

    def __post_init__(self) -> None:
        _check_regex(self.regex)


class Compound(Record, frozen=True):
    """Two fields learned as one label. On output, `regex` finds the `matched` one."""

    regex: str
    matched: Name
    rest: Name

    def __post_init__(self) -> None:
        _check_regex(self.regex)


def _check_regex(regex: str) -> None:
    try:
        re.compile(regex)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"bad regular expression: {error}") from None


class Lexicon(Cue, frozen=True):
    """Phrases, each with an optional class number after a tab. `file` is read into `entries` on loading."""

    entries: tuple[str, ...] = ()
    file: str | None = None
    match_case: bool = False

    def __post_init__(self) -> None:
        if re.search(r"\t(?![0-9]{1,9}$)", "\n".join(self.entries), re.MULTILINE):
            raise ValueError("in a lexicon, only a class number can follow a tab")

    def inlined(self, folder: Path) -> Lexicon:
        if self.file is None:
            return self
        shipped = LEXICONS / f"{self.file}.txt"
        text = (shipped if shipped.exists() else folder / self.file).read_text("utf-8-sig")
        lines = filter(None, map(str.strip, text.splitlines()))
        return replace(self, entries=(*self.entries, *lines), file=None)


class Setup(Record, frozen=True):
    """What one method does differently from the task's defaults."""

    tokenizer: Tokenizer | None = None
    features: tuple[str, ...] = ()
    options: dict[str, Any] = {}


class Task(Record, frozen=True):
    name: Name
    labels: Annotated[tuple[Name, ...], Meta(max_length=MAX_LABELS)] = ()
    method: str = "chain"
    tokenizer: Tokenizer = "fine"
    features: tuple[str, ...] = ()
    options: dict[str, Any] = {}
    methods: dict[str, Setup] = {}
    patterns: dict[Name, Pattern] = {}
    lexicons: dict[Name, Lexicon] = {}
    rename: dict[Name, str] = {}
    compounds: dict[Name, Compound] = {}
    split: Literal["lines", "paragraphs", "none"] | None = None
    html: bool = False
    approval: bool = False
    guard: str | None = None
    root: Name = "document"
    elements: dict[Name, Name] = {}
    values: Name | None = None
    stages: dict[Name, Name] = {}
    items: tuple[Name, ...] | None = None
    single: tuple[Name, ...] = ()
    interruptions: tuple[Name, ...] = ()
    review: bool = True

    def __post_init__(self) -> None:
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("a label is listed twice")
        if len(set(map(self.element, self.labels))) < len(self.labels):
            raise ValueError("two labels have the same XML name; set them apart under [elements]")
        for name in (self.root, *self.elements.values()):
            if name != xml_name(name):
                raise ValueError(f"{name!r} is not an XML name")
        for name, compound in self.compounds.items():
            if not {name, compound.matched, compound.rest} <= set(self.labels):
                raise ValueError(f"the compound {name} and both of its parts must be among the labels")
        for label, stage in self.stages.items():
            if self.labels and label not in self.labels:
                raise ValueError(f"[stages] has the label {label!r}, which the task does not list")
            if stage == self.name:
                raise ValueError(f"the stages form a cycle: {stage} → {stage}")
        for label in set(self.single) - set(self.labels or self.single):
            raise ValueError(f"single has the label {label!r}, which the task does not list")
        if self.interruptions and not self.items:
            raise ValueError("a task with interruptions must list its items")
        for name, cue in self.cues.items():
            if cue.label and self.labels and cue.label not in self.labels:
                raise ValueError(f"{name} gives the label {cue.label!r}, which the task does not list")

    @classmethod
    def read(cls, path: Path) -> Task:
        return cls.of(read_keys(path), path)

    @classmethod
    def of(cls, keys: Mapping[str, Any], path: Path, earlier: Task | None = None) -> Task:
        """From the keys of the file at `path`. Those that it leaves out stay as in an `earlier` task."""
        merged = msgspec.to_builtins(earlier) if earlier else {}
        if earlier and keys.get("method", earlier.method) != earlier.method:
            merged.pop("options", None)
        for key, value in keys.items():
            if isinstance(value, dict) and value:  # a table changes entry by entry, and false removes one
                entries = merged.get(key, {}) | value if isinstance(merged.get(key, {}), dict) else value
                value = {
                    name: each for name, each in entries.items() if each is not False or key == "options"
                }
            merged[key] = value
        try:
            task = msgspec.convert(merged, cls)
            lexicons = {name: lexicon.inlined(path.parent) for name, lexicon in task.lexicons.items()}
            return replace(task, lexicons=lexicons, guard=task.guard and str(path.parent / task.guard))
        except (ValueError, OSError, RecursionError, msgspec.ValidationError) as error:
            raise InputError(f"{path}: {error}") from None

    def changes_from(self, earlier: Task) -> dict[str, str]:
        """By key, for people. The guard file is left out, since only its examples matter."""
        changes = {}
        for key in self.__struct_fields__:
            old, new = getattr(earlier, key), getattr(self, key)
            if old == new or key == "guard":
                continue
            if isinstance(new, dict | tuple):
                differences = {
                    "added": [name for name in new if name not in old],
                    "removed": [name for name in old if name not in new],
                    "altered": [n for n in new if isinstance(new, dict) and n in old and old[n] != new[n]],
                }
                listed = [f"{how} {', '.join(names)}" for how, names in differences.items() if names]
                changes[key] = " and ".join(listed) or "reordered"
            else:
                changes[key] = f"{json.dumps(new)}, was {json.dumps(old) if old is not None else 'unset'}"
        return changes

    @property
    def kind(self) -> str:
        """Of document, which decides its values and the formats that suit it."""
        return self.values or self.root

    @property
    def cues(self) -> dict[str, Cue]:
        """Patterns and lexicons, by the names that features use for them."""
        patterns = {f"pattern:{name}": pattern for name, pattern in self.patterns.items()}
        return {**patterns, **{f"lexicon:{name}": lexicon for name, lexicon in self.lexicons.items()}}

    @property
    def tags(self) -> list[str]:
        """The opening and closing tag of each label."""
        return [tag for label in self.labels for tag in (f"<{label}>", f"</{label}>")]

    def adapt(self, example: Example) -> Example:
        """The example in this task's label names. A label renamed to "" is dropped."""
        spans = [msgspec.structs.replace(span, label=self._own_name(span.label)) for span in example.spans]
        if self.stages:  # in nested XML, what lies inside a stage's span is that stage's to learn
            outermost = set(map(id, flatten(spans)))
            spans = [span for span in spans if span.label in self.labels or id(span) in outermost]
        if labels := example.labels:
            labels = frozenset(map(self._own_name, labels)) - {""}
            labels |= {name for name, each in self.compounds.items() if {each.matched, each.rest} <= labels}
        spans = [span for span in spans if span.label]
        return Example(example.text, spans, example.id, labels, example.layout, example.links)

    def _own_name(self, label: str) -> str:
        """Other tools write "Skill" or "SKILL" for "skill"."""
        known = (name for name in (label, label.lower()) if name in self.rename or name in self.labels)
        name = next(known, label)
        return self.rename.get(name, name)

    def element(self, label: str) -> str:
        return self.elements.get(label) or xml_name(label)


def read_keys(path: Path) -> dict[str, Any]:
    try:
        return {"name": path.stem} | tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, OSError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


# The letters that every edition of XML 1.0 allows in names, so that every parser reads them.
_LETTERS = "A-Za-z_À-ÖØ-öø-ıĴ-ľŁ-ňŊ-žΑ-ΡΣ-ώЁ-ЌЎ-яё-ќぁ-ゔァ-ヺ一-龥가-힣"


@lru_cache(maxsize=4096)
def xml_name(label: str) -> str:
    spelt = re.sub(f"[^{_LETTERS}0-9.-]", lambda match: f"_x{ord(match[0]):04X}_", label.replace(" ", "_"))
    return spelt if re.match(f"[{_LETTERS}]", spelt) else f"_{spelt}"
