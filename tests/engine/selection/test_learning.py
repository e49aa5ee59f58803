import numpy as np
import pytest
from tests.examples import marked, notices, share_right

import tagengine
from tagengine import DecisionList, Task
from tagengine.core.errors import InputError
from tagengine.features.decision_list import ALL, TOKEN_AND_DISTANCE
from tagengine.features.heuristics import HEURISTICS
from tagengine.features.keys import templates_of
from tagengine.features.tokens import Tokens
from tagengine.selection.manual import manual

SMALL = Task(name="t", features=("token@-2..1", "character@-2..1", "token within 4", "line_length@5..8"))


@pytest.mark.parametrize("per_tag", [False, True])
@pytest.mark.parametrize("by", ["odds-ratio", "wrapper", "search"])
def test_a_learned_list_prints_loads_and_works(by, per_tag):
    learned = tagengine.select(
        notices(80), SMALL, "naive-bayes", by=by, per_tag=per_tag, weighted=True
    ).decision_list
    assert DecisionList.parse(str(learned)) == learned
    assert any(c.name in ("tag", "label") for rule in learned.rules for c in rule.conditions) == per_tag
    assert (
        share_right(tagengine.train(notices(80), SMALL, "naive-bayes", features=learned), notices(30, 1))
        >= 0.8
    )


@pytest.mark.parametrize("method", ["chain", "naive-bayes"])
def test_training_learns_to_do_without_useless_features(method):
    model = tagengine.train(notices(80), method=method)
    assert len(model.extractor.accepted) < len(model.extractor.templates)
    assert share_right(model, notices(30, 1)) == 1


def test_line_features_go_only_where_no_text_has_lines():
    task = Task(name="lines", features=("token", "line_number"))
    one_line = [each for each in notices(200) if "\n" not in each.text]
    slots = [len(tagengine.train(examples, task).extractor.slots) for examples in (one_line, notices(200))]
    assert slots == [1, 2]


def test_the_meta_dataset_is_stratified_and_has_missing_properties():
    table = tagengine.select(notices(80), SMALL, "naive-bayes", by="odds-ratio").meta_dataset.table
    column = dict(zip(table.names, table.codes.T, strict=True))
    is_frequency = column["class"] == table.values[table.names.index("class")].index("class = frequency")
    assert ((column["distance"] == -1) == is_frequency).all()
    assert ((column["window"] == -1) != is_frequency).all()
    assert 0.25 <= np.mean(column["effectiveness"] == 2) <= 0.5


def test_tuning_finds_options_that_training_takes():
    selection = tagengine.select(notices(40), SMALL, "naive-bayes", by="search", tune=True)
    model = tagengine.train(
        notices(40), SMALL, "naive-bayes", features=selection.decision_list, options=selection.options
    )
    assert share_right(model, notices(30, 1)) >= 0.8


def test_manual_selection():
    model = tagengine.train(notices(9), method="naive-bayes", features=manual([("distance", "token")], 4))
    assert [str(model.extractor.templates[i]) for i in model.extractor.accepted] == [
        f"token@{d}" for d in range(-2, 2)
    ]


def test_simplifying_keeps_only_rules_that_decide_something():
    verbose = DecisionList.parse(
        "class = length -> drop\ndistance = 1 -> drop\nclass = frequency -> keep\notherwise -> keep"
    )
    templates = tagengine.train(notices(3), SMALL, features=ALL).extractor.templates
    assert (
        str(verbose.simplified(templates, ["<a>"]))
        == "class = length -> drop\ndistance = 1 -> drop\notherwise -> keep\n"
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("odds-ratio", np.log(9)),
        ("weighted-odds-ratio", 0.18 * np.log(9)),
        ("log-probability-ratio", np.log(5)),
        ("frequency", 0.18),
        ("mutual-information", 0.2 * np.log(0.5 / 0.18) + 0.8 * np.log(0.1 / 0.18)),
        ("cross-entropy", 0.1 * np.log(0.1 / 0.18 / 0.2) + 0.08 * np.log(0.08 / 0.18 / 0.8)),
        ("information-gain", 0.5004024 - 0.18 * 0.6869616 - 0.82 * 0.3707947),  # H(tag) - H(tag | feature)
    ],
)
def test_heuristics(name, expected):
    assert HEURISTICS[name](np.array(0.5), np.array(0.1), np.array(0.2)) == pytest.approx(expected, abs=1e-4)


