import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagengine import DecisionList, InputError, Task
from tagengine.features.decision_list import ALL, Condition, Rule
from tagengine.features.extraction import Extractor
from tagengine.features.tokens import Tokens

RULES = """\
content = "Web" and tag = </a> -> 0.5
capitalization = "first upper" -> keep
length >= 5 -> 2.0
object = token and class = distance -> keep
otherwise -> drop
"""


def test_the_first_matching_rule_gives_the_weight():
    task = Task(name="t", labels=("a",), features=("token", "capitalization", "length"))
    extractor = Extractor(task, ALL)
    keys = extractor.keys(Tokens(["Web developer"], "fine"))[:, 1:3]
    groups, weights = DecisionList.parse(RULES).weights(extractor.templates, np.ravel(keys), task.tags)
    assert weights[groups].tolist() == [[1, 0.5], [1, 1], [1, 1], [0, 0], [0, 0], [2, 2]]


def test_a_list_as_people_save_it():
    typed = "\ufeff# mine\r\n\r\n" + RULES.replace("\n", " # why\r\n").replace(
        "object = token and", "Object=Token AND"
    )
    assert DecisionList.parse(typed) == DecisionList.parse(RULES)


@given(st.text())
def test_any_content_survives_printing(content):
    rules = DecisionList((Rule((Condition("content", "=", content),), 0.25), Rule((), 0.0)))
    assert DecisionList.parse(str(rules)) == rules


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("clas = distance -> keep", "line 1: unknown property 'clas'; try class"),
        ("\nclass = distnce -> keep", "line 2: unknown class"),
        ("attribute = shpe -> drop", "try shape"),
        ("distance = near -> keep", "whole number"),
        ("class < distance -> keep", "operator"),
        ("tag = author -> keep", "written <author>"),
        ("class = distance -> 99", "weight"),
        ("otherwise -> keep\nclass = distance -> drop", "line 2: no rule after"),
        ("# nothing", "no rules"),
    ],
)
def test_errors_name_line_and_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        DecisionList.parse(text)


@given(st.lists(st.sampled_from([*RULES.split(), "\n", '"', "\\", "<", "#", "-3", "²"])).map(" ".join))
def test_any_text_gives_a_list_or_a_clear_error(text):
    with contextlib.suppress(InputError):
        assert DecisionList.parse(text).rules[-1].conditions == ()
