"""The bundled postings model on real adverts: its values, and each label's spans."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile

import numpy as np
from training.markup import edited
from training.postings import mentions

import tagengine
from benchmarks.bundled import miscalibration
from benchmarks.loads import TAGSTREAM
from benchmarks.pages import corpus, reference, table
from tagengine import Document, Example, Model, Span
from tagengine.evaluation.scores import Scores, score
from tagengine.formats.html import visible

ADVERTS = {"Adverts of many trades": "adverts/dev.jsonl", "Software postings": "postings/as-posted.jsonl"}
_FIELDS = ("title", "company", "location", "salary")


def values(name: str) -> dict[str, tuple[float, float]]:
    """For each field, the percentages that are right and wrong."""
    adverts = reference() / "corpora" / ADVERTS[name]
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as tagged:
        subprocess.run(
            [*TAGSTREAM, "tag", "postings", adverts, "--format", "jsonl"], stdout=tagged, check=True
        )
        scorer = [sys.executable, reference() / "yardstick/advert_values.py", adverts, tagged.name]
        rows = map(str.split, subprocess.check_output(scorer, text=True).splitlines())
    return {row[0]: (float(row[2]), float(row[4])) for row in rows}


def labelled_adverts() -> list[Example]:
    return list(map(_as_shown, mentions.labelled(reference(), "dev")))


def _as_shown(advert: Example) -> Example:
    """Without its HTML. Two private characters carry each span through."""
    edges = [edit for s in advert.spans for edit in ((s.start, s.start, "\ue000"), (s.end, s.end, "\ue001"))]
    text, *pieces = re.split("[\ue000\ue001]", visible(Document(edited(advert, edges).text)).text)
    spans = []
    for span, inside, after in zip(advert.spans, pieces[::2], pieces[1::2], strict=True):
        spans.append(Span(len(text), len(text) + len(inside), span.label))
        text += inside + after
    return Example(text, spans, labels=advert.labels)


def scored(model: Model, examples: list[Example]) -> Scores:
    examples = list(map(model.task.adapt, examples))
    return score(examples, model.tag([example.text for example in examples]))


def calibration_error(model: Model, examples: list[Example]) -> float:
    judged = [
        (
            span.confidence,
            any((s.start, s.end, s.label) == (span.start, span.end, span.label) for s in each.spans),
        )
        for each, spans in zip(examples, model.tag([each.text for each in examples]), strict=True)
        for span in spans
        if each.covers(span.label)
    ]
    return miscalibration(*map(np.array, zip(*judged, strict=True)))


def measure() -> str:
    model, adverts = tagengine.load("postings"), labelled_adverts()
    shares = [
        [name, *("{:.0f} / {:.0f}".format(*own[field]) if field in own else "" for field in _FIELDS)]
        for name in ADVERTS
        for own in [values(name)]
    ]
    sets = [
        (scored(model, adverts), mentions.LABELS),
        (scored(model, corpus("postings", "dev")), {"skill", "qualification", "experience", "domain"}),
        (scored(model, corpus("skills", "dev")), {"skill"}),
    ]
    rows = [
        [
            f"`{label}`",
            *(
                f"{(own := each.by_label[label]).f1:.1f} ({own.wanted:,})" if label in known else ""
                for each, known in sets
            ),
        ]
        for label in model.task.labels
    ]
    return "\n\n".join([
        table(["% right / wrong", *map(str.title, _FIELDS)], shares),
        table(["F1 (spans)", "Model-labelled adverts", "Green's sentences", "SkillSpan's postings"], rows),
        f"On the model-labelled adverts, the calibration error is {calibration_error(model, adverts):.3f}.",
    ])  # fmt: skip