def test_a_heuristic_picks_the_top_features_among_those_the_list_accepts():
    options = {"heuristic": "odds-ratio", "top": 2, "published": True}
    model = tagengine.train(notices(30), SMALL, "naive-bayes", features=TOKEN_AND_DISTANCE, options=options)
    tokens = Tokens([notices(1, 5)[0].text], "fine")
    rows = model.vocabulary.rows(model.extractor.keys(tokens))[:, tokens.points]
    best = np.argsort(-model.merits[rows], axis=0, kind="stable")[:2]
    expected = (
        np.take_along_axis(model.weights[rows], best, 0).sum(axis=0)[:, :6] + model.counts.log_prior_odds
    )
    assert len(rows) == 4
    assert model.log_ratios(tokens) == pytest.approx(expected, abs=1e-4)


def test_filtering_keeps_only_the_highest_odds_ratios():
    plain, filtered = (
        tagengine.train(notices(30), SMALL, "naive-bayes", features=ALL, options={"filtered": on})
        for on in (False, True)
    )
    kept = filtered.weights != 0
    assert 0 < kept.mean() < 0.5
    assert plain.weights[kept].min() > 0


@pytest.mark.parametrize("method", ["chain", "naive-bayes"])
def test_explanations_name_the_feature_and_its_rule(method):
    examples = [
        marked(f"go to [city|{word}] now and see {word} later") for word in ("Rome", "Oslo", "Lima", "Kyiv")
    ] * 3
    rules = DecisionList.parse('content = "now" -> drop\ndistance = -1 -> 2.0\notherwise -> keep')
    model = tagengine.train(examples, Task(name="t", features=("token@-1..1",)), method, features=rules)
    [explanation] = model.explain(examples[0].text)
    cue = next(reason for reason in explanation.reasons if reason.content == "to")
    assert (explanation.span.text, cue.feature, cue.at, cue.rule) == (
        "Rome",
        "token@-1",
        "Rome",
        "distance = -1 -> 2.0",
    )
    assert cue.weight > 0
    assert "now" not in [reason.content for reason in explanation.reasons]


def test_the_gradient_keeps_what_tells_and_the_token():
    """Only the word before tells a city, and the other templates look at noise."""
    random = np.random.default_rng(0)

    def example():
        a, b, c, d, e, f = (f"{number}" for number in random.integers(100, 130, 6))
        parts = [f"{a} {b} to [city|{c}]", f"{d} {e} by {f}"]
        return marked(" ".join(random.permutation(parts * 2)))

    task = Task(name="t", features=("bias", "token@-1..0", "suffix1@-2", "suffix2@-2", "lexicon:cities"))
    model = tagengine.train([example() for _ in range(600)], task)
    kept = {str(model.extractor.templates[index]) for index in model.extractor.accepted}
    assert {"token@-1", "token@0"} <= kept
    assert "lexicon:cities@0" not in kept
    assert DecisionList.parse(str(model.decision_list)) == model.decision_list
    assert share_right(model, [example() for _ in range(30)]) == 1


def test_only_a_chain_has_a_gradient():
    with pytest.raises(InputError, match="only the chain"):
        tagengine.select(notices(30), SMALL, "naive-bayes", by="gradient")


def test_rules_on_strength_prune_the_first_training_and_spare_corrections():
    rules = """template = token@0 -> keep
        strength < 5 -> drop
        strength < 20 and class = shape -> drop
        otherwise -> keep"""
    full, pruned = (tagengine.train(notices(80), features=each) for each in (ALL, DecisionList.parse(rules)))
    owners = [full.extractor.templates[index] for index in templates_of(full.known_keys())]
    limits = np.array(
        [0 if str(t) == "token@0" else 20 if t.properties["class"] == "shape" else 5 for t in owners]
    )
    unit = 100 * full.arrays["unit"][0]
    above = np.abs(full.arrays["weights"][1:]).max(axis=(1, 2)) * unit - limits
    kept = np.isin(full.known_keys(), pruned.known_keys())
    assert not kept.all()
    assert (kept == (above > 0))[np.abs(above) > unit].all()  # stored weights are rounded

    updated = pruned.update(notices(20, 2))
    assert np.isin(updated.known_keys(), full.known_keys()[~kept]).any()


@pytest.mark.parametrize("rule", ["strength > 5 -> drop", "strength < 5 -> keep", "strength < 0.1 -> drop"])
def test_a_rule_on_strength_can_only_drop_the_weak(rule):
    with pytest.raises(InputError, match=r"line 1: .*strength"):
        DecisionList.parse(rule)
