import re

import numpy as np
import pytest
from tests import weka

from tagengine.features.discretisation import cut_points, stratified


def test_clusters_get_bins_of_equal_width():
    numbers = np.repeat([0, 3, 5, 8], [50, 2, 2, 50])
    assert cut_points(numbers).tolist() == [2, 4, 6]
    assert len(cut_points(numbers, max_bins=3)) < 3


def test_a_number_on_a_cut_is_in_the_lower_bin():
    assert cut_points(np.repeat([0, 1, 2], [50, 2, 2]), 2).tolist() == [1]
    assert cut_points(np.repeat([0, 1, 2], [50, 2, 1]), 2).tolist() == []


@pytest.mark.parametrize("numbers", [[], [7], [7, 7, 7], [1, 2], [np.nan], range(100)])
def test_one_bin_is_enough_for_few_or_even_numbers(numbers):
    assert cut_points(np.array(numbers, float)).tolist() == []


def test_numbers_that_are_not_finite_have_no_say():
    numbers = np.repeat([0, 3, 5, 8, np.nan, np.inf], [50, 2, 2, 50, 9, 9])
    assert cut_points(numbers).tolist() == [2, 4, 6]


def test_the_number_of_bins_is_that_of_weka(tmp_path):
    rng = np.random.default_rng(0)
    columns = np.hstack([draw(size=(60, 5)) for draw in (rng.normal, rng.exponential, rng.uniform)])
    columns = np.round(columns * 1000) * 12  # so that no bin's edge is rounded
    header = "".join(f"@attribute c{column} numeric\n" for column in range(columns.shape[1]))
    np.savetxt(tmp_path / "in.arff", columns, header=f"@relation r\n{header}@data", comments="")
    binned = weka.run(
        "weka.filters.unsupervised.attribute.Discretize", "-O", "-B", "4", "-i", tmp_path / "in.arff"
    )
    declarations = re.findall(r"@attribute.*", binned)
    theirs = [[float(cut) for cut in re.findall(r"\((-?[\d.]+)-", line)] for line in declarations]
    assert len({len(cuts) for cuts in theirs}) > 2
    for numbers, cuts in zip(columns.T, theirs, strict=True):
        ours = cut_points(numbers).tolist()
        assert len(ours) == len(cuts)
        if len(cuts) == 3:  # having chosen fewer bins, Weka still cuts at the width of four
            assert ours == cuts


def test_stratified_takes_as_many_of_each_class_as_there_are_up_to_the_limit():
    classes = np.repeat([0, 2, 3], [1000, 3, 50])
    rows, again, other = (stratified(classes, 10, np.random.default_rng(seed)) for seed in (0, 0, 1))
    assert np.bincount(classes[rows]).tolist() == [10, 0, 3, 10]
    assert rows.tolist() == again.tolist() != other.tolist()
