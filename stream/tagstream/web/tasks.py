"""What can be tagged here, and something to try it on."""

from __future__ import annotations

import msgspec

from tagengine.core import bundled
from tagengine.formats import WRITERS
from tagstream.tagging.batch import pipeline_of
from tagstream.web.endpoint import Call, Endpoint


class Served(msgspec.Struct):
    labels: tuple[str, ...]
    formats: list[str]
    samples: list[str]
    own_labels: tuple[str, ...]
    """Of its own stage, which is what is reviewed. They differ from `labels` where the task has items."""


def served(call: Call) -> dict[str, Served]:
    """Each task that is served: its labels, the formats that suit it, and its bundled samples."""
    models = call.service.live.models
    return {
        name: Served(
            pipeline_of(name, models).labels,
            [format for format, writer in WRITERS.items() if writer.suits(model.task)],
            bundled.samples(name),
            model.task.labels,
        )
        for name, model in models.items()
    }


ENDPOINTS = (Endpoint("GET", "/v1/tasks", served, gives=dict[str, Served], pool="probes"),)
