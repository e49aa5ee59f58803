import numpy as np
import pytest
from tests import weka
from tests.tables import noisy_table, table_of

import tagengine
from tagengine.core.table import MISSING
from tagengine.formats import read_examples
from tagengine.selection.part import TableRule, learn_rules, predict


def summary(rules):
    return [(rule.tests, rule.distribution.tolist()) for rule in rules]


def test_a_conjunction_is_found_and_an_idle_column_ignored():
    rows = [[a, b, idle, a & b] for a in (0, 1) for b in (0, 1) for idle in (0, 1, 2)] * 5
    table = table_of(rows, [2, 2, 3, 2])
    rules = learn_rules(table)
    assert summary(rules) == [(((0, 0),), [30, 0]), (((1, 0),), [15, 0]), ((), [0, 15])]
    assert predict(rules, table).tolist() == table.codes[:, -1].tolist()


def test_rows_without_the_value_are_shared_between_branches():
    rules = learn_rules(table_of([[0, 0]] * 30 + [[1, 1]] * 10 + [[MISSING, 1]] * 4, [2, 2]))
    assert summary(rules) == [(((0, 0),), [30, 3]), ((), [0, 11])]
    assert rules[0].shares == (0.75,)


@pytest.mark.parametrize(("share", "expected"), [(0.6, 0), (0.4, 1)])
def test_a_row_without_the_value_is_voted_on_by_later_rules_too(share, expected):
    rules = [TableRule(((0, 0),), np.array([5.0, 0]), (share,)), TableRule((), np.array([0, 90.0]))]
    assert predict(rules, table_of([[0, 0], [1, 0], [MISSING, 0]], [2, 2])).tolist() == [0, 1, expected]


def test_a_split_that_barely_helps_is_pruned():
    table = table_of([[0, 0]] * 11 + [[0, 1]] * 9 + [[1, 0]] * 9 + [[1, 1]] * 10, [2, 2])
    assert len(learn_rules(table)) == 1
    assert len(learn_rules(table, confidence=0.5)) == 2


def test_limits_on_rules_and_leaves():
    table = noisy_table(1000, [3, 4, 5, 2], missing=0.1, noise=0.1)
    rules, few = learn_rules(table), learn_rules(table, max_rules=4)
    assert summary(few[:3]) == summary(rules[:3])
    assert [bool(rule.tests) for rule in few] == [True, True, True, False]
    assert sum(rule.distribution.sum() for rule in few) == pytest.approx(1000)
    large = [rule.distribution.sum() for rule in learn_rules(table, min_leaf=40)]
    assert min(large) >= 40 > min(rule.distribution.sum() for rule in rules)


@pytest.mark.parametrize("rows", [[], [[0, 1]], [[MISSING, 0], [MISSING, 1]] * 5, [[0, MISSING]] * 5])
def test_with_nothing_to_learn_there_is_only_the_default(rows):
    table = table_of(np.reshape(rows, (-1, 2)), [2, 2])
    rules = learn_rules(table)
    assert [rule.tests for rule in rules] == [()]
    assert len(predict(rules, table)) == len(rows)


@pytest.mark.parametrize(
    ("sizes", "missing", "noise"),
    [
        ([3, 4, 5, 2, 3, 3], 0, 0.2),
        ([3, 4, 5, 2, 3, 3], 0.3, 0.1),
        ([12, 20, 3, 4, 100, 4, 4, 3], [0, 0, 0, 0.5, 0.5, 0.7, 0.8, 0.9], 0.1),
    ],
)
def test_held_out_accuracy_is_within_two_points_of_weka(sizes, missing, noise):
    ours, theirs = held_out_accuracies(noisy_table(6000, sizes, missing, noise), 2000)
    assert ours > 0.4  # chance is 0.25
    assert ours == pytest.approx(theirs, abs=0.02)


def test_held_out_accuracy_on_a_real_meta_dataset_is_within_two_points_of_weka(reference):
    examples = read_examples([str(reference / "corpora/seminars/train.jsonl")])
    table = tagengine.select(examples, method="naive-bayes", by="odds-ratio").meta_dataset.table
    ours, theirs = held_out_accuracies(table, min(2000, len(table.codes) // 2))
    assert ours > np.bincount(table.codes[:, -1]).max() / len(table.codes)
    assert ours == pytest.approx(theirs, abs=0.02)


def held_out_accuracies(table, training_rows):
    train, held_out = map(
        table.take, np.split(np.random.default_rng(0).permutation(len(table.codes)), [training_rows])
    )
    ours = np.mean(predict(learn_rules(train), held_out) == held_out.codes[:, -1])
    return ours, weka.part_accuracy(train, held_out)
