"""Where a sender's own JSON or table keeps each part of a document."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import msgspec

from tagengine.core.documents import TextType
from tagengine.core.errors import InputError

_TYPES: dict[str, TextType] = {".html": "html", ".htm": "html", ".xhtml": "html", ".txt": "plain"}
_Scalar = str | int | float | None
_decode_container = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw] | None).decode


@dataclass(frozen=True)
class Paths:
    """Each has dots between its steps. A number picks an item of an array."""

    text_field: str = "text"
    id_field: str = "id"
    task_field: str = "task"
    meta_field: str = "meta"
    fields: Mapping[str, str] = field(default_factory=dict)
    """The path or column of each value that the sender knows already."""
    text_type: TextType | None = None
    """Of a document that states none."""

    def stated(self, value_at: Callable[[str], Any]) -> dict[str, str]:
        """The text of each of `fields` that is not empty."""
        found = {}
        for name, path in self.fields.items():
            try:
                value = value_at(path)
                value = msgspec.json.decode(value) if isinstance(value, msgspec.Raw) else value
                parts = msgspec.convert(value if isinstance(value, list) else [value], list[_Scalar])
            except msgspec.ValidationError:
                raise InputError(f"the field {path!r} must hold text, a number or a list of them") from None
            if text := ", ".join(filter(None, (str(part).strip() for part in parts if part is not None))):
                found[name] = text
        return found

    def type_of(self, file_name: str | None) -> TextType | None:
        return self.text_type or _TYPES.get(PurePath((file_name or "").lower().removesuffix(".gz")).suffix)


USUAL_PATHS = Paths()


def find(container: Any, path: str) -> Any:
    """None if it is absent. Undecoded JSON is decoded only along the path."""
    for step in path.split("."):
        if isinstance(container, msgspec.Raw):
            container = _decode_container(container)
        if isinstance(container, list):
            container = {str(index): item for index, item in enumerate(container)}
        container = container.get(step) if isinstance(container, dict) else None
    return container
