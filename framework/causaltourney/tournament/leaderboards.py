"""The report of a tournament."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from causaltourney.contracts.parameters import show
from causaltourney.contracts.report import Command, Report, Section, TextTable
from causaltourney.tournament.numbers import MISSING, assignments, counted, fixed, with_interval
from causaltourney.tournament.outcomes import NOT_PLAYED, TRUTH_ERROR
from causaltourney.tournament.ranking import Leaderboard
from causaltourney.tournament.standings import LEGEND, UNINFORMED, standings_table

if TYPE_CHECKING:
    from causaltourney.tournament.results import FailedTrials, Results

_MOST_VALUES = 7
_MOST_IN_BRIEF = 3
_LETTERS_FOR_NAMES = 56
_MOST_IN_A_GRID = 11


def results_report(results: Results, brief: bool = False) -> Report:
    """The overall leaderboard and the scores by scenario, if there are several; then each one's.

    A ``brief`` report of more than three scenarios stops before their own tables.
    """
    description = results.description
    names = [note.name for note in description.scenarios]
    sections: list[Section] = []
    if len(names) > 1:
        title = f"Overall: the mean of {counted(len(names), 'scenario')}"
        sections += board_sections(results, title, results.leaderboard)
        sections += _grid(results, names)
    if brief and len(names) > _MOST_IN_BRIEF:
        sections.append("Add --details for each scenario's own tables.")
    else:
        sections += (section for name in names for section in _scenario_sections(results, name))
    sections += [*tuning_sections(results), *failure_sections(results)]
    sections += [*results.notes, LEGEND, seed_section(results)]
    title = "Tournament on " + ", ".join(names)
    data = results.to_dict()
    data["notes"] += [f"{one.name}: {text}" for one in description.scenarios for text in one.notes]
    return Report(title, sections, data, results.records())


def board_sections(results: Results, title: str, board: Leaderboard) -> Iterator[Section]:
    """A leaderboard as a table, with notes on what was declined or is left out."""
    yield standings_table(title, board)
    if board.uninformed:
        yield f"{UNINFORMED} did not use what its rivals were told about the graph."
    if not board.has_regrets:
        yield "These goals have different units, so regret has no mean over them."
    if board.unranked:
        yield f"Not ranked: {', '.join(board.unranked)} ({NOT_PLAYED}; name it with --resume)."
    reasons: dict[str, dict[str, None]] = {}
    for (cell, strategy), reason in sorted(results.tallies.declined.items()):
        label = results.tallies.labels[strategy]
        if cell in board.cells and label not in board.unranked:
            reasons.setdefault(reason, {})[label] = None
    if reasons:
        yield "A cell that a strategy declined counts as a guess."
    if len({results.description.cells[cell].scenario for cell in board.cells}) == 1:
        yield from (f"Declined by {', '.join(some)}: {why}." for why, some in reasons.items())


def seed_section(results: Results) -> Section:
    """The seed, with the command that repeats the run if there is one."""
    seed, command = f"Seed {results.description.seed}.", results.description.command
    return Command(f"{seed} To repeat this run:", command) if command else seed


def tuning_sections(results: Results) -> Iterator[Section]:
    """The best setting of each strategy that was swept."""
    if best := results.best_settings:
        rows = [(one.strategy, with_interval(one.score, 1)) for one in best]
        yield TextTable("Best settings, on fresh trials", ("Strategy", "Score [95% CI]"), rows)
        yield (
            "The top one of several settings owes part of its score to luck. "
            "So each is picked on half of the trials, and scored here on the other half."
        )


def failure_sections(results: Results) -> Iterator[Section]:
    """Each strategy's failures, by cause, with the command that replays the first."""
    causes: dict[tuple[str, str], list[FailedTrials]] = {}
    for failure in results.failures:
        causes.setdefault((failure.strategy, failure.message), []).append(failure)
    for (strategy, message), places in causes.items():
        first, count = places[0], counted(sum(place.count for place in places), "trial")
        where = f"{first.scenario}, trial {first.trial}"
        text = f"{strategy} failed in {count}, first in {where}: {message}"
        yield Command(text, first.replay) if first.replay else text


