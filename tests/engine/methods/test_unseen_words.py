import pytest
from tests.examples import marked

import tagengine
from tagengine import Task
from tagengine.features.decision_list import ALL

EXAMPLES = [marked("Meet in [city|Oslo] today."), marked("Meet in [city|Rome], 12 sharp.")] * 3


def trained(method, *features):
    return tagengine.train(EXAMPLES, Task(name="trips", features=features), method, features=ALL)


@pytest.mark.parametrize("method", ["naive-bayes", "bayes-net", "chain"])
def test_only_words_count_and_an_update_makes_them_known(method):
    model = trained(method, "shape", "token@-1..1")
    assert model.unseen_share(["MEET in Lima, 99!", "today"]) == 1 / 4
    assert model.update([marked("Meet in [city|Lima].")]).unseen_share(["Lima"]) == 0
    assert model.unseen_share(["12, 13", ""]) is None


@pytest.mark.parametrize("method", ["naive-bayes", "bayes-net", "chain", "rules"])
def test_a_model_that_does_not_look_at_the_word_has_no_share(method):
    assert trained(method, "shape", "token@1").unseen_share(["Meet in Lima"]) is None
