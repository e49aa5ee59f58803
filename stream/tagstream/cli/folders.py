"""Gives each input a file of its own in a folder."""

from __future__ import annotations

import os
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path

import click

from tagengine.core.errors import Error
from tagengine.core.processes import Killed
from tagengine.formats import source
from tagstream.cli.batches import SECONDS_ALONE, TOO_MANY_JOBS
from tagstream.runtime.pool import Pool

Convert = Callable[[Path, int], Iterable[bytes]]
"""An input's output, made with so many processes."""


def targets(arguments: Sequence[str], folder: Path, suffix: str) -> dict[Path, Path]:
    """For each input, the plainest name that is neither an input nor wanted by another."""
    inputs = _inputs(arguments, folder)
    # Without regard to letter case, as some file systems compare names.
    taken = {os.path.realpath(path).casefold() for path in inputs}
    chosen: dict[Path, Path] = {}
    for attempt in count():
        wanted = {
            path: folder / f"{_name(path, relative, attempt)}{suffix}"
            for path, relative in inputs.items()
            if path not in chosen
        }
        if not wanted:
            break
        keys = {path: os.path.realpath(target).casefold() for path, target in wanted.items()}
        rivals = Counter(keys.values())
        for path, key in keys.items():
            if key not in taken and (rivals[key] == 1 or attempt > 2):
                chosen[path] = wanted[path]
                taken.add(key)
    return {path: chosen[path] for path in inputs}


def _inputs(arguments: Sequence[str], folder: Path) -> dict[Path, Path]:
    """Each file once, with its path within the folder that was named. Earlier outputs are not inputs."""
    found: dict[Path, tuple[Path, Path]] = {}
    out = folder.resolve()
    for argument in map(Path, arguments):
        root = argument if argument.is_dir() else argument.parent
        holds_outputs = argument.is_dir() and root.resolve() in out.parents
        for path in map(Path, source.files([argument])):
            if not (holds_outputs and out in path.resolve().parents):
                found.setdefault(path.parent.resolve() / path.name, (path, path.relative_to(root)))
    return dict(found.values())


def _name(path: Path, relative: Path, attempt: int) -> Path:
    """paper, then paper.pdf, then its-folder/paper.pdf, and then paper-1 and so on."""
    stem = relative.with_name(Path(relative.name.removesuffix(".gz")).stem or relative.name)
    names = (stem, relative, path.parent.resolve().name / Path(path.name))
    return names[attempt] if attempt < len(names) else Path(f"{stem}-{attempt - len(names) + 1}")


def write_each(convert: Convert, targets: Mapping[Path, Path], jobs: int) -> Iterator[str | None]:
    """For each input in turn, what was wrong with it, if anything. `convert` must pickle."""
    waiting, began = deque(targets.items()), time.perf_counter()
    while waiting and (jobs == 1 or len(waiting) == 1 or time.perf_counter() - began < SECONDS_ALONE):
        yield _write(convert, *waiting.popleft(), jobs)
    if not waiting:
        return
    with closing(Pool(min(jobs, len(waiting)))) as pool:
        try:
            for written in [pool.submit(_write, convert, path, target, 1) for path, target in waiting]:
                yield written.result()
        except Killed:
            raise Killed(TOO_MANY_JOBS) from None


def _write(convert: Convert, path: Path, target: Path, jobs: int) -> str | None:
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                file.writelines(convert(path, jobs))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except (Error, click.UsageError) as error:
        return str(error) if str(error).startswith(str(path)) else f"{path}: {error}"
    except OSError as error:
        action = "read it" if str(error.filename) == str(path) else f"write {target}"
        return f"{path}: cannot {action}: {error.strerror}"
    except Exception as error:
        return f"{path}: tagging raised {error!r}"
    return None
