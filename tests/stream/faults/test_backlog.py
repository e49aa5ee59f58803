"""The largest documents that are allowed, all waiting when a worker starts."""

import json
from collections import Counter
from math import isqrt

from tests.stream.faults.load import LONG, MODEL

import tagengine
from tagengine import Example, Span, Task
from tagengine.core.documents import MAX_TEXT_LENGTH
from tagengine.core.task import MAX_LABELS
from tagengine.features.decision_list import ALL
from tagstream.runtime.messages import MAX_RECORD_BYTES
from tagstream.tagging.batch import MAX_TOKENS, MAX_WORK

SYMBOLS = "".join(chr(0x2200 + number) for number in range(MAX_LABELS))
MOST_AT_FULL_LENGTH = isqrt(MAX_WORK // MAX_TOKENS)
LONGEST_AT_MOST_LABELS = MAX_WORK // MAX_LABELS**2


def symbol_model(labels, folder):
    """Its option. It makes a span of every symbol, each with a label of its own."""
    example = Example(SYMBOLS[:labels], [Span(n, n + 1, f"label{n}") for n in range(labels)])
    model = tagengine.train([example] * 5, Task(name=f"symbols{labels}", features=("token",)), features=ALL)
    model.save(path := folder / f"{labels}.model")
    return f"--model={path}"


def filled(unit, length=MAX_TEXT_LENGTH):
    return (unit * (length // len(unit) + 1))[:length]


def test_a_backlog_of_the_largest_documents(site, tmp_path, report):
    models = [MODEL, symbol_model(MAX_LABELS, tmp_path)]
    many, prose = f"symbols{MAX_LABELS}", "Department of Physics, University of Oslo, Norway; "
    # Each with the reason for which it must be rejected, if any.
    kinds = [
        (None, {"text": filled("and so forth ")}),
        (None, {"text": "Oslo", "meta": "x" * (MAX_RECORD_BYTES - 1000)}),
        (None, {"task": many, "text": filled(SYMBOLS, LONGEST_AT_MOST_LABELS)}),
        ("document_too_large", {"task": many, "text": filled(SYMBOLS, LONGEST_AT_MOST_LABELS + 1)}),
        ("document_too_large", {"text": filled(prose, MAX_TEXT_LENGTH + 1)}),
        ("document_too_large", {"text": filled(".", MAX_TOKENS + 1)}),
    ]
    if LONG:
        models += ["--model=citations", symbol_model(MOST_AT_FULL_LENGTH, tmp_path)]
        references = "References\n" + "".join(
            f"[{number}] Li A. Nat 2001;1:2.\n" for number in range(1, 40_000)
        )
        dense = {
            "task": f"symbols{MOST_AT_FULL_LENGTH}",
            "text": filled(SYMBOLS[:MOST_AT_FULL_LENGTH], MAX_TOKENS),
        }
        kinds += [
            ("output_too_large", dense),
            (..., {"text": filled(prose)}),  # whether these outputs fit depends on the model
            (..., {"text": filled(".,;(", MAX_TOKENS)}),
            (..., {"task": "manuscript", "text": filled(references, 2 * MAX_TOKENS)}),
        ]
    backlog = [kind for kind in kinds for _ in range(4 if LONG else 1)]
    site.run("topics", "--partitions=6")
    with site.producer() as producer:
        for id, (_, fields) in enumerate(backlog):
            value = json.dumps({"id": id} | fields, ensure_ascii=False).encode()
            producer.send(site.prefix + "documents", value, partition=id // 4 % 6).get()

    worker = site.worker(*models)
    for count in range(len(backlog)):
        worker.until(lambda n=count: site.committed() > n)
    outputs = site.read("tagged") + site.read("rejected")
    assert sorted(int(output["id"]) for output in outputs) == list(range(len(backlog)))
    for output in outputs:
        expected = backlog[int(output["id"])][0]
        assert output.get("reason") in ((None, "output_too_large") if expected is ... else (expected,))
    reasons = Counter(output.get("reason", "tagged") for output in outputs)
    report(
        f"A backlog of {len(backlog)} documents at or past the limits",
        ", ".join(f"{count} `{reason}`" for reason, count in reasons.items()),
        worker.process,
    )
