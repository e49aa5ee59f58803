"""The guard examples of the bundled tasks."""

import pytest

import tagengine
from tagengine.core import bundled as tasks
from tagengine.evaluation.scores import score
from tagengine.formats import read_examples

pytestmark = pytest.mark.parametrize("name", ["citations", "affiliations"])


def guard(name):
    return list(read_examples([tasks.find(name).guard]))


def test_they_use_every_label_of_their_task_and_no_other(name):
    examples = guard(name)
    assert len({example.text for example in examples}) == len(examples) >= 80
    assert {span.label for example in examples for span in example.spans} == set(tasks.find(name).labels)


def test_the_bundled_model_agrees_with_them_so_that_harm_can_show(name):
    examples = guard(name)
    assert score(examples, tagengine.load(name).tag([example.text for example in examples])).overall.f1 > 90


def test_none_was_trained_on(name, reference):
    corpus = read_examples([reference / "corpora" / name / "train.jsonl"])
    assert not {example.text for example in guard(name)} & {example.text for example in corpus}
