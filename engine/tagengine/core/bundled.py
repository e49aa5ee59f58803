"""The tasks that the domains bring: a folder each, with its TOML, models and samples."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from tagengine.core import domains
from tagengine.core.errors import InputError
from tagengine.core.task import Task


@cache
def folders() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in domains.files("tasks/*/task.toml")}


def model_path(name: str, method: str) -> Path:
    return folders()[name] / f"{method}.model"


def superseded(name: str) -> dict[str, str]:
    """The versions that earlier releases bundled for a task, each with its method."""
    if name not in folders() or not (path := folders()[name] / "superseded.txt").exists():
        return {}
    return dict(map(str.split, path.read_text("utf-8").splitlines()))


@cache
def samples(name: str) -> list[str]:
    """Texts to try a task on: a line each, a paragraph each, or one in all for a pipeline."""
    if name not in folders() or not (path := folders()[name] / "samples.txt").exists():
        return []
    task, text = find(name), path.read_text("utf-8").strip()
    return [text] if task.items else text.split("\n" if task.split == "lines" else "\n\n")


def find(task: str | Path) -> Task:
    """A bundled task by its name, or any task by its TOML file."""
    shipped = {
        path.parent.name if path.stem == "task" else f"{path.parent.name}-{path.stem}": path
        for path in domains.files("tasks/*/*.toml")
    }
    path = shipped.get(str(task), Path(task))
    if not path.is_file():
        raise InputError(f"{task} is neither a TOML file nor a bundled task ({', '.join(sorted(shipped))})")
    return Task.read(path)
