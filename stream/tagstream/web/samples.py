"""The texts that each bundled task can be tried on."""

from __future__ import annotations

from functools import cache

from tagengine.core import bundled as tasks
from tagengine.domains.scholarly import manuscript
from tagengine.formats import Split, read_documents


@cache
def samples(task: str) -> list[str]:
    """Empty for a task that is not bundled."""
    if task == manuscript.NAME:
        return [_manuscript(samples("affiliations")[:2], samples("citations")[:4])]
    if task not in tasks.BUNDLED:
        return []
    split: Split = "lines" if tasks.find(task).split == "lines" else "paragraphs"
    return [document.text for document in read_documents([tasks.folder(task) / "samples.txt"], split)]


def _manuscript(affiliations: list[str], citations: list[str]) -> str:
    front = ["Rest and recovery after night work", "", "Ada Moreno¹, Kenji Sato²", *affiliations]
    body = ["", "Abstract", "We review what is known about sleep, memory and recovery among shift workers."]
    references = (f"[{number}] {citation}" for number, citation in enumerate(citations, 1))
    return "\n".join([*front, *body, "", "References", *references])
