"""How far a replay has come, in a file of offsets and counts."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Self

import msgspec

from tagengine.core.errors import InputError
from tagstream.kafka.replay.reading import Stretch


class Checkpoint(msgspec.Struct):
    job: str
    """A digest of the options that decide what is written."""
    topic_id: str | None
    """A topic that is created again has other records at the same offsets."""
    total: int
    left: list[Stretch]
    counts: dict[str, int] = {}
    releases: dict[str, set[int]] = {}
    """Those that tagged each task's documents."""

    @property
    def done(self) -> int:
        return self.total - sum(each.length for each in self.left)

    def add(self, counts: Counter[str]) -> None:
        self.counts = dict(Counter(self.counts) + counts)

    @classmethod
    def load(cls, path: Path, job: str) -> Self | None:
        try:
            saved = msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise InputError(f"{path} is not a replay's checkpoint. Give another --checkpoint.") from None
        if saved.job != job:
            raise InputError(
                f"{path} is of an unfinished replay with other options. "
                "Finish that one, delete the file, or give another --checkpoint."
            )
        return saved

    def save(self, path: Path) -> None:
        draft = path.with_name(f"{path.name}.part")
        try:
            draft.write_bytes(msgspec.json.encode(self))
            draft.replace(path)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Give another --checkpoint.") from None
