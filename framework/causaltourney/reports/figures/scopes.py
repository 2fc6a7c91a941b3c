"""A run, divided into what the page and the exported figures both show."""

from dataclasses import replace

from causaltourney.reports.figures.chart import Chart
from causaltourney.reports.figures.standings import frugality_chart
from causaltourney.reports.figures.sweeps import sweep_chart
from causaltourney.reports.view import SCENARIO, View
from causaltourney.tournament.results import Results


def strategy_tags(results: Results) -> dict[str, str]:
    """For each strategy, a word that is safe in any markup."""
    return {label: f"s{index}" for index, label in enumerate(results.tallies.labels)}


def scopes(view: View) -> list[View]:
    """A view and, if it has several scenarios, then one of each."""
    each = {} if view.scenario else view.parts[SCENARIO]
    return [view, *(replace(view, scenario=str(name), cells=some) for name, some in each.items())]


def page_charts(view: View) -> list[Chart]:
    """A scenario's curves, and regret against reading."""
    tags = strategy_tags(view.results)
    curves = [sweep_chart(view, name, tags) for name in view.parts] if view.scenario else []
    return list(filter(None, [*curves, frugality_chart(view, tags)]))
