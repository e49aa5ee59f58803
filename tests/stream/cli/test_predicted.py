"""`evaluate --predicted`, and the options that say how to read a file."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tagstream.cli import main

GOLD = [
    {"id": "1", "xml": "<a><who>Ana</who> flew to <city>New York</city>, twice.</a>"},
    {"id": "2", "xml": "<a><who>Bo</who> said “no” to going to <city>Lima</city> by bus</a>"},
]


@pytest.fixture(autouse=True)
def gold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold.json").write_text(json.dumps(GOLD))


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def scored(predicted, *arguments):
    Path("theirs").write_text(predicted, "utf-8")
    return run("evaluate", "--predicted", "theirs", "gold.json", "--json", *arguments)


def counts(result):
    return [json.loads(result.stdout)["all"][name] for name in ("hits", "given", "wanted")]


def test_order_spacing_and_the_case_of_labels_do_not_matter():
    second = "Bo B-WHO|said O|“ O|no O|” O|to O|going O|to O|Lima B-CITY|by O|bus O"
    first = "Ana B-WHO|flew O|to O|New B-CITY|York I-CITY|, I-CITY|twice O|. O"
    result = scored(f"{second}||{first}|".replace("|", "\n"))
    assert (counts(result), result.stderr) == ([3, 4, 4], "")


def test_an_id_pairs_texts_that_differ_a_little():
    theirs = {"id": 2, "xml": "<a><who>Bo</who> said no to going to <city>Lima</city> by bus</a>"}
    assert counts(scored(json.dumps(theirs))) == [2, 2, 4]


def test_ids_that_mean_something_else_give_way_to_the_text():
    swapped = [GOLD[1] | {"id": "1"}, GOLD[0] | {"id": "2"}]
    assert counts(scored(json.dumps(swapped))) == [4, 4, 4]


def test_what_could_not_be_paired_is_listed_and_counts_as_missed():
    result = scored(f"{GOLD[0]['xml']}\nA stranger in <city>Pune</city>\n")
    assert counts(result) == [2, 2, 4]
    assert json.loads(result.stdout)["unpaired"] == {"examples": [2], "predictions": [2]}
    assert "number 2 (id '2'): 'Bo said" in result.stderr
    assert "number 2: 'A stranger in Pune'" in result.stderr


def test_unrelated_files_get_no_score():
    result = scored("A stranger in <city>Pune</city>")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "none of the 1 predictions" in result.stderr


def test_the_predictions_format_can_be_named():
    crossed = "<who>Ana <city></who>flew to New York</city>, twice."
    assert counts(scored(crossed, "--predicted-format", "sgml")) == [1, 2, 4]


@pytest.mark.parametrize("form", ["xml", "jsonl", "jats", "tei-inline"])
def test_our_own_output_reads_back_as_it_was_tagged(form):
    Path("in").mkdir()
    Path("in/refs.dat").write_text("n;line\n1;Ng, A. and Li, B. (2020). Ice and snow. Nature 3(2), 11-19.\n")
    tagged = run("tag", "citations", "in", "--input-format", "csv", "--text-column", "line", "--format", form)
    Path("tagged").write_text(tagged.stdout, "utf-8")
    hits, given, wanted = counts(run("evaluate", "citations", "tagged", "--json"))
    assert hits == given == wanted > 4
