import pytest
from tests.examples import triples

import tagengine
from tagengine.core import bundled as tasks
from tagengine.formats import read_examples
from tagstream.runtime.settings import STARTING_MODELS


def dev_f1(model, reference, corpus):
    examples = list(read_examples([str(reference / "corpora" / corpus / "dev.jsonl")]))
    wanted = [set(triples(example.spans)) for example in examples]
    given = [set(triples(spans)) for spans in model.tag([example.text for example in examples])]
    return 200 * sum(len(a & b) for a, b in zip(wanted, given, strict=True)) / sum(map(len, wanted + given))


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("citations", 93),
        ("affiliations", 88.5),
        ("citations:naive-bayes", 66),
        ("citations:bayes-net", 88.5),
        ("affiliations:bayes-net", 83.5),
    ],
)
def test_bundled_models(reference, name, floor):
    assert dev_f1(tagengine.load(name), reference, name.partition(":")[0]) >= floor


@pytest.mark.parametrize(("method", "floor"), [("chain", 88), ("naive-bayes", 65)])
def test_seminars_with_default_settings(reference, method, floor):
    model = tagengine.train(read_examples([str(reference / "corpora/seminars/train.jsonl")]), method=method)
    assert dev_f1(model, reference, "seminars") >= floor


@pytest.mark.parametrize("name", STARTING_MODELS)
def test_bundled_models_are_small(name):
    assert max(path.stat().st_size for path in tasks.folders()[name].glob("*.model")) < 10_000_000
