"""Floors just under each model's F1 on real documents that it did not learn from."""

import pytest
from benchmarks.pages import corpus, f1
from benchmarks.postings import labelled_adverts, scored
from training.citations import anystyle, publishers
from training.manuscripts import corpora

import tagengine
from tagengine.core import bundled as tasks
from tagengine.pipeline.loading import load_model
from tagstream.runtime.settings import STARTING_MODELS

BUNDLED = sorted(
    (name, path.stem) for name, folder in tasks.folders().items() for path in folder.glob("*.model")
)
FLOORS = {
    "affiliations": {"chain": 88.5, "bayes-net": 83.5, "naive-bayes": 75},
    "citations": {"chain": 93, "bayes-net": 88.5, "naive-bayes": 70.5},
    "header": {"chain": 83.5},
    "manuscript": {"chain": 72.5},
    "names": {"chain": 94.8},
    "postings": {"chain": 62},
    "reference-list": {"chain": 97.3},
}
CORPORA = {"header": "headers", "manuscript": "papers", "reference-list": "reference-lists"}


@pytest.mark.parametrize(("name", "method"), BUNDLED)
def test_every_bundled_model(reference, name, method):
    dev = (
        labelled_adverts() if name == "postings" else corpora.read(reference, CORPORA.get(name, name), "dev")
    )
    assert scored(load_model(f"{name}:{method}"), dev).overall.f1 >= FLOORS[name][method]


def test_citations_in_other_styles(reference):
    _, held_out = anystyle.split(reference)
    assert f1(tagengine.load("citations"), held_out) >= 86.8


def test_citations_of_held_out_publishers(reference):
    assert f1(tagengine.load("citations"), publishers.sample(reference, 250, held_out=True)) >= 96.5


@pytest.mark.parametrize(("method", "floor"), [("chain", 89.5), ("naive-bayes", 75)])
def test_seminars_with_default_settings(reference, method, floor):
    assert f1(tagengine.train(corpus("seminars", "train"), method=method), corpus("seminars", "dev")) >= floor


@pytest.mark.parametrize("name", STARTING_MODELS)
def test_bundled_models_are_small(name):
    assert max(path.stat().st_size for path in tasks.folders()[name].glob("*.model")) < 10_000_000
