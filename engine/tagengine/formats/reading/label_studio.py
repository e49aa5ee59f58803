"""Label Studio's exports: in JSON a record is a task, and in JSON-MIN one of its annotations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from tagengine.core.documents import Document, Example
from tagengine.core.errors import InputError
from tagengine.formats import jsonl
from tagengine.formats.messages import Label
from tagengine.formats.reading import markup
from tagengine.formats.source import Source, within_limit

_BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}


class _Region(Struct):
    start: int
    end: int
    labels: list[Label]
    text: str | None = None


class _Result(Struct):
    value: dict[str, Any] = {}


class _Annotation(Struct):
    result: list[_Result] = []
    was_cancelled: bool | None = False
    ground_truth: bool | None = False
    updated_at: str | None = None


class _Task(Struct):
    data: dict[str, Any]
    id: str | int | None = None
    annotations: list[_Annotation] = []
    predictions: list[_Annotation | int] = []  # some exports have only their ids


def is_task(record: Any) -> bool:
    if not isinstance(record, dict) or "spans" in record:
        return False
    whole = isinstance(record.get("data"), dict) and "text" not in record
    return whole or "annotation_id" in record or any(map(_is_regions, record.values()))


def documents(source: Source, records: Iterable[tuple[int, Any]]) -> Iterator[Document]:
    def document(task: _Task) -> Document:
        field = _text_field(task, source)
        meta = {key: value for key, value in task.data.items() if key != field}
        jsonl.check_depth(meta)
        text, paths = within_limit(task.data[field]), source.hints.paths
        return Document(
            text, _id(task, source), meta=meta, type=paths.text_type, fields=paths.stated(task.data.get)
        )

    return source.parse(document, _tasks(source, records))


def examples(source: Source, records: Iterable[tuple[int, Any]]) -> Iterator[Example]:
    def example(task: _Task) -> Example:
        text = task.data[_text_field(task, source)]
        values = [result.value for result in _candidates(task, source)[-1].result]
        regions = [jsonl.convert(value, _Region) for value in values if "labels" in value]
        return markup.example(text, _bounds(text, regions), _id(task, source))

    return source.parse(example, (each for each in _tasks(source, records) if _candidates(each[1], source)))


def _tasks(source: Source, records: Iterable[tuple[int, Any]]) -> Iterable[tuple[int, _Task]]:
    """Each task once, with the annotations of all its records."""
    tasks: dict[object, tuple[int, _Task]] = {}
    for number, (line, record) in enumerate(records):
        try:
            task = jsonl.convert(_in_full(record), _Task)
        except InputError as error:
            source.reject(line, error)
            continue
        _, first = tasks.setdefault((number,) if task.id is None else task.id, (line, task))
        if first is not task and first.data == task.data:
            first.annotations += task.annotations
        elif first is not task:
            tasks[number,] = line, task
    return tasks.values()


def _in_full(record: Any) -> Any:
    """A JSON-MIN record in the shape of the full export."""
    if not isinstance(record, dict) or isinstance(record.get("data"), dict):
        return record
    controls = [key for key, value in record.items() if _is_regions(value)]
    result = [{"value": region} for key in controls for region in record[key]]
    annotation = {"result": result} | {key: record.get(key) for key in ("was_cancelled", "updated_at")}
    return {
        "id": record.get("id"),
        "data": {
            key: record[key] for key in record if key not in {*_BOOKKEEPING, *controls, "was_cancelled"}
        },
        "annotations": [annotation] if result or record.get("annotation_id") else [],
    }


def _is_regions(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(each, dict) and "labels" in each and "start" in each for each in value
    )


def _candidates(task: _Task, source: Source) -> list[_Annotation]:
    """The labellings that could count, with the one that does last."""
    if source.hints.predictions and (
        made := [each for each in task.predictions if isinstance(each, _Annotation)]
    ):
        return made
    kept = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    return sorted(kept, key=lambda annotation: (bool(annotation.ground_truth), annotation.updated_at or ""))


def _text_field(task: _Task, source: Source) -> str:
    strings = [key for key, value in task.data.items() if isinstance(value, str)]
    field = source.hints.text_column or (strings[0] if len(strings) == 1 else "text")
    if field not in strings:
        raise InputError(f"the task has no text in {field!r}; name its field with --text-column")
    return field


def _id(task: _Task, source: Source) -> str | None:
    """The id that the document was imported with, or else Label Studio's own."""
    id = task.data.get(source.hints.id_column or "id", task.id)
    return None if id is None else str(id)


def _bounds(text: str, regions: list[_Region]) -> list[markup.Bounds]:
    """Some versions count code points, and others UTF-16 units. The quoted texts tell which."""
    readings = []
    for offsets in (range(len(text) + 1), _offsets_of_utf16_units(text)):
        if all(0 <= each.start <= each.end < len(offsets) for each in regions):
            placed = [(offsets[each.start], offsets[each.end], each) for each in regions]
            if all(
                each.text is None or _bare(each.text) == _bare(text[start:end]) for start, end, each in placed
            ):
                readings.append([(start, end, label) for start, end, each in placed for label in each.labels])
    if not readings:
        raise InputError("a region lies outside the text, or quotes a text that is not at its offsets")
    if readings[0] != readings[-1] and any(each.text is None for each in regions):
        raise InputError('a region after an emoji quotes no "text", so its offsets could count either way')
    return readings[0]


def _offsets_of_utf16_units(text: str) -> list[int]:
    return [offset for offset, each in enumerate(f"{text} ") for _ in range(1 + (each > "\uffff"))]


def _bare(text: str) -> str:
    return text.replace("\\n", "\n").replace("\r", "").strip()  # a quoted line break is written as \n
