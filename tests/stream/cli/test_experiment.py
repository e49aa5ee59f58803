"""experiment, as a user runs it."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from scipy import stats
from tests.examples import notices

from tagstream.cli import main

FORMULA = "=1+1"


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Path("notices.jsonl").open("w") as file:
        for each in notices(30):
            spans = [
                {"start": s.start, "end": s.end, "label": s.label.replace("room", FORMULA)}
                for s in each.spans
            ]
            print(json.dumps({"text": each.text, "spans": spans}), file=file)


def run(kind, *arguments, succeeds=True):
    line = ["experiment", kind, "notices.jsonl", "--folds", "3", *arguments]
    result = CliRunner().invoke(main, line, catch_exceptions=False)
    assert (result.exit_code == 0) == succeeds, result.output
    assert Path(f"experiment/{kind}.png").exists() == succeeds
    return result


def rows(name):
    with Path(f"experiment/{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def f1_by_fold(method):
    counts = {}
    for row in rows("compare-folds"):
        if row["method"] == method:
            counts.setdefault(row["fold"], []).append(
                (2 * int(row["hits"]), int(row["wanted"]) + int(row["given"]))
            )
    return [100 * sum(hits for hits, _ in each) / sum(spans for _, spans in each) for each in counts.values()]


def test_compare_ranks_methods_options_and_lists():
    Path("$_{a|b$.list").write_text("class = length and object = token and distance = 0 -> keep")
    poor, mute = "naive-bayes features=$_{a|b$.list", "naive-bayes threshold=1e300"
    result = run("compare", "--method", mute, "--method", poor, "--method", "chain")

    summary = rows("compare")
    assert [row["method"] for row in summary] == ["chain", poor, mute]
    assert (summary[2]["F1"], summary[2]["wins"], summary[2]["losses"]) == ("0.0", "0", "2")
    test = rows("compare-tests")[0]
    assert float(test["p"]) == pytest.approx(stats.ttest_rel(f1_by_fold("chain"), f1_by_fold(poor)).pvalue)
    assert poor in result.stdout
    assert r"\$\_{a\|b\$.list" in Path("experiment/compare.md").read_text()
    assert {row["label"] for row in rows("compare-folds")} == {"speaker", "time", f"'{FORMULA}"}


def test_repeats_are_corrected_for():
    Path("next.list").write_text("class = length and object = token and distance = 0 -> keep")
    methods = ["naive-bayes", "naive-bayes features=next.list"]
    run("compare", "--repeats", "2", "--option", "window=3", *(f"--method={method}" for method in methods))
    scores = list(map(f1_by_fold, methods))
    assert len(scores[0]) == 6
    corrected = stats.ttest_rel(*scores).statistic * ((1 / 6) / (1 / 6 + 1 / 2)) ** 0.5
    assert float(rows("compare-tests")[0]["p"]) == pytest.approx(2 * stats.t.sf(abs(corrected), 5), abs=0)


@pytest.mark.parametrize(
    ("kind", "option", "column"),
    [
        ("curve", "--sizes", "examples"),
        ("threshold", "--log-thresholds", "threshold"),
        ("window", "--windows", "window"),
    ],
)
def test_sweeps(kind, option, column):
    run(kind, "--method", "naive-bayes", "--option", "published=true", option, "20, 1")
    first, last = rows(kind)
    assert (float(first[column]), float(last[column])) == (1, 20)
    assert first["F1"] != last["F1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "--folds", "31"], "cannot make 31 folds"),
        (["compare", "--method", "chain", "--method", "chain speed=9"], "its options: epochs"),
        (["compare", "--method", "chain 'oops"], "expected a method"),
        (["compare", "--method", "bayes"], "no method is called"),
        (["compare", "--features", "absent.list"], "absent.list"),
        (["compare", "--task", "citations"], "has no label"),
        (["curve", "--sizes", "5,500"], "only 20 examples"),
        (["threshold", "--confidences", "nan"], "not a threshold"),
        (["window", "--windows", "wide"], "not a valid integer"),
        (["window", "--method", "rules"], "no feature with a window"),
    ],
)
def test_mistakes_are_named_before_any_training(arguments, message):
    errors = run(*arguments, succeeds=False).stderr
    assert message in errors
    assert "Cross-validating" not in errors


def test_tagging_loads_no_plotting_or_statistics():
    program = (
        "import sys; from tagstream.cli import main; main(['tag', 'affiliations'], standalone_mode=False);"
        "assert not {'matplotlib', 'scipy.special'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], input=b"Oslo, Norway\n", check=True, capture_output=True)
