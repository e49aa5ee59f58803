"""Repeats the experiments of Bouckaert (2002), and writes docs/paper.md: `python -m benchmarks.paper`."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import mean, stdev
from typing import NamedTuple

from benchmarks.pages import corpus, hardware, table, write_section
from benchmarks.paper_runs import BOUNDS, DYNAMIC, Algorithm, Learner, Study
from tagengine.evaluation.cross_validation import make_folds
from tagengine.evaluation.significance import paired_t_test, ranking

FOLDS = REPEATS = 10
K2: Learner = ("k2", "naive")
B: Learner = ("b", "naive")

# The paper's figures, for bounds of 1 to 5 parents.
TABLE_1: dict[Learner, Sequence[float]] = {
    ("k2", "empty"): (93.5, 95.1, 95.3, 95.4, 95.6),
    K2: (93.3, 95.1, 95.4, 95.5, 95.6),
    ("k2", "markov"): (93.1, 95.0, 95.3, 95.4, 95.6),
    B: (93.3, 95.2, 95.7, 95.9, 96.0),
    ("b", "markov"): (94.1, 95.0, 95.6, 96.0, 96.0),
}
TABLE_2 = {  # wins and losses
    ("k2", "empty"): ((3, 21), (6, 16), (9, 9), (11, 9), (15, 4)),
    K2: ((1, 22), (7, 14), (10, 9), (11, 5), (15, 4)),
    ("k2", "markov"): ((0, 24), (5, 18), (8, 11), (10, 9), (15, 4)),
    B: ((1, 22), (7, 13), (16, 4), (21, 1), (22, 0)),
    ("b", "markov"): ((4, 20), (5, 16), (15, 4), (21, 0), (21, 0)),
}
TABLE_3 = {  # the majority class; without the previous class; with it
    "citations-paper": (
        38.2,
        {K2: (60.8, 66.6, 68.6, 70.8, 71.4), B: (60.8, 66.6, 69.4, 71.1, 71.7)},
        {K2: (85.6, 89.0, 89.7, 91.0, 91.0), B: (85.6, 89.2, 90.4, 92.4, 92.6)},
    ),
    "citations-paper-truncated": (
        41.1,
        {K2: (69.5, 74.2, 77.7, 78.8, 79.2), B: (69.5, 73.9, 77.9, 78.6, 78.7)},
        {K2: (84.5, 88.6, 91.8, 93.0, 94.1), B: (84.5, 90.6, 91.9, 94.1, 94.4)},
    ),
}

Accuracies = dict[Algorithm, list[float]]


class Affiliations(NamedTuple):
    majority: float
    rules: float
    static: Accuracies


class Citations(NamedTuple):
    majority: float
    static: Accuracies
    with_class: Accuracies
    dynamic: Accuracies


def measure_affiliations() -> Affiliations:
    examples = corpus("affiliations", "train")
    study, folds = Study(examples, "affiliations-paper"), make_folds(examples, FOLDS, REPEATS)
    return Affiliations(study.majority(), study.rules(), study.accuracies(folds, *TABLE_1))


def measure_citations(task: str) -> Citations:
    examples = corpus("citations", "dev")
    study, folds = Study(examples, task), make_folds(examples, FOLDS, REPEATS)
    return Citations(
        study.majority(),
        study.accuracies(folds, K2, B),
        Study(examples, task, with_class=True).accuracies(folds, K2, B),
        Study(examples, task, DYNAMIC).accuracies(folds, K2, B),
    )


def _name(search: str, start: str) -> str:
    return f"{search.upper()} {start}"


def _cell(by_fold: Sequence[float]) -> str:
    return f"{mean(by_fold):.1f} ± {stdev(by_fold):.1f}"


def _cells(ours: Accuracies, published: dict[Learner, Sequence[float]], bound: int) -> list[str]:
    return [
        f"{_cell(ours[Algorithm(*learner, bound)])} *({figures[bound - 1]})*"
        for learner, figures in published.items()
    ]


def table_1(result: Affiliations) -> str:
    rows = ([bound, *_cells(result.static, TABLE_1, bound)] for bound in BOUNDS)
    return (
        table(["Parents", *(_name(*learner) for learner in TABLE_1)], rows)
        + f"\n\nThe majority class gives {result.majority:.1f} *(30.4)*."
        + f" The reconstructed rules give {result.rules:.1f} *(the paper's own rules, 87.1)*."
    )


def table_2(result: Affiliations) -> str:
    algorithms = {f"{_name(each.search, each.start)}, {each.parents}": each for each in result.static}
    scores = {name: result.static[algorithm] for name, algorithm in algorithms.items()}
    corrected = {each.name: each[1:] for each in ranking(scores, test_to_train=1 / (FOLDS - 1))}
    rows = []
    for name, *ours in ranking(scores):
        search, start, bound = algorithms[name]
        records = ours, TABLE_2[search, start][bound - 1], corrected[name]
        rows.append([name, *(f"{wins} − {losses} = {wins - losses}" for wins, losses in records)])
    return table(["Algorithm, parents", "Wins − losses", "Published", "Ours, corrected test"], rows)


def table_3(task: str, result: Citations) -> str:
    majority, static, with_class = TABLE_3[task]
    given = (f"{search}, given the true previous class" for search in ("K2", "B"))
    rows = (
        [
            bound,
            *_cells(result.static, static, bound),
            *_cells(result.with_class, with_class, bound),
            *(_cell(result.dynamic[Algorithm(*learner, bound)]) for learner in (K2, B)),
        ]
        for bound in BOUNDS
    )
    best = [max(each.values(), key=mean) for each in (result.dynamic, result.static)]
    lead = paired_t_test(*best, test_to_train=1 / (FOLDS - 1))
    return (
        table(["Parents", "K2", "B", *given, "K2, decoded", "B, decoded"], rows)
        + f"\n\nThe majority class gives {result.majority:.1f} *({majority})*. The best dynamic network"
        + f" differs from the best static one by {lead.mean:+.1f} points (corrected test, p = {lead.p:.1g})."
    )


def main() -> None:
    affiliations = measure_affiliations()
    write_section("paper.md", "table-1", table_1(affiliations))
    write_section("paper.md", "table-2", table_2(affiliations))
    for task in TABLE_3:
        write_section("paper.md", task, table_3(task, measure_citations(task)))
    write_section("paper.md", "hardware", f"Measured on {hardware()}.")


if __name__ == "__main__":
    main()
