"""What can be tagged here, and something to try it on."""

from __future__ import annotations

from functools import cache

import msgspec

from tagengine import manuscript, tasks
from tagengine.formats import WRITERS, Split, read_documents
from tagengine.manuscript.tagger import with_manuscript
from tagstream.web.endpoint import Call, Endpoint


class Served(msgspec.Struct):
    labels: tuple[str, ...]
    formats: list[str]
    samples: list[str]


def served(call: Call) -> dict[str, Served]:
    """Each task that is served: its labels, the formats that suit it, and its bundled samples."""
    return {
        name: Served(
            model.task.labels,
            [format for format, writer in WRITERS.items() if writer.suits(model.task)],
            _samples(name) if name in (*tasks.BUNDLED, manuscript.NAME) else [],
        )
        for name, model in with_manuscript(call.service.live.models).items()
    }


@cache
def _samples(task: str) -> list[str]:
    if task == manuscript.NAME:
        return [_manuscript(_samples("affiliations")[:2], _samples("citations")[:4])]
    split: Split = "lines" if tasks.find(task).split == "lines" else "paragraphs"
    return [document.text for document in read_documents([tasks.folder(task) / "samples.txt"], split)]


def _manuscript(affiliations: list[str], citations: list[str]) -> str:
    front = ["Rest and recovery after night work", "", "Ada Moreno¹, Kenji Sato²", *affiliations]
    body = ["", "Abstract", "We review what is known about sleep, memory and recovery among shift workers."]
    references = (f"[{number}] {citation}" for number, citation in enumerate(citations, 1))
    return "\n".join([*front, *body, "", "References", *references])


ENDPOINTS = (Endpoint("GET", "/v1/tasks", served, gives=dict[str, Served], lane="probes"),)
