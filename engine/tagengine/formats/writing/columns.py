"""A task's results as typed columns, which follow from the types of its values and never from the data."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import inspect

from tagengine.core.results import Item, Result, Values
from tagengine.core.task import Task
from tagengine.formats.writing.output import Ids
from tagengine.values import interpreted, kind_of, staged

Scalar = Literal["text", "integer", "number", "boolean", "date", "datetime"]
Cells = list[Any]


class Type(NamedTuple):
    scalar: Scalar = "text"
    within: tuple[Literal["list", "map"], ...] = ()
    """The containers around the scalars, outermost first. A map's keys are text."""


_TEXT_TYPE = Type()


class Column(NamedTuple):
    name: str
    type: Type = _TEXT_TYPE


@dataclass(frozen=True)
class _Shape:
    """One column's type, or else fields that each have a shape."""

    type: Type = _TEXT_TYPE
    convert: Callable[[Any], Any] | None = None
    fields: Mapping[str, _Shape] | None = None
    is_repeated: bool = False
    """A list of records, which gives a list for each field."""
    default: Any = None

    def columns(self, path: tuple[str, ...] = ()) -> Iterator[Column]:
        if self.fields is None:
            yield Column("_".join(path), self.type)
        for key, field in (self.fields or {}).items():
            for name, type in field.columns((*path, key)):
                yield Column(name, Type(type.scalar, ("list", *type.within)) if self.is_repeated else type)

    def cells(self, values: Cells) -> Iterator[Cells]:
        """For each of its columns. A whole column at a time is several times quicker than a row."""
        if self.fields is None:
            yield (
                [None if each is None else self.convert(each) for each in values] if self.convert else values
            )
        elif self.is_repeated:
            records, bounds = list[Any](), list[slice | None]()
            for each in values:
                bounds.append(None if each is None else slice(len(records), len(records) + len(each)))
                records += each or ()
            for cells in replace(self, is_repeated=False).cells(records):
                yield [None if own is None else cells[own] for own in bounds]
        else:
            for key, field in self.fields.items():
                default = field.default
                yield from field.cells([None if each is None else each.get(key, default) for each in values])


def as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


_JSON = _Shape(convert=as_json)
_SCALARS: dict[type, Scalar] = {
    inspect.StrType: "text",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DateType: "date",
    inspect.DateTimeType: "datetime",
}


def _shape(of: inspect.Type, outer: tuple[type, ...] = ()) -> _Shape:
    """What has no fixed columns, such as a record that holds its own kind, is JSON."""
    match of:
        case inspect.Metadata():
            return _shape(of.type, outer)
        case inspect.UnionType():
            shapes = [_shape(each, outer) for each in of.types if not isinstance(each, inspect.NoneType)]
            if all(each.type in (Type("integer"), Type("number")) for each in shapes) and len(shapes) > 1:
                return _Shape(Type("number"))
            return shapes[0] if all(each == shapes[0] for each in shapes) else _JSON
        case inspect.LiteralType() | inspect.EnumType():
            choices = of.values if isinstance(of, inspect.LiteralType) else [each.value for each in of.cls]
            return _Shape() if all(isinstance(each, str) for each in choices) else _JSON
        case inspect.StructType() if of.cls not in outer and not of.array_like:
            fields = {
                each.encode_name: replace(_shape(each.type, (*outer, of.cls)), default=_default(each))
                for each in of.fields
            }
            return _Shape(fields=fields)
        case inspect.CollectionType():
            return _within("list", _shape(of.item_type, outer))
        case inspect.DictType(key_type=inspect.LiteralType() as keys):
            return _Shape(fields=dict.fromkeys(map(str, keys.values), _shape(of.value_type, outer)))
        case inspect.DictType(key_type=inspect.StrType()):
            return _within("map", _shape(of.value_type, outer))
    return _Shape(Type(_SCALARS[type(of)])) if type(of) in _SCALARS else _JSON


