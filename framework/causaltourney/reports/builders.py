"""Which function builds the report of each kind of result.

A new kind needs ``@shown`` on its class, and a line here or, in a plugin, a method ``report``.
"""

from collections.abc import Callable
from typing import Any

from causaltourney.analysis.advice.answer import Advice
from causaltourney.analysis.challenge import Challenge
from causaltourney.analysis.checkup.examining import Checkup
from causaltourney.analysis.compare import Comparison
from causaltourney.analysis.effects import Effects
from causaltourney.analysis.explain import Explanation
from causaltourney.analysis.maps.winners import WinnerMap
from causaltourney.analysis.people.designs import Design
from causaltourney.analysis.people.fits import Fit
from causaltourney.analysis.people.group import GroupSelection
from causaltourney.analysis.people.simulation import SimulatedAnswers
from causaltourney.analysis.replay import Replay
from causaltourney.contracts.report import Report
from causaltourney.contracts.scenario import Scenario, Worlds
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import InputError
from causaltourney.formats.people.stimuli import Stimuli
from causaltourney.formats.tables import read_table
from causaltourney.formats.tables.table import DataTable
from causaltourney.model.actions import Actions
from causaltourney.model.ensemble import Ensemble
from causaltourney.model.network import Network
from causaltourney.problems.data import Data
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.problem import Problem
from causaltourney.reports import catalog, inputs, members
from causaltourney.reports.advice.report import advice_report
from causaltourney.reports.challenges import challenge_report
from causaltourney.reports.checkups import checkup_report
from causaltourney.reports.comparisons import comparison_report
from causaltourney.reports.explanations import explanation_report
from causaltourney.reports.exported import Export
from causaltourney.reports.knowledge import knowledge_report
from causaltourney.reports.maps import map_report
from causaltourney.reports.people.designs import design_report
from causaltourney.reports.people.fits import fit_report
from causaltourney.reports.people.groups import group_report
from causaltourney.reports.queries import affordable_effects_report
from causaltourney.reports.replays import replay_report
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.leaderboards import results_report
from causaltourney.tournament.listing import Listings, Profile, Profiles, profiles
from causaltourney.tournament.ranking import Leaderboard, Standing
from causaltourney.tournament.results import CellResults, Failures, Results
from causaltourney.worlds.world import World

BUILDERS: dict[type, Callable[[Any], Report]] = {
    Actions: inputs.actions_report,
    Advice: advice_report,
    Cell: catalog.cell_report,
    CellResults: members.cells_report,
    Challenge: challenge_report,
    Checkup: checkup_report,
    Comparison: comparison_report,
    Data: inputs.data_report,
    DataTable: inputs.table_report,
    Design: design_report,
    Effects: affordable_effects_report,
    Ensemble: inputs.world_report,
    Explanation: explanation_report,
    Export: inputs.export_report,
    Failures: members.failures_report,
    Fit: fit_report,
    GroupSelection: group_report,
    Knowledge: knowledge_report,
    Leaderboard: members.board_report,
    Listings: catalog.listing_report,
    Network: inputs.world_report,
    Problem: inputs.problem_report,
    Profile: lambda profile: catalog.profiles_report([profile]),
    Profiles: catalog.profiles_report,
    Replay: replay_report,
    Report: lambda report: report,
    Results: results_report,
    Scenario: lambda scenario: catalog.profiles_report(profiles(scenario)),
    SimulatedAnswers: lambda answers: inputs.table_report(read_table(answers)),
    Standing: members.standing_report,
    Stimuli: lambda stimuli: inputs.table_report(stimuli.table),
    Strategy: lambda strategy: catalog.profiles_report(profiles(strategy)),
    WinnerMap: map_report,
    World: inputs.world_report,
    Worlds: lambda worlds: inputs.world_report(worlds.network),
}


def to_report(result: object) -> Report:
    """The report of whatever a function of this package returned, for ``render`` to format."""
    for kind in type(result).__mro__:
        if kind in BUILDERS:
            return BUILDERS[kind](result)
    if callable(build := getattr(result, "report", None)) and isinstance(own := build(), Report):
        return own
    raise InputError(f"there is no report of a {type(result).__name__}")
