"""The bundled postings model."""

import pytest
from benchmarks import postings as measured
from benchmarks.pages import corpus

import tagengine
from tagengine import Document, InputError, values
from tagengine.core import bundled as tasks
from tagengine.evaluation.scores import score
from tagengine.formats import read_examples


@pytest.fixture(scope="module")
def model():
    return tagengine.load("postings")


def values_of(model, text):
    return values.of(model.results([Document(text)])[0])


@pytest.mark.parametrize(
    ("adverts", "floors"),
    [
        ("Adverts of many trades", {"title": 80, "company": 73, "location": 88, "salary": 91}),
        ("Software postings", {"title": 89, "company": 87, "location": 91}),
    ],
)
def test_the_values_of_real_adverts(reference, adverts, floors):
    found = measured.values(adverts)
    assert all(found[field][0] >= floor and found[field][1] <= 21 for field, floor in floors.items()), found


@pytest.mark.parametrize(("name", "floor"), [("postings", 40), ("skills", 44)])
def test_skills_in_real_adverts(model, reference, name, floor):
    assert measured.scored(model, corpus(name, "dev")).by_label["skill"].f1 >= floor


def test_confidences_are_calibrated_on_real_adverts(model, reference):
    assert measured.calibration_error(model, measured.labelled_adverts()) < 0.1


def test_the_guard_examples_use_every_label_and_the_model_agrees_with_them(model):
    guard = list(read_examples([tasks.find("postings").guard]))
    assert {span.label for example in guard for span in example.spans} == set(model.task.labels)
    assert score(guard, model.tag([example.text for example in guard])).overall.f1 > 80


@pytest.mark.parametrize(
    ("text", "low"),
    [
        ("Tarn | Welder | Graz, Austria | €48k–€56k", 48_000),
        ("Role: Baker\nPay: 2.450,00 € per month", 2450),
        ("We closed a $15M Series A. We pay $95K to $120K and a $5,000 signing bonus.", 95_000),
        ("With a turnover of £3.2 million, we need a Driver. The rate is £13.20/hr.", 13.2),
        ("You will manage a budget of €250,000.", None),
        ("Benefits include a 401k and a $1,500 learning stipend.", None),
    ],
)
def test_pay_is_told_from_other_money(model, text, low):
    assert values_of(model, text).get("salary", {}).get("min") == low


def test_skills_keep_their_symbols(model):
    found = values_of(model, "You have experience with F#, Node.js, CI/CD and ASP.NET.")
    assert found["skills"] == ["F#", "Node.js", "CI/CD", "ASP.NET"]


def test_line_ends_do_not_matter(model):
    text = "Job title: Roofer\n\nCompany: Slate & Sons\nSalary: £31k\n"
    assert values_of(model, text.replace("\n", "\r\n")) == values_of(model, text) != {}


def test_a_method_that_is_not_bundled_is_named():
    with pytest.raises(InputError, match="postings has no bundled naive-bayes model"):
        tagengine.load("postings:naive-bayes")


def test_the_patterns_alone_find_pay_and_contacts():
    [spans] = tagengine.load("postings:rules").tag(["We raised $40 million. £9.50 per hour; a@b.example"])
    assert [(span.label, span.text) for span in spans] == [
        ("salary", "£9.50 per hour"),
        ("contact", "a@b.example"),
    ]
