"""The equivalents of the paper's Figures 5 to 8."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from causaltourney import Results
from causaltourney.reporting import Chart, draw_curve, parameter_axis
from causaltourney_scenarios.reproduce.studies import (
    EDGES,
    GUESS,
    HEURISTIC,
    MODELS,
    Interval,
    Studies,
    levels,
    recovery,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MEASURES = {"accuracy": ("Right decisions (%)", 100), "regret": ("Error (regret)", 1)}
_ROWS = "Rows of data"


def paper_charts(studies: Studies) -> list[Chart]:
    """The five charts; Figure 8 has one for accuracy and one for error."""
    first, third = studies.first, studies.third
    noises, width = levels(third, "noise"), 2.5 + 1.5 * len(levels(first, "causes"))
    tall = width, 1.5 + 1.7 * len(noises)
    by_noise = {measure: [(measure, {"noise": noise}) for noise in noises] for measure in _MEASURES}
    drawings = {
        "figure-5-recovery": (
            "Study 1: how often the Bayesian model finds the true graph",
            (7, 4.4),
            partial(_recovery, first),
        ),
        "figure-6-decisions": (
            "Study 1: accuracy and error by number of causes and sample size",
            (width, 5),
            partial(_panels, first, [(measure, {}) for measure in _MEASURES]),
        ),
        "figure-7-correlation": (
            "Study 2: the heuristic by the correlation between the causes",
            (10, 3.4),
            partial(_correlation, studies.intervals),
        ),
        "figure-8-noise-accuracy": (
            "Study 3: accuracy by noise, number of causes and sample size",
            tall,
            partial(_panels, third, by_noise["accuracy"]),
        ),
        "figure-8-noise-error": (
            "Study 3: error by noise, number of causes and sample size",
            tall,
            partial(_panels, third, by_noise["regret"]),
        ),
    }
    return [
        Chart(name, title, size, partial(_titled, title, draw))
        for name, (title, size, draw) in drawings.items()
    ]


def _titled(title: str, draw: partial[None], figure: Figure) -> None:
    width, height = figure.get_size_inches()
    figure.subplots_adjust(0.8 / width, 0.85 / height, 1 - 0.25 / width, 1 - 0.55 / height)
    figure.suptitle(title, y=1 - 0.08 / height)
    draw(figure)


def _recovery(first: Results, figure: Figure) -> None:
    axes, samples = figure.subplots(), levels(first, "samples")
    places = parameter_axis(axes, samples)
    for look, causes in enumerate(levels(first, "causes")):
        shares = [recovery(first, causes=causes, samples=rows) for rows in samples]
        draw_curve(axes, places, shares, look, scale=100).set_label(f"{causes} causes")
    axes.set(xlabel=_ROWS, ylabel="Graphs recovered (%)", ylim=(0, 100))
    axes.grid(axis="y")
    figure.legend(loc="lower center", ncols=len(axes.lines), columnspacing=1)


def _panels(results: Results, rows: Sequence[tuple[str, dict[str, Any]]], figure: Figure) -> None:
    """A column for each number of causes, and a row for each measure with its fixed parameters."""
    samples, columns = levels(results, "samples"), levels(results, "causes")
    alike = len({measure for measure, _ in rows}) == 1
    grid = figure.subplots(len(rows), len(columns), sharex=True, sharey=alike or "row")
    for panels, (measure, params) in zip(grid, rows, strict=True):
        name, scale = _MEASURES[measure]
        panels[0].set_ylabel("".join(f"{key} {value}\n" for key, value in params.items()) + name)
        for axes, causes in zip(panels, columns, strict=True):
            cells = (results.select(None, causes=causes, samples=n, **params) for n in samples)
            boards, places, lines = list(map(results.ranking, cells)), np.log10(samples), []
            for look, model in [*enumerate(MODELS), (None, GUESS)]:
                estimates = [getattr(board[model], measure) for board in boards]
                lines.append(draw_curve(axes, places, estimates, look, scale=scale))
            lines[-1].set(color="0.4", linestyle="--")
            axes.grid(axis="y")
    for panels, (measure, _) in zip(grid, rows, strict=True):
        panels[0].set_ylim(0, 100 if measure == "accuracy" else None)
    for axes, causes in zip(grid[0], columns, strict=True):
        axes.set_title(f"{causes} causes")
    grid[-1, 0].set_xticks([1, 2, 3], ["10", "100", "1,000"])
    grid[-1, len(columns) // 2].set_xlabel(_ROWS)
    figure.legend(lines, [*MODELS, "a guess"], loc="lower center", ncols=len(lines))


def _correlation(intervals: Sequence[Interval], figure: Figure) -> None:
    *panels, histogram = grid = figure.subplots(1, 3, sharex=True, gridspec_kw={"wspace": 0.3})
    middles = np.array([(one.low + one.high) / 2 for one in intervals])
    for axes, (measure, (name, scale)) in zip(panels, _MEASURES.items(), strict=True):
        estimates = [getattr(one, measure) for one in intervals]
        draw_curve(axes, middles, estimates, MODELS.index(HEURISTIC), scale=scale)
        axes.set(ylabel=name, ylim=(50, 100) if measure == "accuracy" else (0, None))
    histogram.bar(middles, [100 * one.share for one in intervals], 0.09, color="0.55")
    histogram.set(ylabel="Worlds (%)", xlim=(0, 1), xticks=EDGES[::2])
    for axes in grid:
        axes.grid(axis="y")
    grid[1].set_xlabel("Correlation between C1 and C2")