def _scenario_sections(results: Results, scenario: str) -> Iterator[Section]:
    cells, swept = results.select(scenario), results.swept(scenario)
    board, first = results.ranking(cells), results.description.cells[cells[0]]
    title = f"{scenario}: {counted(len(cells), 'cell')} of {counted(first.trials, 'trial')}"
    yield from board_sections(results, title, board)
    if goal := results.description.scenario(scenario).goal:
        yield f"The goal is to {goal}."
    means = (results.tallies.world_diagnostics[cell].values() for cell in cells)
    if error := max(mean.get(TRUTH_ERROR, 0) for mean in means):
        yield f"The true values are estimates, with standard errors of up to about {error:.2g}."
    yield from results.description.scenario(scenario).notes
    if fixed_params := {k: value for k, value in first.params.items() if k not in swept}:
        yield f"Fixed: {assignments(fixed_params)}."
    if level := sum(not results.tallies.guess_regret[cell].any() for cell in board.cells):
        where = "" if level == len(cells) else f"In {counted(level, 'cell')}, "
        yield f"{where}all actions are equally good, so there is no score.".capitalize()
    budgeted = any(results.description.cells[cell].params["budget"] for cell in cells)
    if budgeted and (spending := _spending(results, scenario, board)).rows:
        yield spending
    for name, values in swept.items():
        if len(values) > _MOST_VALUES:
            last = len(values) - 1
            values = [values[round(at * last / (_MOST_VALUES - 1))] for at in range(_MOST_VALUES)]
        boards = [results.ranking(results.select(scenario, **{name: value})) for value in values]
        if rows := _score_rows(board, boards, 1):
            yield TextTable(f"Score by {name}", ("Strategy", *map(show, values)), rows)


def _grid(results: Results, names: list[str]) -> Iterator[Section]:
    """Each strategy's score in each scenario. Where their names do not fit, they are numbered."""
    boards = [results.ranking(results.select(name)) for name in names]
    named = sum(max(len(name), 6) + 1 for name in names) <= _LETTERS_FOR_NAMES
    heads = names if named else [str(number) for number in range(1, len(names) + 1)]
    tables = -(-len(names) // _MOST_IN_A_GRID)
    step = -(-len(names) // tables)
    for some in (slice(start, start + step) for start in range(0, len(names), step)):
        rows = _score_rows(results.leaderboard, boards[some], int(named), mark="*")
        yield TextTable("Score by scenario", ("Strategy", *heads[some]), rows)
        if not named:
            yield ", ".join(map("=".join, zip(heads[some], names[some], strict=True))) + "."
    if results.tallies.declined:
        yield f"{MISSING} marks a scenario that was not played, and * one that was in part."


def _score_rows(
    whole: Leaderboard, parts: list[Leaderboard], digits: int, mark: str = ""
) -> list[list[str]]:
    """A row for each strategy that has a score in any part, marked where it declined some cells."""

    def texts(part: Leaderboard) -> dict[str, str]:
        return {
            one.strategy: mark * (one.cells_played < len(part.cells))
            + fixed(one.score.value, digits)
            for one in part.standings
            if one.score and one.cells_played
        }

    by_part = list(map(texts, parts))
    scored = [label for label in whole.labels if any(label in part for part in by_part)]
    return [[label, *(part.get(label, MISSING) for part in by_part)] for label in scored]


def _spending(results: Results, scenario: str, board: Leaderboard) -> TextTable:
    rows = []
    for standing in board.standings:
        means = [
            row.diagnostics
            for row in results.cells
            if (row.scenario, row.strategy) == (scenario, standing.strategy)
            and "rows_spent" in row.diagnostics
        ]
        spent, lost = (sum(m[key] for m in means) for key in ("rows_spent", "experiment_regret"))
        if spent:
            rows.append(
                (standing.strategy, fixed(spent / len(means), 1), fixed(lost / len(means), 2))
            )
    columns = ("Strategy", "Rows spent", "Regret while experimenting")
    return TextTable("Experiments: means for a trial that has a budget", columns, rows)
