import pytest
from benchmarks.paper_runs import DYNAMIC, Algorithm, Study
from tests.examples import marked

import tagengine
from tagengine.core import bundled as tasks
from tagengine.core.bundled import find
from tagengine.evaluation.cross_validation import Fold
from tagengine.features.decision_list import ALL
from tagengine.features.labelled import Labelled
from tagengine.features.tokens import Tokens
from tagengine.formats import read_examples
from tagengine.methods.blank import blank

ANY = [marked("[city|Oslo] [title|On graphs]")]


def attributes(task, text):
    """Each template's value at each token."""
    model = blank(ANY, find(task))
    extractor, tokens = model.extractor, Tokens([text], model.task.tokenizer)
    table = extractor.table(tokens)
    return {
        str(template): " ".join(extractor.show(tokens, table, at, slot) for at in range(1, len(tokens) - 1))
        for slot, template in enumerate(extractor.templates)
    }


def learned_spans(markup, task="affiliations-paper"):
    task = tasks.find(task)
    data = Labelled([marked(markup)], task)
    return [
        (task.labels[label], data.tokens.text[data.tokens.starts[first] : data.tokens.ends[last]])
        for first, last, label, _ in zip(*data.spans, strict=True)
    ]


def tagged(model, text):
    [spans] = model.tag([text])
    assert all(text[span.start : span.end] == span.text for span in spans)
    return [(span.label, span.text) for span in spans]


@pytest.mark.parametrize(
    ("task", "count"),
    [("affiliations-paper", 34), ("citations-paper", 26), ("citations-paper-truncated", 26)],
)
def test_the_number_of_attributes_with_the_class(task, count):
    assert len(blank(ANY, find(task)).extractor.slots) + 1 == count


def test_affiliation_attributes():
    text = "Division of Oral Health Care, Royal Hospital, 4 Mill Rd, P.O. Box 7, Sydney, NSW 2052, Australia"
    expected = {
        "position@-1": "first first mid mid mid mid mid",
        "position@0": "first mid mid mid mid mid last",
        "position@1": "mid mid mid mid mid last last",
        "pattern:department@0": "whole no no no no no no",
        "pattern:institute@0": "no whole no no no no no",
        "pattern:street@0": "no no whole no no no no",
        "pattern:pobox@0": "no no no whole no no no",
        "lexicon:city@0": "no no no no whole no no",
        "pattern:zip@0": "no no no no no whole no",
        "lexicon:state@1": "no no no no no whole no",
        "lexicon:country@0": "no no no no no no whole",
        "words@-1": "0 4+ 2 3 3 1 2",
        "has_digit@0": "no no yes yes no yes no",
    }
    assert expected.items() <= attributes("affiliations-paper", text).items()


def test_citation_attributes():
    expected = {
        "position@0": "first mid mid mid mid mid last",
        "all_upper@0": "no yes no no no no no",
        "all_lower@0": "no no yes no no no no",
        "all_letters@0": "yes yes yes yes no no no",
        "capitalized@0": "yes no no no no no no",
        "all_digits@0": "no no no no no no yes",
        "has_digit@0": "no no no no yes yes yes",
        "over_two@0": "yes no yes yes yes no yes",
        "separator@0": ", . space ? ; : space",
        "separator@-1": "space , . space ? ; :",
    }
    assert expected.items() <= attributes("citations-paper", "Émile, JK. why TeX? 12(3); e5: 2002").items()


def test_the_last_of_many_attributes_keeps_its_values():
    model = tagengine.train([marked("[city|Oslo], [postcode|0316]")], "affiliations-paper")
    assert model.network.sizes[-4:-1] == (1, 2, 2)  # has_digit of the previous, current and next token


def test_a_postcode_beside_a_city_is_one_class():
    assert learned_spans("[postcode|0316] [city|Oslo]") == [("zipncity", "0316 Oslo")]
    assert learned_spans("[city|Leeds] [postcode|LS2 9JT]") == [("zipncity", "Leeds LS2 9JT")]
    assert learned_spans("[postcode|0316], [city|Oslo]") == [("postcode", "0316"), ("city", "Oslo")]


