import numpy as np
import pytest

from tagengine.core.compiled import padded
from tagengine.methods.decoder import BEGIN, END, INSIDE, ROLES, decode, links_of, marginals
from tagengine.methods.linear import summed


def every_path(start, end, labels):
    if start == end:
        yield ()
        return
    yield from every_path(start + 1, end, labels)
    for last in range(start, end):
        for rest in every_path(last + 1, end, labels):
            yield from (((start, last, label), *rest) for label in range(labels))


def usage(path, scores, edge):
    """How often a path uses each score and each transition."""
    used, steps, previous = np.zeros(scores.shape), np.zeros((edge + 1, edge + 1)), edge
    used[:, INSIDE, edge] = 1
    for first, last, label in path:
        used[first : last + 1, INSIDE, [label, edge]] = 1, 0
        used[first, BEGIN, label] = used[last, END, label] = 1
        steps[previous, label] += 1
        previous = label
    steps[previous, edge] += 1
    return used, steps


@pytest.mark.parametrize(
    ("seed", "count", "labels"), [*((seed, 5, 2) for seed in range(8)), (0, 1, 1), (1, 3, 9)]
)
def test_the_decoder_agrees_with_enumeration(seed, count, labels):
    random, width = np.random.default_rng(seed), padded(labels + 1)
    with_edges = random.normal(0, 2, (count + 2, ROLES, width)).astype(np.float32)
    scores, transitions = with_edges[1:-1], random.normal(0, 1, (labels + 1, labels + 1))
    paths = list(every_path(0, count, labels))
    used, steps = map(np.array, zip(*(usage(path, scores, labels) for path in paths), strict=True))
    probabilities = np.exp((used * scores).sum(axis=(1, 2, 3)) + (steps * transitions).sum(axis=(1, 2)))
    probabilities /= probabilities.sum()

    found = decode(with_edges, transitions, np.array([0, count + 2]))
    spans = tuple(zip(found.first - 1, found.last - 1, found.label, strict=True))
    assert spans == paths[probabilities.argmax()]
    assert found.confidence == pytest.approx(
        [probabilities @ [span in p for p in paths] for span in spans], 1e-5
    )

    shares, expected = np.empty(scores.shape), np.zeros((labels + 1, width))
    marginals(
        scores, links_of(transitions, width), labels, True, np.empty((count + 1, 3, width)), shares, expected
    )
    assert shares == pytest.approx(np.tensordot(probabilities, used, 1), abs=1e-6)
    assert expected[:, : labels + 1] == pytest.approx(np.tensordot(probabilities, steps, 1), abs=1e-6)


@pytest.mark.parametrize("width", [8, 16, 40])
@pytest.mark.parametrize("dtype", [np.int8, np.float32])
@pytest.mark.parametrize("slots", [0, 4, 5, 600])
def test_summed_agrees_with_numpy(dtype, slots, width):
    random = np.random.default_rng(0)
    weights = random.integers(-127 if slots < 9 else 120, 127, (20, 3, width)).astype(dtype)
    rows = random.integers(0, 20, (slots, 7), np.int32)
    assert (summed(weights, rows, 0.5) == weights[rows].sum(axis=0) / 2).all()
