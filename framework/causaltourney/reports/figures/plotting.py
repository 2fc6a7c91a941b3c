"""Choosing among the figures of a run, or of another result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Unpack

from causaltourney.errors import InputError, unknown
from causaltourney.reports.figures.chart import Chart
from causaltourney.reports.figures.graphs import graph_chart
from causaltourney.reports.figures.matrices import head_to_head_chart, scenarios_chart
from causaltourney.reports.figures.scopes import scopes, strategy_tags
from causaltourney.reports.figures.standings import frugality_chart, leaderboard_chart
from causaltourney.reports.figures.sweeps import sweep_chart
from causaltourney.reports.view import SCENARIO, Choices, View
from causaltourney.tournament.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEW = ("leaderboard", SCENARIO)
"""The figures that are written of several scenarios, unless more are asked for."""


def plot(
    result: object,
    figure: str | None = None,
    *,
    size: tuple[float, float] | None = None,
    title: str | None = None,
    **choices: Unpack[Choices],
) -> Figure:
    """One figure of a result, as a matplotlib figure. ``size`` is in inches; ``title`` may be "".

    Of a run, ``figure`` is ``leaderboard`` (the default), a swept parameter's name, ``scenario``,
    ``head-to-head``, ``reading`` or ``graph``, and the ``choices`` say what it shows. Of any other
    result, it names one of the pictures of its report, by default the first.
    """
    if isinstance(result, Results):
        view = View.of(result, **choices)
        if len(view.measures) > 1:
            raise InputError("one figure shows one measure")
        (chart,) = chosen_charts(view, [figure or "leaderboard"])
        return chart.adjusted(size, title).figure()
    from causaltourney.reports.builders import to_report

    kind, pictures = type(result).__name__, to_report(result).pictures
    charts = {one.name: one for one in pictures if isinstance(one, Chart)}
    if choices:
        raise InputError(f"{next(iter(choices))} applies to the figures of a run, not of {kind}")
    if not charts:
        raise InputError(f"this {kind} has no figure")
    if figure and figure not in charts:
        raise unknown("figure", figure, charts)
    return charts[figure or next(iter(charts))].adjusted(size, title).figure()


def chosen_charts(view: View, figures: Sequence[str] = (), details: bool = False) -> list[Chart]:
    """The named figures, or the usual ones, for each measure. ``details`` adds each scenario's."""
    parts = scopes(view) if details else [view]
    usual = _FEW if not (view.scenario or details) else None
    charts: dict[str, Chart] = {}
    known: dict[str, object] = {}
    drawn = set()
    for part in parts:
        for measured in part.each_measure():
            known |= (offered := _offered(measured))
            for name in figures or usual or offered:
                if name in offered and (chart := offered[name]()):
                    charts[chart.name] = chart
                    drawn.add(name)
    for name in figures:
        if name not in known:
            hint = "" if view.scenario or details else ". Others need one scenario to be chosen"
            raise InputError(f"{unknown('figure', name, known)}{hint}")
        if name not in drawn:
            raise InputError(f"the figure {name!r} has nothing to show of these strategies")
    return list(charts.values())


def _offered(view: View) -> dict[str, Callable[[], Chart | None]]:
    """What draws each figure of a view."""
    tags = strategy_tags(view.results)
    found: dict[str, Callable[[], Chart | None]] = {
        "leaderboard": partial(leaderboard_chart, view),
        "head-to-head": partial(head_to_head_chart, view),
        "reading": partial(frugality_chart, view, tags),
    }
    if not view.scenario:
        return found | {SCENARIO: partial(scenarios_chart, view)}
    note = view.results.description.scenario(view.scenario)
    found["graph"] = partial(graph_chart, note, view.label(note.name))
    for name in view.parts:
        found[f"by-{name}" if name in found else name] = partial(sweep_chart, view, name, tags)
    return found
