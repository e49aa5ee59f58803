"""The OpenAPI description, derived from the endpoints."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from tagengine.core.results import Values
from tagengine.values import KINDS
from tagstream.web.bodies import FILE_TYPES, TEXT_TYPES
from tagstream.web.endpoint import Endpoint
from tagstream.web.errors import Rejected

_FILE = {"type": "string", "format": "binary"}
_UPLOAD = {"type": "object", "properties": {"file": {"type": "array", "items": _FILE}}}
_FILE_BODIES = {
    **{media_type: {"schema": {"type": "string"}} for media_type in TEXT_TYPES},
    **{media_type: {"schema": _FILE} for media_type in FILE_TYPES},
    "multipart/form-data": {"schema": _UPLOAD},
}


def describe(endpoints: Sequence[Endpoint]) -> dict[str, Any]:
    components: dict[str, Any] = {}

    def schema(shape: Any) -> dict[str, Any]:
        if isinstance(shape, tuple):  # one result, or an array of results and rejections
            return {"anyOf": [schema(shape[0]), {"type": "array", "items": {"anyOf": [*map(schema, shape)]}}]}
        [found], named = msgspec.json.schema_components([shape], ref_template="#/components/schemas/{name}")
        components.update(named)
        return found

    def content(shape: Any) -> dict[str, Any]:
        if shape is bytes:
            return {"application/octet-stream": {"schema": _FILE}}
        return {"application/json": {"schema": schema(shape)}} if shape else {"text/plain": {}}

    def operation(endpoint: Endpoint) -> dict[str, Any]:
        places = dict.fromkeys(re.findall(r"{(\w+)}", endpoint.path), "path")
        places |= dict.fromkeys(endpoint.query, "query") | dict.fromkeys(endpoint.headers, "header")
        also: dict[str, Any] = {"application/xml": {}} if "format" in places else {}
        files = _FILE_BODIES if endpoint.takes_files else {}
        return {
            "operationId": endpoint.answer.__name__ + ("_by_put" if endpoint.method == "PUT" else ""),
            "summary": endpoint.answer.__doc__,
            "security": [{"token": [endpoint.role]}] if endpoint.role else [],
            "parameters": [
                {"name": name, "in": place, "required": place == "path", "schema": {"type": "string"}}
                for name, place in places.items()
            ],
            **({"requestBody": {"content": content(endpoint.takes) | files}} if endpoint.takes else {}),
            "responses": {
                "200": {"description": "Done.", "content": content(endpoint.gives) | also},
                "default": {"description": "Refused or failed.", "content": content(Rejected)},
            },
        }

    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = operation(endpoint)
    components["Values"] = {
        "anyOf": [schema(kind.type) for kind in KINDS.values() if kind.type is not Values]
    }
    components["Values"]["anyOf"].append({"type": "object", "description": "By label, for any other task."})
    return {
        "openapi": "3.1.0",
        "info": {"title": "tagstream", "version": version("tagstream")},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
