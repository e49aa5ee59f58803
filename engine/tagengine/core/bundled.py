"""The bundled tasks: a folder each, with its TOML, models and samples."""

from __future__ import annotations

from pathlib import Path

from tagengine.core.errors import InputError
from tagengine.core.task import Task

BUNDLED = ("citations", "affiliations", "postings")
_DOMAINS = Path(__file__).parent.parent / "domains"


def folder(name: str) -> Path:
    return next(_DOMAINS.glob(f"*/tasks/{name}"))


def model_path(name: str, method: str) -> Path:
    return folder(name) / f"{method}.model"


def find(task: str | Path) -> Task:
    """A bundled task by its name, or any task by its TOML file."""
    shipped = {
        path.parent.name if path.stem == "task" else f"{path.parent.name}-{path.stem}": path
        for path in _DOMAINS.glob("*/tasks/*/*.toml")
    }
    path = shipped.get(str(task), Path(task))
    if not path.is_file():
        raise InputError(f"{task} is neither a TOML file nor a bundled task ({', '.join(sorted(shipped))})")
    return Task.read(path)
