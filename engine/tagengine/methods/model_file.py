"""The model file: a zip archive of `model.json` and NumPy arrays. Nothing in it is ever executed."""

from __future__ import annotations

import io
import math
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from tagengine.core.compiled import Array

FORMAT = 2
"""Format 2 may hold arrays beside the method's own, which a reader of format 1 would silently ignore."""

MAX_UNPACKED_BYTES = 1 << 30
MAX_MANIFEST_BYTES = 64 << 20

_NumberType = Annotated[str, msgspec.Meta(pattern="^[<|][biuf][1248]$")]


class _Manifest(msgspec.Struct):
    format: int
    header: dict[str, Any] = {}
    arrays: dict[str, tuple[_NumberType, list[int]]] = {}


def pack(header: dict[str, Any], arrays: Mapping[str, Array]) -> bytes:
    layout = {name: (array.dtype.str, list(array.shape)) for name, array in arrays.items()}
    members = {"model.json": msgspec.json.encode(_Manifest(FORMAT, header, layout))}
    members |= {name: array.tobytes() for name, array in sorted(arrays.items())}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unpack(content: bytes) -> tuple[dict[str, Any], dict[str, Array]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
        manifest = msgspec.json.decode(_read(archive, "model.json", MAX_MANIFEST_BYTES), type=_Manifest)
        if not 1 <= manifest.format <= FORMAT:
            raise ValueError(
                f"it has format {manifest.format}, and this release reads 1 to {FORMAT}; upgrade"
            )
        # Copied, since NumPy gives its own large arrays huge pages, in which look-ups are faster.
        return manifest.header, {
            name: np.frombuffer(_read(archive, name), dtype, math.prod(shape)).reshape(shape).copy()
            for name, (dtype, shape) in manifest.arrays.items()
        }


def _read(archive: zipfile.ZipFile, name: str, limit: int = MAX_UNPACKED_BYTES) -> bytes:
    """Never unpacks more than the member says that it holds."""
    member = archive.getinfo(name)
    if member.file_size > limit:
        raise ValueError(f"its {name} is over the limit of {limit >> 20} MiB")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"its {name} is not packed with deflate")
    with archive.open(member) as file:
        return file.read(member.file_size)


def write(path: Path, content: bytes) -> None:
    """Replaces the file in one step, so that a reader never sees half a model."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