@pytest.mark.parametrize(
    ("token", "parts"),
    [
        ("D-14195 Berlin", [("postcode", "D-14195"), ("city", "Berlin")]),
        ("Leeds LS2 9JT", [("city", "Leeds"), ("postcode", "LS2 9JT")]),
        ("Tokyo 113-0033", [("city", "Tokyo"), ("postcode", "113-0033")]),
        ("2333 CA Den Haag", [("postcode", "2333 CA"), ("city", "Den Haag")]),
        ("75005 Paris Cedex 05", [("postcode", "75005"), ("city", "Paris Cedex 05")]),
    ],
)
def test_zipncity_is_two_spans_on_output(token, parts):
    markup = "[institution|Oslo University], [postcode|0316] [city|Oslo], [country|Norway]"
    model = tagengine.train([marked(markup)] * 5, "affiliations-paper")
    text = f"A University, {token}, France"
    assert tagged(model, text)[1:-1] == parts
    assert [each.span for each in model.explain(text)] == model.tag([text])[0]


def test_labels_are_renamed_or_dropped():
    assert learned_spans("[marker|a], [laboratory|Optics Lab]") == [("department", "Optics Lab")]
    citation = "[author|Sato]. [journal|Mind], [date|1950]"
    assert learned_spans(citation, "citations-paper-truncated") == [("author", "Sato"), ("date", "1950")]


def test_a_partial_example_covers_a_compound_with_both_parts():
    def covers(*labels):
        return tasks.find("affiliations-paper").adapt(marked("x", labels=frozenset(labels))).labels

    assert covers("postcode", "city", "marker") == {"postcode", "city", "zipncity"}
    assert covers("city", "laboratory") == {"city", "department"}


def test_a_shared_token_goes_to_the_span_that_holds_most_of_it():
    assert learned_spans("[region|NY] [country|United States]") == [("country", "NY United States")]
    assert learned_spans("[region|Queensland] [country|AU]") == [("region", "Queensland AU")]
    assert learned_spans("[street|Mill Road, 4] [city|Bergen]") == [
        ("street", "Mill Road"),
        ("city", "4 Bergen"),
    ]


def test_the_rule_baseline():
    rules = tagengine.train([], "affiliations-paper", "rules")
    assert tagged(rules, "Division of Surgery, Royal Hospital, 4 Mill Road, Box 7, 0316 Oslo, Ruritania") == [
        ("department", "Division of Surgery"),
        ("institution", "Royal Hospital"),
        ("street", "4 Mill Road"),
        ("pobox", "Box 7"),
        ("postcode", "0316"),
        ("city", "Oslo"),
        ("country", "Ruritania"),
    ]


@pytest.fixture(scope="module")
def split(reference):
    examples = list(read_examples([str(reference / "corpora/citations/train.jsonl")]))
    train = examples[::8]
    seen = {example.text for example in train}
    return Fold(train, [example for example in examples[1::8] if example.text not in seen])


def token_accuracy(split, **options):
    model = tagengine.train(split.train, "citations-paper", features=ALL, options=options)
    data = Labelled(split.test, model.task)

    def labels(found):
        return {
            at: label for first, last, label, _ in zip(*found, strict=True) for at in range(first, last + 1)
        }

    wanted, given = labels(data.spans), labels(model.find(data.tokens))
    real = data.tokens.contents.nonzero()[0]
    return 100 * sum(wanted.get(at) == given.get(at) for at in real) / len(real)


def test_the_dynamic_network_beats_the_best_static_one_by_five_points(split):
    static = [token_accuracy(split, search=search, parents=n) for search in ("k2", "b") for n in (3, 4, 5)]
    assert token_accuracy(split, parents=5, **DYNAMIC) >= max(static) + 5


@pytest.mark.parametrize("options", [{}, DYNAMIC])
def test_the_benchmark_measures_what_a_trained_model_does(split, options):
    study = Study(split.train + split.test, "citations-paper", options)
    measured = study.accuracies([split], ("k2", "naive"))[Algorithm("k2", "naive", 3)]
    assert measured == [pytest.approx(token_accuracy(split, parents=3, **options), abs=0.05)]
