"""Tests the thesis's findings on our corpora, and writes docs/thesis.md: `python -m benchmarks.thesis`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from benchmarks.pages import DOCS, hardware, one_core, table, write_section
from benchmarks.thesis_runs import WINDOWS, Runs, run_all
from tagengine.evaluation import plots
from tagengine.evaluation.significance import Difference, paired_t_test
from tagengine.features.heuristics import HEURISTICS

MATCHING_MARGIN = 1.0
ABOUT_DOUBLE = 1.75
APPROACHES = ("no selection", "learned list", "transferred list", "manual", "tokens", "tokens and characters")
SELECTIONS = ("no selection", "token and distance")

Outcome = tuple[bool, str] | None
"""Whether a finding holds on one corpus, and the figures that say so; None where it does not apply."""


class Finding(NamedTuple):
    claim: str
    evidence: str
    test: Callable[[Runs], Outcome]


def compared(runs: Runs, ours: str, theirs: str) -> tuple[Difference, str]:
    test = paired_t_test(runs.results[ours].f1_by_fold, runs.results[theirs].f1_by_fold)
    return test, f"{test.mean:+.1f} ({'p < 0.001' if test.p < 0.001 else f'p = {test.p:.3f}'})"


def beats(runs: Runs, ours: str, theirs: str) -> Outcome:
    if ours not in runs.results:
        return None
    test, figures = compared(runs, ours, theirs)
    return test.wins, figures


def matches(runs: Runs, ours: str, theirs: str) -> Outcome:
    test, figures = compared(runs, ours, theirs)
    return test.mean >= -MATCHING_MARGIN, figures


def odds_ratio_leads(runs: Runs) -> Outcome:
    rival = max((name for name in HEURISTICS if name != "odds-ratio"), key=lambda name: runs.results[name].f1)
    test, figures = compared(runs, "odds-ratio", rival)
    return test.mean >= 0, f"{figures} against `{rival}`"


def finds_token_and_distance(runs: Runs) -> Outcome:
    others = dict(runs.kept)
    kept = others.pop("token and distance")
    figures = f"keeps {kept:.0f}% of them, which are {runs.purity:.0f}% of all it keeps"
    return kept > max(50, *others.values()), figures


def doubles(runs: Runs) -> Outcome:
    ratio = runs.results["learned list"].f1 / runs.results["no selection"].f1
    return ratio >= ABOUT_DOUBLE, f"{ratio:.2f}×"


FINDINGS = (
    Finding(
        "Odds ratio is the best heuristic",
        "First in both domains, then log probability ratio (6.6)",
        odds_ratio_leads,
    ),
    Finding(
        "The learner finds “token and distance”", "The key rule of both lists (6.7)", finds_token_and_distance
    ),
    Finding(
        "The learned list matches or beats odds ratio",
        "Higher on jobs; on resumes too, once its threshold is tuned (6.8)",
        lambda runs: matches(runs, "learned list", "odds-ratio"),
    ),
    Finding("The learned list about doubles F1 over no selection", "“Approximately doubles” (6.11)", doubles),
    Finding(
        "The learned list matches manual selection",
        "49.8 against 49.5 on jobs, 26.1 against 26.2 on resumes (6.8)",
        lambda runs: matches(runs, "learned list", "manual"),
    ),
    Finding(
        "Tokens alone beat tokens and characters",
        "By little on jobs, by much on resumes (6.9)",
        lambda runs: beats(runs, "tokens", "tokens and characters"),
    ),
    Finding(
        "A list transferred between postings and resumes beats no selection",
        "Both lists have the same effect in both domains (6.8)",
        lambda runs: beats(runs, "transferred list", "no selection"),
    ),
    Finding(
        f"Wide windows hurt without selection: 4 beats {WINDOWS[-1]}",
        "F1 peaks at 4 to 6, and falls from there to 32 (6.9)",
        lambda runs: beats(runs, "no selection, 4", f"no selection, {WINDOWS[-1]}"),
    ),
)


def findings(corpora: Mapping[str, Runs]) -> str:
    rows = []
    for claim, evidence, test in FINDINGS:
        outcomes = [test(runs) for runs in corpora.values()]
        held = [outcome[0] for outcome in outcomes if outcome]
        verdict = "holds" if all(held) else "partly" if any(held) else "does not hold"
        cells = [
            f"{'yes' if each[0] else 'no'}: {each[1]}" if each else "not applicable" for each in outcomes
        ]
        rows.append([claim, f"**{verdict}**", evidence, *cells])
    return table(["Finding", "Here", "In the thesis", *(f"`{name}`" for name in corpora)], rows)


def scores(corpora: Mapping[str, Runs], heading: str, names: list[str]) -> str:
    def cell(runs: Runs, name: str) -> str:
        result = runs.results.get(name)
        return f"{result.f1:.1f} ± {result.deviation:.1f}" if result else ""

    rows = [[name, *(cell(runs, name) for runs in corpora.values())] for name in names]
    return table([heading, *(f"`{name}`" for name in corpora)], rows)


def lists(corpora: Mapping[str, Runs]) -> str:
    kinds = next(iter(corpora.values())).kept
    rows = [[kind, *(f"{runs.kept[kind]:.0f}%" for runs in corpora.values())] for kind in kinds]
    shown = [f"```\n# {name}\n{runs.learned}```" for name, runs in corpora.items()]
    return "\n\n".join([*shown, table(["Features kept", *(f"`{name}`" for name in corpora)], rows)])


def draw(corpora: Mapping[str, Runs]) -> None:
    folder = DOCS / "plots"
    folder.mkdir(exist_ok=True)
    for plot, names in (("heuristics", HEURISTICS), ("approaches", ("odds-ratio", *APPROACHES))):
        with plots.panels(folder / f"thesis-{plot}.png", len(corpora), width=4, height=3.2) as panels:
            for axes, (title, runs) in zip(panels, corpora.items(), strict=True):
                plots.bars(axes, {name: runs.results[name] for name in names if name in runs.results}, title)
    with plots.panels(folder / "thesis-windows.png", len(corpora), width=4, height=3.2) as panels:
        for axes, (title, runs) in zip(panels, corpora.items(), strict=True):
            curves = {
                name: {size: runs.results[f"{name}, {size}"] for size in WINDOWS} for name in SELECTIONS
            }
            plots.curves(axes, curves, "window", title)


def write(corpora: Mapping[str, Runs]) -> None:
    sections = {
        "findings": findings(corpora),
        "heuristics": scores(corpora, "Heuristic", list(HEURISTICS)),
        "approaches": scores(corpora, "Approach", list(APPROACHES)),
        "lists": lists(corpora),
        "windows": scores(
            corpora, "Features, window", [f"{s}, {size}" for s in SELECTIONS for size in WINDOWS]
        ),
        "hardware": f"Measured on {hardware()}.",
    }
    for name, content in sections.items():
        write_section("thesis.md", name, content)
    draw(corpora)


if __name__ == "__main__":
    with one_core():
        write(run_all())
