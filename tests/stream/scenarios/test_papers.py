"""A whole paper through the loop: each stage is reviewed, corrected, learned and forgotten."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import to_builtins
from tests.stream import papers
from tests.stream.scenarios.systems import Embedded, OnKafka, Service

import tagengine
from tagstream.embedded.store import FILE_NAME
from tagstream.learning import review

STAGES = ("manuscript", "header", "reference-list", "affiliations", "citations", "names")
PROSE = (
    "Workers who slept in the morning after a night on the ward recalled {} more words than the others did."
)
CUT = papers.LINES.index("References")
PAPER = papers.pdf([*papers.LINES[:CUT], "Introduction", *map(PROSE.format, range(600)), *papers.LINES[CUT:]])


@pytest.fixture(params=["embedded", "kafka"])
def system(request, tmp_path):
    if request.param == "kafka":
        system = OnKafka(tmp_path, 0.2, request.getfixturevalue("broker"))
    else:
        (tmp_path / "data").mkdir()  # as the first release left it
        shutil.copy(Path(__file__).parents[2] / "stored" / "format-1" / FILE_NAME, tmp_path / "data")
        system = Embedded(tmp_path, 0.2)
    with closing(system):
        console = Service(system, "serve") if request.param == "kafka" else None
        system.start()
        system.console = console or system.taggers[0]
        yield system


def bounds(entry):
    return [(span["start"], span["end"], span["label"]) for span in entry["spans"]]


def test_each_stage_of_a_paper_is_corrected_and_then_forgotten(system):
    def ask(path, body):
        return json.loads(system.console.request(path, body))

    def tagged(id):
        return system.tag_documents([papers.message(PAPER, id)])[0]

    first, learning = tagged("m1"), system.learning
    assert len(first["text"]) > 60_000
    # A service samples by chance or by doubt, so its sampler is run here, with a share of all.
    results = tagengine.load("manuscript").results([replace(tagengine.read(PAPER), id="m1")])
    review.save(learning.store, review.Sampler(1000, 1).choose(results), learning.registry.releases)
    system.until(system.console.is_ready)
    claimed = {task: ask("/v1/review/claim", {"task": task})["item"] for task in STAGES}
    listed = {each["task"]: each for each in first["stages"]}
    assert claimed["manuscript"]["text_layout"] == listed["manuscript"]["text_layout"]
    offered = json.loads(system.console.request("/v1/tasks"))
    assert all(
        span["label"] in offered[task]["own_labels"] for task in STAGES for span in claimed[task]["spans"]
    )

    for task in reversed(STAGES):
        # An entry of `stages` has its layout, and a claimed item gets it back from the queue.
        entry = listed[task] if task in ("header", "reference-list") else claimed[task] | {"text_layout": []}
        corrected = entry | {"spans": entry["spans"][:-1]}
        ask("/v1/feedback", corrected)
        system.until(lambda task=task: task in learning.registry.releases.catch_up().states)
        system.until(lambda task=task: system.state(task).live.corrections == 1)
        version = system.served(task)
        [kept] = learning.corrections.catch_up().live(task)
        assert len(kept.layout) == len(claimed[task]["text_layout"]) > 0
        [again] = system.tag_documents(
            [{"id": "m1", "task": task, "text": kept.text, "text_layout": to_builtins(kept.layout)}]
        )
        own = again["stages"][0] if task == "manuscript" else again
        assert (own["model"], bounds(own)) == (version, bounds(corrected))

    (file := system.folder / "paper.pdf").write_bytes(PAPER)
    live = json.loads(system.run("tag", "manuscript", file, "--live", "--format=jsonl"))
    assert live["model"] == tagged("m1")["model"] != first["model"]

    system.run("forget", "m1")
    assert not [each for task in STAGES for each in learning.corrections.catch_up().live(task)]
    assert not [ids for ids in learning.queue.index().values() if "m1" in ids]
    for task in STAGES:
        system.served(task)
    assert tagged("m1") == first
    if isinstance(system, Embedded):
        for word in (b"Kenji", b"Lindqvist", b"night on the ward", b"Northgate"):
            assert not any(word in path.read_bytes() for path in system.erasable_files())
