"""Plays simulated reviewers against the learning loop, and scores what goes live on unseen data."""

from __future__ import annotations

import gzip
import json
import random
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lxml import etree
from matplotlib.figure import Figure
from tests.reviewers import Desk, mistaken, relabelled, shuffled, thinned
from training.citations.anystyle import aligned

import tagengine
from benchmarks.pages import DOCS, corpus, reference, table
from tagengine import Example, Model
from tagengine.domains.scholarly.formats import jats_edits
from tagstream.embedded.store import SqliteStore

REVIEWERS = ("ana", "ben", "chi", "dev", "eve")
CORRECTIONS, PER_ROUND, HELD_OUT = 2000, 50, 600


@contextmanager
def desk(model: Model) -> Iterator[Desk]:
    with tempfile.TemporaryDirectory() as folder, closing(SqliteStore(Path(folder))) as store:
        yield Desk(store, model)


def _shuffled_corpus(name: str) -> list[Example]:
    examples = list({example.text: example for example in corpus(name, "train")}.values())
    return random.Random(0).sample(examples, len(examples))


def _case(name: str, task: str, first: int, bad: list[Example], careful: list[Example]) -> list[str]:
    """All under one author's name: `first` careful corrections, the bad ones, and 100 careful ones more."""
    dev = corpus(task, "dev")
    with desk(tagengine.load(task)) as own:
        own.teach(careful[:first])
        before = own.f1(dev)
        own.teach(bad)
        held, after = len(own.held), own.f1(dev)
        later = own.teach(careful[first : first + 100])
        went_live = later == ["promote"] and len(own.held) == held
        return [
            name,
            f"{held} of {len(bad)}",
            f"{before:.1f}",
            f"{after:.1f}",
            "live" if went_live else "**held**",
        ]


def cases() -> Iterator[list[str]]:
    affiliations, citations = map(_shuffled_corpus, ("affiliations", "citations"))
    bad = shuffled(affiliations[-181:])
    yield _case(
        "Affiliations with shuffled labels, after 150 careful ones", "affiliations", 150, bad, affiliations
    )
    for task, examples in (("affiliations", affiliations), ("citations", citations)):
        for count, share, how in ((5, 0.5, "half"), (5, 1, "all"), (30, 0.5, "half"), (30, 1, "all")):
            bad = thinned(examples[-count:], share)
            yield _case(f"{task.title()} with {how} of their spans left out", task, 0, bad, examples)
    bad = relabelled(citations[-40:], author="title", title="author")
    yield _case(
        "Citations with author and title swapped, after 150 careful ones", "citations", 150, bad, citations
    )
    bad = relabelled(affiliations[-400:], department="institution")
    yield _case("Affiliations that call departments `institution`", "affiliations", 0, bad, affiliations)


def convention() -> str:
    examples = _shuffled_corpus("affiliations")
    dev, scores = relabelled(corpus("affiliations", "dev"), department="institution"), []
    for first in (0, 150):
        with desk(tagengine.load("affiliations")) as own:
            own.teach(examples[:first])
            own.teach(relabelled(examples[-400:], department="institution"))
            own.approve()
            scores.append(own.f1(dev))
    return (
        f"Once the last group is approved, F1 under the new convention is {scores[0]:.1f}, "
        f"and {scores[1]:.1f} if 150 corrections in the old convention came first."
    )


def only_mistakes() -> str:
    outcomes = []
    for task in ("affiliations", "citations"):
        with desk(model := tagengine.load(task)) as own:
            actions = own.teach(mistaken(model, corpus(task, "dev"))[:100])
            outcomes.append(f"{task}, `{'`, `'.join(actions)}`")
    return f"For 100 careful corrections of the model's mistakes, the decisions are: {'; '.join(outcomes)}."


def other_styles() -> list[Example]:
    """AnyStyle's references, and five from each article whose publisher tagged them in full."""
    examples = aligned(reference())
    for path in sorted((reference() / "corpora" / "articles").glob("*.gz")):
        for line in gzip.decompress(path.read_bytes()).splitlines():
            found = map(
                jats_edits.example, etree.XML(json.loads(line)["jats"].encode()).iter("mixed-citation")
            )
            whole = (each for each in found if {"author", "title", "date"} <= {s.label for s in each.spans})
            printed = [each for each in whole if each.text.count(",") > 1 and each.text.count(". ") > 1]
            examples += printed[:5]
    examples = list({example.text: example for example in examples}.values())
    return random.Random(0).sample(examples, CORRECTIONS + HELD_OUT)


def long_run() -> str:
    """The last reviewer leaves out half of the spans of most documents, and shuffles the others' labels."""
    examples = other_styles()
    held_out, points, careless = examples[CORRECTIONS:], [], REVIEWERS[-1]
    with desk(tagengine.train(corpus("citations", "train"), "citations")) as own:
        points.append((0, own.f1(held_out), 0))
        for start in range(0, CORRECTIONS, PER_ROUND):
            for number in range(start, start + PER_ROUND):
                author, work = REVIEWERS[number % len(REVIEWERS)], [examples[number]]
                if author == careless:
                    work = thinned(work, 0.5, number) if number % 4 else shuffled(work, number)
                own.send(work, author)
            own.round()
            points.append((start + PER_ROUND, own.f1(held_out), len(own.held)))
        caught = sum(each.author == careless for each in own.held)
    sent, f1, held = zip(*points, strict=True)
    _plot(sent, f1, held)
    fall = max(max(f1[: n + 1]) - f1[n] for n in range(len(f1)))
    return (
        f"In the long run, F1 rose from {f1[0]:.1f} to {f1[-1]:.1f}, "
        f"and was never more than {fall:.1f} below its best. "
        f"The loop held {caught} of the careless reviewer's {CORRECTIONS // len(REVIEWERS)} corrections, "
        f"and {held[-1] - caught} of the others' {CORRECTIONS - CORRECTIONS // len(REVIEWERS):,}."
    )


def _plot(sent: tuple[int, ...], f1: tuple[float, ...], held: tuple[int, ...]) -> None:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    above.plot(sent, f1, marker=".")
    above.set(ylabel="F1 on held-out references", title="Five reviewers, one of them careless")
    below.plot(sent, held, color="tab:orange")
    below.set(xlabel="Corrections sent", ylabel="Set aside")
    for axes in (above, below):
        axes.grid(alpha=0.3)
    figure.savefig(DOCS / "plots" / "reviewers.png", dpi=110)


def measure() -> str:
    rows = table(["Corrections", "Held", "F1 before", "F1 after", "The next 100 careful ones"], cases())
    return f"{rows}\n\n{convention()} {only_mistakes()}\n\n{long_run()}"
