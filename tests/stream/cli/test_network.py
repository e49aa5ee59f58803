import re

import pytest
from click.testing import CliRunner
from lxml import etree
from tests.examples import notices

import tagengine
from tagengine.features.decision_list import ALL, DecisionList
from tagstream.cli import main


def network(*arguments):
    return CliRunner().invoke(main, ["network", *map(str, arguments)], catch_exceptions=False)


def saved(path, features, **options):
    task = tagengine.Task(name="notices", features=features)
    tagengine.train(notices(40), task, "bayes-net", features=ALL, options=options).save(path)
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    features = ("shape", "capitalized", "token", "token within 2", "lexicon:cities", "line_length")
    return saved(tmp_path_factory.mktemp("network") / "m", features, parents=2)


def test_dot_and_xmlbif_have_the_same_arrows(model):
    dot, bif = network(model).stdout, etree.fromstring(network(model, "--format=xmlbif").stdout_bytes)
    names = dict(re.findall(r'(n\d+) \[label="(.*?)"', dot))
    arrows = {(names[parent], names[child]) for parent, child in re.findall(r"(n\d+) -> (n\d+)", dot)}
    assert arrows == {(given.text, given.getparent().findtext("FOR")) for given in bif.iter("GIVEN")}
    assert arrows > {("previous class", "class"), ("class", "shape@0"), ("class", "token within 2 at -1")}

    values = {v.findtext("NAME"): v.xpath("OUTCOME/text()") for v in bif.iter("VARIABLE")}
    assert set(values["capitalized@0"]) == {"no", "yes"}
    assert "Xxx" in values["shape@0"] and "first of room" in values["class"]
    assert values["token@0"][:2] == ["#1", "#2"]


def test_arff_has_a_row_for_each_token(model, tmp_path):
    (tmp_path / "e.txt").write_text("by <speaker>Ada Zzyzx</speaker>\n")
    arff = network(model, "--format=arff", tmp_path / "e.txt").stdout
    rows = [line.replace("'", "").split(",") for line in arff.partition("@data\n")[2].splitlines()]
    assert [row[:2] + row[-2:] for row in rows] == [
        ["xx", "no", "(start)", "wrapper"],
        ["Xxx", "yes", "wrapper", "first of speaker"],
        ["Xxx", "yes", "speaker", "speaker"],
    ]
    assert [row[2] == "?" for row in rows] == [False, False, True]


def test_a_list_exports_a_part_of_the_network(model, tmp_path):
    (tmp_path / "rules").write_text("attribute = shape -> keep")
    dot = network(model, "--features", tmp_path / "rules").stdout
    assert re.findall(r'label="(.*?)"', dot) == ["shape@0", "previous class", "class"]

    tagengine.load(model).under(DecisionList.parse("attribute = shape -> keep")).save(tmp_path / "narrow")
    assert "trained without" in network(tmp_path / "narrow", "--features", "all").stderr


def test_what_cannot_be_exported_is_refused(model, monkeypatch, tmp_path):
    (tmp_path / "e.txt").write_text("no tags\n")
    monkeypatch.setattr("tagengine.methods.bayes_net.export.MAX_PROBABILITIES", 1000)
    for result, message in [
        (network(model, "--format=xmlbif"), "over the limit of 1,000; the largest table is that of token"),
        (network("citations"), "is a chain model"),
        (network(model, model), "only with --format arff"),
        (network(model, "--format=arff", tmp_path / "e.txt"), "nothing to export"),
    ]:
        assert result.exit_code and message in result.stderr and not result.stdout
