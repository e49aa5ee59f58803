"""tag, train and evaluate, as a user runs them."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import tagengine
from tagengine.core import bundled as tasks
from tagengine.formats import read_examples
from tagstream.cli import main

PROGRAM = [sys.executable, "-m", "tagstream"]
SAMPLES = tasks.folders()["citations"] / "samples.txt"
TEXTS = SAMPLES.read_text("utf-8").splitlines()
TRIPS = "".join(
    f"<who>{who}</who> & co went to <city>{city}</city> today\n"
    for who in ("Ana", "Bo", "Chidi", "Dara", "Emil")
    for city in ("Oslo", "Lima", "Accra", "Pune")
)


@pytest.fixture(autouse=True)
def trips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trips.txt").write_text(TRIPS)


def run(*arguments, succeeds=True):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert (result.exit_code == 0) == succeeds, result.output
    return result


def bounds(span_lists):
    return [[(span.start, span.end, span.label) for span in spans] for spans in span_lists]


def test_several_inputs_give_one_xml_document():
    root = ElementTree.fromstring(run("tag", "citations", SAMPLES, SAMPLES).stdout)
    assert ["".join(citation.itertext()) for citation in root] == TEXTS * 2
    assert root[0].findtext("date") == "2019"


def test_jsonl_is_the_tagged_message(tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps({"id": "a1", "text": TEXTS[0], "meta": {"page": 3}}))
    message = json.loads(run("tag", "citations", "in.jsonl", "--format", "jsonl").stdout)
    spans, xml = message.pop("spans"), message.pop("xml")
    assert message.pop("values")["year"] == 2019
    assert 0.5 < message.pop("confidence") < min(span["confidence"] for span in spans)
    assert [stage["task"] for stage in message.pop("stages")] == ["names"]
    version = tagengine.load("citations").version
    assert message == {
        "id": "a1",
        "task": "citations",
        "model": version,
        "text": TEXTS[0],
        "meta": {"page": 3},
    }
    assert list(spans[0]) == ["start", "end", "label", "text", "confidence"]
    assert [(e.tag, e.text) for e in ElementTree.fromstring(xml)] == [(s["label"], s["text"]) for s in spans]


@pytest.mark.parametrize("format_name", ["xml", "jsonl"])
def test_output_is_training_data_and_can_be_tagged_again(tmp_path, format_name):
    (tmp_path / "output").write_bytes(run("tag", "citations", SAMPLES, "--format", format_name).stdout_bytes)
    examples = list(read_examples(["output"]))
    assert [example.text for example in examples] == TEXTS
    assert bounds(example.spans for example in examples) == bounds(tagengine.load("citations").tag(TEXTS))
    assert (
        run("tag", "citations", "output", "--format", format_name).stdout == (tmp_path / "output").read_text()
    )


def test_a_pipe_is_answered_line_by_line_and_may_close_early():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*PROGRAM, "tag", "citations", "--format", "jsonl"], bufsize=0, **pipes) as process:
        for text in TEXTS[:2]:
            process.stdin.write(f"{text}\n".encode())
            assert json.loads(process.stdout.readline())["text"] == text
        process.stdout.close()
        process.stdin.write(b"nobody reads this\n")
        assert process.stderr.read() == b""
        assert process.wait() == 1


def test_tag_starts_without_the_heavy_libraries():
    code = "import sys, tagstream.cli.tag; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"faust", "kafka", "aiohttp", "rich"} & set(modules)


@pytest.mark.parametrize("method", ["chain", "naive-bayes"])
def test_train_then_evaluate(method):
    run("train", "trips.txt", "--out", "travel.model", "--method", method, "--features", "all")
    model = tagengine.load("travel.model")
    assert (model.task.name, model.method) == ("travel", method)
    report = json.loads(run("evaluate", "travel.model", "trips.txt", "--json").stdout)
    assert (report["all"]["f1"], report["labels"]["city"]["wanted"]) == (100, 20)
    rows = [line.split() for line in run("evaluate", "travel.model", "trips.txt").stdout.splitlines()]
    assert ["who", "100.0", "100.0", "100.0", "20"] in rows
    assert ["all", "100.0", "100.0", "100.0", "40"] in rows


def test_train_reports_overlapping_spans(tmp_path):
    (tmp_path / "nested.txt").write_text("to <city>New <who>York</who></city>")
    assert "dropped: 1 of 42" in run("train", "trips.txt", "nested.txt", "--out", "m").stderr


def test_a_model_splits_its_input_as_its_examples_were_split(tmp_path):
    (tmp_path / "trips.txt").write_text(TRIPS.replace("\n", "\n\n"))
    (tmp_path / "new.txt").write_text("Ana went\nto Oslo\n\nBo went\nto Lima\n")
    run("train", "trips.txt", "--out", "m", "--split", "paragraphs")
    assert len(ElementTree.fromstring(run("tag", "m", "new.txt").stdout)) == 2


def test_rules_need_no_examples():
    assert "find nothing" in run("train", "--task=citations", "--method=rules", "--out=m").stderr
    assert "find nothing" not in run("train", "--task=postings", "--method=rules", "--out=m").stderr
    assert tagengine.load("m").method == "rules"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tag nonesuch trips.txt", "nonesuch"),
        ("tag trips.txt trips.txt", "trips.txt"),
        ("tag citations absent.txt", "absent.txt"),
        ("train trips.txt --out trips.txt", "one of the training files"),
        ("train trips.txt --out absent/m", "does not exist"),
        ("train trips.txt --out m --option epochs", "NAME=VALUE"),
        ("train trips.txt --out m --option nonesuch=1", "nonesuch"),
        ("train trips.txt --out m --features absent", "absent: No such file"),
        ("train trips.txt --out m --features trips.txt", "trips.txt: "),
        ("evaluate citations /dev/null", "nothing to score"),
    ],
)
def test_mistakes_get_a_message(arguments, message):
    result = run(*arguments.split(), succeeds=False)
    assert message in result.stderr.splitlines()[-1]
    assert result.stdout == ""


@pytest.mark.parametrize(
    "line",
    ["train . --out trips.txt", "select . --out trips.txt", "select trips.txt --out x --arff trips.txt"],
)
def test_no_output_replaces_a_training_file(line, tmp_path):
    assert "is one of the training files" in run(*line.split(), succeeds=False).stderr
    assert (tmp_path / "trips.txt").read_text() == TRIPS


@pytest.mark.parametrize(
    "arguments",
    [
        ("explain", "citations", "--json", "M\udcfcller J. Tides. 1999."),
        ("train", "trips.txt", "--method", "rules", "--out", "m\udcfcller.model"),
        ("models", "publish", "affiliations", "--model", "affiliations", "--author", "M\udcfcller"),
    ],
    ids=["explain", "train", "publish"],
)
def test_an_argument_in_latin_1_is_refused_with_its_cause(arguments):
    assert "in UTF-8" in run(*arguments, succeeds=False).stderr


@pytest.mark.parametrize("task", ["manuscript", "header", "reference-list"])
def test_a_tagged_manuscript_holds_examples_of_its_stages(tmp_path, task):
    paper = tasks.folders()["manuscript"] / "samples.txt"
    (tmp_path / "tagged.jsonl").write_text(run("tag", "manuscript", paper, "--format", "jsonl").stdout)
    assert json.loads(run("evaluate", task, "tagged.jsonl", "--json").stdout)["all"]["f1"] == 100


def test_explain_reads_a_file_that_is_named(tmp_path):
    (tmp_path / "one.txt").write_text(TEXTS[0])
    assert run("explain", "citations", "one.txt").stdout == run("explain", "citations", TEXTS[0]).stdout


def test_a_page_is_explained_as_it_is_tagged():
    page = "<nav><a href=/>Home</a></nav><h1>Head Chef</h1><p>Acme Ltd, York. £30,000 a year.</p>"
    [result] = tagengine.load("postings").results([page])
    explained = [each["span"] for each in json.loads(run("explain", "postings", page, "--json").stdout)]
    assert [(s["start"], s["end"], s["label"]) for s in explained] == bounds([result.spans])[0] != []
