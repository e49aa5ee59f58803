"""Hard inputs, through the bundled models."""

import json
import subprocess
import sys

import pytest
from tests.examples import marked

import tagengine
from tagengine import Document, values


def described(found):
    """The values under the names that the cases use."""
    authors, places = found.get("authors", []), found.get("affiliations", [])
    return found | {
        "family_names": [name["family"] for name in authors if "family" in name],
        "group_authors": [name["literal"] for name in authors if "literal" in name],
        "affiliations": len(places),
        "country_codes": [place.get("country_code") for place in places],
    }


@pytest.mark.parametrize("task", ["citations", "affiliations", "postings"])
def test_every_case_gives_its_spans_and_values(reference, task):
    cases = [
        case
        for case in map(json.loads, (reference / "cases/hard-inputs.jsonl").read_text().splitlines())
        if case["task"] == task
    ]
    results = tagengine.load(task).results([Document(case["text"]) for case in cases])
    wrong = []
    for case, result in zip(cases, results, strict=True):
        spans, found = (
            {(span.label, span.text.strip(".")) for span in result.spans},
            described(values.of(result)),
        )
        wrong += [
            (case["id"], span)
            for span in case["spans"]
            if (span["label"], span["text"].strip(".")) not in spans
        ]
        wrong += [
            (case["id"], name, found.get(name))
            for name, value in case.get("values", {}).items()
            if found.get(name) != value
        ]
    assert cases and not wrong, wrong


def test_every_case_gives_its_values(reference, tmp_path):
    lines = (reference / "cases/values.jsonl").read_text().splitlines()
    cases = [line for line in lines if json.loads(line)["task"] != "postings"]
    (tmp_path / "cases.jsonl").write_text("\n".join(cases))
    checker = [sys.executable, reference / "yardstick/check_cases.py", f"{sys.executable} -m tagstream"]
    report = subprocess.run([*checker, tmp_path / "cases.jsonl"], capture_output=True, text=True, check=False)
    assert report.stdout.strip() == f"{len(cases)}/{len(cases)} hold"


@pytest.mark.parametrize(
    ("task", "markup"),
    [
        ("affiliations", "[institution|Emory University], [city|Atlanta], [region|Georgia]"),
        ("affiliations", "[institution|Ilia State University], [city|Tbilisi], [country|Georgia]"),
        ("affiliations", "[marker|b][institution|Fudan University], [country|China]"),
        ("affiliations", "[institution|Kyoto University], [country|Japan]. x@kuhp.kyoto-u.ac.jp."),
        ("affiliations", "[institution|Henan University], [city|Kaifeng], [region|Henan], [country|China]"),
        (
            "citations",
            "[author|Ng J]. [title|Sepsis in children]. "
            "[journal|Lancet]. [date|2015];[volume|386]([issue|9995]):[pages|801-12].",
        ),
    ],
)
def test_everyday_traps(task, markup):
    example = marked(markup)
    [found] = tagengine.load(task).tag([example.text])
    assert [(span.label, span.text) for span in found] == [(span.label, span.text) for span in example.spans]
