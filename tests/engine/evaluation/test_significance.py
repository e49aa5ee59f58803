import numpy as np
import pytest
from scipy import stats

from tagengine.evaluation.significance import paired_t_test, ranking


@pytest.mark.parametrize("count", [2, 5, 100])
def test_agrees_with_scipy(count):
    ours, theirs = np.random.default_rng(count).normal(50, 3, (2, count))
    test = paired_t_test(ours, theirs)
    assert test.p == pytest.approx(stats.ttest_rel(ours, theirs).pvalue)
    assert test.mean == pytest.approx(ours.mean() - theirs.mean())


def test_the_correction_widens_the_error():
    # The differences have mean 2 and variance 1, so t = 2 / sqrt(1/3 + 1/2).
    test = paired_t_test([1, 2, 3], [0, 0, 0], test_to_train=1 / 2)
    assert test.p == pytest.approx(2 * stats.t.sf(2 / np.sqrt(5 / 6), 2))


def test_differences_that_do_not_vary():
    assert paired_t_test([1, 2], [1, 2]) == (0, 1)
    assert paired_t_test([1, 2], [2, 3]).loses


def test_ranking_counts_significant_differences_over_data_sets():
    first = {"poor": [10, 11, 12], "erratic": [0, 99, 50], "good": [80, 82, 81]}
    second = {"poor": [20, 22, 21], "good": [60, 61, 63]}
    assert ranking(first, second) == [("good", 2, 0), ("erratic", 0, 0), ("poor", 0, 2)]
