import numpy as np
import pytest
from tests import weka
from tests.examples import notices
from tests.networks import columns, learned, paper_table, sampled

import tagengine
from tagengine.features.decision_list import ALL
from tagengine.formats import read_examples
from tagengine.methods.bayes_net import export
from tagengine.methods.bayes_net.network import Classifier

K2 = [("k2", "naive", 1), ("k2", "naive", 2), ("k2", "naive", 5), ("k2", "empty", 3), ("k2", "markov", 2)]
B = [("b", "naive", 2), ("b", "naive", 3)]


@pytest.fixture(scope="module", params=["generated", "affiliations", "citations"])
def runs(request):
    """For each setting: our parents and posteriors, Weka's, and the right classes."""
    if request.param == "generated":
        table = sampled(0, nodes=10, rows=4000)
    else:
        split = "train" if request.param == "affiliations" else "dev"
        path = request.getfixturevalue("reference") / "corpora" / request.param / f"{split}.jsonl"
        table = paper_table(request.param, list(read_examples([path]))).take(slice(9000))
    cut = len(table.codes) * 2 // 3
    train, held_out = table.take(slice(cut)), table.take(slice(cut, None))
    theirs = weka.networks(train, held_out, [weka.network_options(*setting) for setting in K2 + B])
    codes, runs = columns(held_out)[0], {}
    for setting, peer in zip(K2 + B, theirs, strict=True):
        network = learned(train, *setting)
        ours = {"parents": network.parents, "posteriors": Classifier(network, 0.5).posteriors(codes)}
        runs[setting] = ours, peer, codes[-1]
    return runs


@pytest.mark.parametrize("setting", K2, ids=str)
def test_k2_gives_the_same_structure_and_probabilities(runs, setting):
    ours, theirs, _ = runs[setting]
    assert list(map(set, ours["parents"])) == list(map(set, theirs["parents"]))
    np.testing.assert_allclose(ours["posteriors"], theirs["posteriors"], rtol=0, atol=1e-6)


@pytest.mark.parametrize("setting", B, ids=str)
def test_b_is_within_a_point_of_the_hill_climber(runs, setting):
    *both, classes = runs[setting]
    ours, theirs = (np.mean(np.argmax(each["posteriors"], axis=1) == classes) for each in both)
    assert ours == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize("dynamic", [False, True])
def test_weka_reads_xmlbif_and_infers_the_same(dynamic, tmp_path):
    task = tagengine.Task(name="<notices>", features=("shape@-1..1", "gap", "prefix1", "capitalization"))
    examples = [*notices(30), tagengine.Example("<é> & \"so\" 'on' \\ % \x01 {?}", [])]
    model = tagengine.train(examples, task, "bayes-net", features=ALL, options={"dynamic": dynamic})
    (tmp_path / "network.xml").write_text(export.to_xmlbif(model), encoding="utf-8")
    table = export.to_table(model, examples)
    [theirs] = weka.networks(table, table, [tmp_path / "network.xml"])

    ours = model.classifier.posteriors(table.codes.T)
    if dynamic:
        ours *= model.step_probabilities[table.codes[:, -2]]
    np.testing.assert_allclose(ours / ours.sum(axis=1, keepdims=True), theirs["posteriors"], atol=1e-5)
