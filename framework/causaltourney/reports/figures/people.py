"""Figures of a fit: predictions against answers, the fits by person, and score against fit."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from causaltourney.analysis.people.fits import Fit
from causaltourney.analysis.people.models import GUESS
from causaltourney.reports.figures.chart import (
    BLUE,
    FAINT,
    LINE,
    ORANGE,
    WIDTH,
    Chart,
    add_key,
    colour_and_marker,
    folded,
    framed,
    named_rows,
    short,
)
from causaltourney.tournament.numbers import fixed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_MODELS = 12
_MOST_DOTS = 1_500


def fit_charts(fit: Fit) -> Iterator[Chart]:
    """The charts that a fit has something for."""
    if len(fit.models) > 1:
        yield _predictions(fit)
        yield _by_person(fit)
    if fit.scenario:
        yield _score_against_fit(fit)


def _predictions(fit: Fit) -> Chart:
    models = [model for model in fit.models if model.strategy != GUESS][:_MOST_MODELS]
    columns, rows, known = min(len(models), 2), (len(models) + 1) // 2, ~np.isnan(fit.observed)
    what = "mean rating" if fit.stimuli.rated else "share of choices"

    def draw(figure: Figure) -> None:
        figure.set_layout_engine("constrained")
        panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
        for axes, model in zip(panels, models, strict=False):
            axes.axline((0, 0), slope=1, color=FAINT, linewidth=1)
            dots = model.predicted[known], fit.observed[known]
            axes.plot(
                *dots, "o", color=BLUE, markersize=3, alpha=0.6, rasterized=known.sum() > _MOST_DOTS
            )
            axes.set_title(f"{folded(model.strategy, 1.9, 9)}\nr = {fixed(model.r, 2)}", fontsize=9)
        for axes in panels[len(models) :]:
            axes.remove()
            panels[-3].tick_params(labelbottom=True)
        figure.supxlabel(f"Predicted {what}")
        figure.supylabel(f"{'Simulated' if fit.simulated else 'Observed'} {what}")

    dot = "stimulus" if fit.stimuli.rated else "option of a stimulus"
    caption = f"Predictions against answers. A dot is one {dot}; on the line, the two are equal."
    return Chart("predictions", caption, (WIDTH, 0.6 + (2.3 if columns > 1 else 3.2) * rows), draw)


def _by_person(fit: Fit) -> Chart:
    models = [model.strategy for model in fit.models if model.strategy != GUESS][:_MOST_MODELS]
    who = "simulated participant" if fit.simulated else "person"

    def draw(figure: Figure) -> None:
        axes = named_rows(figure, f"Fits by {who}", [folded(name, 1.6) for name in models])
        axes.axvline(0, color=FAINT)
        spread = np.random.default_rng(0).uniform(-0.3, 0.3, len(fit.participants))
        for place, name in enumerate(models):
            gains = np.array([one.fits[GUESS].bic - one.fits[name].bic for one in fit.participants])
            best = np.array([name in (one.best, *one.tied) for one in fit.participants])
            style: dict[str, Any] = {"ms": 3.5, "rasterized": len(gains) * len(models) > _MOST_DOTS}
            rows = place + spread
            axes.plot(gains[~best], rows[~best], "o", c=BLUE, fillstyle="none", alpha=0.5, **style)
            axes.plot(gains[best], rows[best], "o", c=ORANGE, **style)
        axes.set_xlabel("BIC below guessing's")

    caption = f"A dot for each {who} and model, filled where that model fits best. Right is better."
    return Chart("people", caption, (WIDTH, 1.1 + 0.5 * max(len(models), 2)), draw)


def _score_against_fit(fit: Fit) -> Chart:
    models = [model for model in fit.models if model.score][:_MOST_MODELS]
    key, guessing = LINE * 1.1 * len(models), fit[GUESS].bic

    def draw(figure: Figure) -> None:
        axes, marks = framed(figure, "Performance against description", 0.75, 0.65 + key), []
        for at, model in enumerate(models):
            assert model.score
            x, y = model.score.value, (guessing - model.bic) / len(fit.participants)
            colour, marker = colour_and_marker(at)
            axes.hlines(y, model.score.low, model.score.high, color=colour)
            marks += axes.plot(x, y, marker, color=colour)
        axes.set(
            xlabel=f"Score on {short(str(fit.scenario))}", ylabel="BIC below guessing's, per person"
        )
        axes.grid()
        add_key(figure, marks, [short(model.strategy, 60) for model in models], loc="lower left")

    caption = (
        "How well each strategy chooses, with its 95% interval, and how well it fits the answers."
    )
    return Chart("score-against-fit", caption, (WIDTH, 3.6 + key), draw)