def _within(container: Literal["list", "map"], inner: _Shape) -> _Shape:
    if inner.fields is not None and container == "list" and not inner.is_repeated:
        return replace(inner, is_repeated=True)
    if inner.fields is not None or inner.convert:
        return _Shape(convert=lambda value: as_json(value) if value else None)
    return _Shape(Type(inner.type.scalar, (container, *inner.type.within)))


def _default(field: inspect.Field) -> Any:
    """Which values leave out when they are written."""
    default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    return None if default is msgspec.NODEFAULT or default is msgspec.UNSET else _builtins(default)


def _builtins(value: Any) -> Any:
    return msgspec.to_builtins(value, builtin_types=(date, datetime))


def _values_shape(task: Task, stages: Mapping[str, Task]) -> _Shape:
    """The fields of the task's kind, and a list for each label that the kind does not know."""
    task, kind = staged(task), kind_of(task)
    fields = dict(_shape(inspect.type_info(kind.type)).fields or {})
    for label in task.labels:
        if label not in kind.labels:
            inner = _Shape()
            if stage := task.stages.get(label):
                inner = _values_shape(stages[stage], stages) if stage in stages else _JSON
            key = label + "_spans" * (label in kind.type.__struct_fields__)
            fields[key] = replace(_within("list", inner), default=[])
    return _Shape(fields=fields)


_OF_DOCUMENTS = (Column("id"), Column("task"), Column("model"), Column("confidence", Type("number")))
_OF_ITEMS = (
    Column("document_id"),
    *_OF_DOCUMENTS,
    Column("start", Type("integer")),
    Column("end", Type("integer")),
)
_TEXT = Column("text")
META = Column("meta")


class Columns:
    """A row for each document, or for each item of a task that lists `items`."""

    def __init__(self, task: Task, stages: Mapping[str, Task]) -> None:
        self._has_items = bool(task.items)
        shown = [stages[name] for name in task.items if name in stages] if task.items else [task]
        self._shapes = {each.name: _values_shape(each, stages) for each in shown}
        leading = _OF_ITEMS if task.items else _OF_DOCUMENTS
        reserved, names = [each.name for each in (*leading, _TEXT, META)], Ids()
        values: list[Column] = []
        self._places: dict[str, list[int]] = {}
        shared: dict[Column, int] = {}  # items of several tasks share a column of one name and type
        for name, shape in self._shapes.items():
            places = self._places[name] = []
            for column in shape.columns():
                if column not in shared or shared[column] in places:
                    shared[column] = len(values)
                    wanted = "values_" * (column.name in reserved) + column.name
                    values.append(Column(names.unique(wanted), column.type))
                places.append(shared[column])
        self._value_count = len(values)
        self.all = [*leading, *values, _TEXT]

    def cells(self, results: Sequence[Result]) -> tuple[list[Cells], list[Any]]:
        """Those of each column, and each row's `meta`."""
        if self._has_items:
            rows = [(whole, item) for whole in results for item in whole.items or ()]
        else:
            rows = [(whole, Item(0, whole)) for whole in results]
        parts = [item.result for _, item in rows]
        tasks = [part.task.name for part in parts]
        leading: list[Cells] = [
            [part.id for part in parts],
            tasks,
            [part.model for part in parts],
            [part.confidence for part in parts],
        ]
        found = [interpreted(part, Values) for part in parts]
        if self._has_items:
            starts, ends = [item.start for _, item in rows], [item.end for _, item in rows]
            ids = [id for whole in results for id in [whole.id] * len(whole.items or ())]
            leading = [ids, *leading, starts, ends]
            found = [each.shifted(start) for each, start in zip(found, starts, strict=True)]
        records, values = _builtins(found), list[Cells]([[]] * self._value_count)
        for name, shape in self._shapes.items():
            own = [record if task == name else None for record, task in zip(records, tasks, strict=True)]
            for at, cells in zip(self._places[name], shape.cells(own), strict=True):
                values[at] = list(map(_either, cells, values[at])) if values[at] else cells
        texts = [part.document.text for part in parts]
        return [*leading, *values, texts], [whole.document.meta for whole, _ in rows]


def _either(first: Any, second: Any) -> Any:
    return second if first is None else first
