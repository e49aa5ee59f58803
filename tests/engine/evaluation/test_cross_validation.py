from collections import Counter

import pytest
from tests.examples import marked, notices

from tagengine import Example, InputError, Task
from tagengine.evaluation.approach import Approach, resized
from tagengine.evaluation.cross_validation import cross_validate, make_folds
from tagengine.evaluation.sweeps import learning_curve, threshold_sweep, window_sweep
from tagengine.features.templates import parse, thesis_features

TASK = Task(name="notices")
NOTICES = notices(45)
FOLDS = make_folds(NOTICES, 3)


def test_each_repeat_tests_every_example_once_on_a_model_that_never_saw_its_text():
    examples = NOTICES + NOTICES[:20]
    folds = make_folds(examples, 5, repeats=2)
    for repeat in folds[:5], folds[5:]:
        assert Counter(each.id for fold in repeat for each in fold.test) == Counter(e.id for e in examples)
    for train, test in folds:
        assert len(train) + len(test) == len(examples)
        assert not {each.text for each in train} & {each.text for each in test}
    assert folds[:5] != folds[5:]


def test_the_seed_decides_the_folds():
    assert make_folds(NOTICES, 3) == FOLDS != make_folds(NOTICES, 3, seed=1)


def test_rare_labelled_examples_reach_every_fold():
    examples = NOTICES[:4] + [Example(f"nothing {number}", []) for number in range(40)]
    for train, test in make_folds(examples, 4, repeats=5):
        assert train[0].spans
        assert sum(bool(each.spans) for each in test) == 1
    with pytest.raises(InputError, match=r"cannot make 5 folds.* hold 4"):
        make_folds(examples, 5)


def test_scores_come_from_held_out_examples():
    # Nothing links one example to another, so only a model that saw the test set could score.
    unrelated = [marked(f"[label{letter}|word{letter}] end") for letter in "abcdef"]
    approach = Approach(TASK, "naive-bayes")
    assert cross_validate(approach, make_folds(unrelated, 3)).f1_by_fold == [0, 0, 0]
    assert cross_validate(approach, FOLDS).f1 > 80


def test_a_learning_curve_grows_one_training_set():
    seen = []

    def learn(examples):
        seen.append(examples)
        return Approach(TASK, "naive-bayes")(examples)

    curve = learning_curve(learn, FOLDS, [1, 20])
    assert [len(each) for each in seen] == [1, 1, 1, 20, 20, 20]
    assert seen[0] == seen[3][:1]
    assert curve[1].f1 < curve[20].f1


def test_a_swept_threshold_scores_as_a_model_trained_with_it():
    def at(threshold):
        return Approach(TASK, "naive-bayes", options={"published": True, "threshold": threshold})

    curve = threshold_sweep(at(1), FOLDS, [-20, 30])
    assert curve[-20].f1_by_fold == cross_validate(at(1e-20), FOLDS).f1_by_fold
    assert curve[30].f1_by_fold == cross_validate(at(1e30), FOLDS).f1_by_fold
    assert curve[-20].f1 != curve[30].f1


def test_other_methods_are_swept_by_confidence():
    curve = threshold_sweep(Approach(TASK, "chain"), FOLDS, [0, 1.01])
    assert curve[0].recall > 90
    assert curve[1.01].recall == 0


@pytest.mark.parametrize("window", [2, 6, 32])
def test_resizing_the_thesis_features_gives_them_at_that_window(window):
    assert set(parse(resized(thesis_features(10), window))) == set(parse(thesis_features(window)))


def test_resizing_leaves_single_distances_and_conjunctions():
    features = ["shape@-1..1", "token@-3", "token@-1 & shape"]
    assert resized(features, 5) == ["shape@-2..2", *features[1:]]


def test_a_window_must_reach_the_cue():
    examples = [
        marked(f"{cue} a b {'[hit|x]' if cue == 'yes' else 'x'} c d e f g{number}")
        for number in range(12)
        for cue in ("yes", "no")
    ]
    approach = Approach(Task(name="cue", features=("token@-1..1",)), "chain").settled(examples)
    curve = window_sweep(approach, make_folds(examples, 3), [3, 7])
    assert curve[3].f1 < 80
    assert curve[7].f1 == 100
