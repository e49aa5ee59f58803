"""What can be tagged here, and something to try it on."""

from __future__ import annotations

import msgspec

from tagengine.domains.scholarly.tagger import with_manuscript
from tagengine.formats import WRITERS
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.samples import samples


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
            samples(name),
        )
        for name, model in with_manuscript(call.service.live.models).items()
    }


ENDPOINTS = (Endpoint("GET", "/v1/tasks", served, gives=dict[str, Served], pool="probes"),)
