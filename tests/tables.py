"""Generated tables for the tests of rule learning."""

import numpy as np

from tagengine.core.table import MISSING, Table


def table_of(codes, sizes):
    values = [[f"v{code}" for code in range(size)] for size in sizes]
    return Table([f"c{column}" for column in range(len(sizes))], values, np.array(codes, np.int32))


def noisy_table(rows, sizes, missing, noise, seed=0):
    """Four classes that follow from the first four columns, but for a share `noise` of the rows.

    `missing` is the share of cells hidden afterwards: one number, or one for each column.
    """
    rng = np.random.default_rng(seed)
    codes = rng.integers(sizes, size=(rows, len(sizes)))
    score = sum(rng.normal(size=sizes[column])[codes[:, column]] for column in range(4))
    classes = np.searchsorted(np.quantile(score, [0.25, 0.5, 0.75]), score)
    classes = np.where(rng.random(rows) < noise, rng.integers(4, size=rows), classes)
    codes[rng.random(codes.shape) < missing] = MISSING
    return table_of(np.column_stack([codes, classes]), [*sizes, 4])
