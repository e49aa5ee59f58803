"""Results as PNG files: a row of panels, with whiskers of one standard deviation between folds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from textwrap import fill

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tagengine.evaluation.cross_validation import Result
from tagengine.evaluation.sweeps import Curve

_MARKERS = "os^Dv"


@contextmanager
def panels(path: Path, count: int = 1, width: float = 7, height: float = 4) -> Iterator[list[Axes]]:
    """Axes to draw on, which are then saved. `width` is each panel's, in inches."""
    # Names come from users, so a dollar sign must not start a formula.
    with rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure((width * count, height), layout="constrained")
        yield list(figure.subplots(1, count, squeeze=False)[0])
        figure.savefig(path, dpi=110, metadata={"Software": None})


def bars(axes: Axes, results: Mapping[str, Result], title: str = "") -> None:
    drawn = axes.barh(
        range(len(results)),
        [result.f1 for result in results.values()],
        xerr=[result.deviation for result in results.values()],
        tick_label=[fill(name, 36) for name in results],
        height=0.6,
    )
    axes.bar_label(drawn, fmt="%.1f", padding=3)
    axes.margins(x=0.22)
    axes.invert_yaxis()
    axes.set(title=title, xlabel="F1", xlim=(0, None))


def curves(axes: Axes, named: Mapping[str, Curve], xlabel: str, title: str = "") -> None:
    for (name, curve), marker in zip(named.items(), cycle(_MARKERS)):
        f1, deviations = zip(*((result.f1, result.deviation) for result in curve.values()), strict=True)
        axes.errorbar(list(curve), f1, deviations, marker=marker, capsize=3, label=fill(name, 60))
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    _finish(axes, title, xlabel, "F1")


def trade_off(axes: Axes, curve: Curve, xlabel: str, title: str = "") -> None:
    for measure, marker in zip(("F1", "precision", "recall"), _MARKERS, strict=False):
        values = [getattr(result, measure.lower()) for result in curve.values()]
        axes.plot(list(curve), values, marker=marker, label=measure)
    _finish(axes, title, xlabel, "percent")


def _finish(axes: Axes, title: str, xlabel: str, ylabel: str) -> None:
    axes.set(title=fill(title, 50), xlabel=xlabel, ylabel=ylabel, ylim=(0, 1.05 * axes.get_ylim()[1]))
    axes.grid(alpha=0.3)
    axes.legend()
