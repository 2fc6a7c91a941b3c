"""Before a run is added to: replaying some of its trials, to see that they come out the same."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.contracts.scenario import Scenario
from causaltourney.errors import InputError
from causaltourney.problems.goal import OPTIONS, Goal
from causaltourney.tournament.cells import Cell, one_cell
from causaltourney.tournament.description import Description, ScenarioNote
from causaltourney.tournament.execution import Execution
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.lookup import find_scenarios
from causaltourney.tournament.outcomes import GIVEN_UP, Outcome, Played
from causaltourney.tournament.plan import Plan
from causaltourney.tournament.playing import play_jobs
from causaltourney.tournament.progress import Progress
from causaltourney.tournament.referee import Referee
from causaltourney.tournament.saved.blocks import Contents
from causaltourney.tournament.saved.folder import Folder
from causaltourney.tournament.saved.manifest import ELSEWHERE

_SECONDS = 2.0
"""The time to spend on replaying each strategy, by its saved speed."""
_FEWEST = 3
"""The trials that are replayed in each cell, however slow the strategy."""


def verify(
    plan: Plan, folder: Folder, saved: Description, execution: Execution, progress: Progress
) -> None:
    """Refuse unless the plan's scenarios and strategies repeat the first trials of saved cells.

    Strategies are also replayed in the saved scenarios that the plan does not name, as far as those
    can be found again as they were.
    """
    labels = [entrant.label for entrant in plan.entrants]
    named = {cell.scenario.name: cell.scenario for cell in plan.cells}
    held = {number: folder.contents(number, 0) for number in range(len(saved.cells))}
    cells = _cells(named, saved, held, labels)
    unchecked = {
        label: saved.cells[number].scenario
        for number, contents in held.items()
        for label, one in contents.strategies.items()
        if label in labels and one.declined is None
    }
    numbers, sizes = list(cells), [saved.cells[number].block_size for number in cells]
    jobs = list(_jobs([held[number] for number in numbers], sizes, labels))
    referee = Referee(list(cells.values()), plan.entrants, keep=True, timed=False, saved=True)
    replaying = Progress(progress.advance, progress.say, progress.compiling)
    for job, replayed in play_jobs(referee, lambda: iter(jobs), execution, replaying):
        number = numbers[job.cell]
        before, name = folder.read_block(number, 0, whole=False), saved.cells[number].scenario
        if not _same_worlds(before.head(job.trials), replayed):
            if name not in named:
                continue
            cause = "its saved worlds or data come out otherwise"
            raise InputError(f"scenario {name} has changed since: {cause}; {ELSEWHERE}")
        for label, outcome in replayed.outcomes.items():
            if difference := _difference(before.outcomes[label], outcome):
                cause = f"strategy {label} has changed since, or does not repeat itself"
                advice = f"rename it, leave it out, or {ELSEWHERE}"
                raise InputError(f"{cause}: in {name}, {difference}; {advice}")
            if outcome.declined is None:
                unchecked.pop(label, None)
    for label, name in unchecked.items():
        cause = f"strategy {label} can be checked only in a scenario that it has played"
        raise InputError(f"{cause}; name {name} too, as it was")


def _cells(
    named: Mapping[str, Scenario],
    saved: Description,
    held: Mapping[int, Contents],
    labels: Sequence[str],
) -> dict[int, Cell]:
    """The saved cells to replay, by their numbers."""
    cells, find_again = {}, cache(_find_again)
    for number, note in enumerate(saved.cells):
        scenario, players = named.get(note.scenario), held[number].strategies.keys()
        if scenario is None and players & set(labels):
            scenario = find_again(saved.scenario(note.scenario))
        if scenario is None or not players:
            continue
        try:
            cells[number] = one_cell(scenario, note.params, saved.seed)
        except InputError as error:
            if note.scenario in named:
                raise InputError(f"scenario {note.scenario} has changed since: {error}") from None
    return cells


def _find_again(note: ScenarioNote) -> Scenario | None:
    """A saved scenario that is installed or is data. A saved run never causes a file to be run."""
    words = list(zip(note.arguments[::2], note.arguments[1::2], strict=False))
    given = {option: [v for o, v in words if o == option] for option, _ in words}
    source = given.get("--scenario", [""])[0]
    if not source or ".py" in source.lower():
        return None
    try:
        stated = {key: given[option] for key, option in OPTIONS.items() if option in given}
        goal = Goal(**stated) if stated else None
        if "--randomized" in given:
            from causaltourney.formats.trials.scenario import trial_from_options

            found = [trial_from_options(source, goal, given)]
        else:
            found = find_scenarios(source, goal, given.get("--lever", ()))
    except InputError:
        return None
    return next((scenario for scenario in found if scenario.name == note.name), None)


def _jobs(held: Sequence[Contents], sizes: Sequence[int], labels: Sequence[str]) -> Iterator[Job]:
    """For each cell, jobs on as many of its first trials as each strategy has time for."""
    cells = Counter(label for contents in held for label in contents.strategies)
    for cell, (contents, size) in enumerate(zip(held, sizes, strict=True)):
        spans, crashes = {}, {}
        for entrant, label in enumerate(labels):
            if saved := contents.strategies.get(label):
                share = _SECONDS / cells[label] / max(saved.seconds, 1e-9)
                count = saved.trials if saved.declined else max(_FEWEST, int(saved.trials * share))
                spans[entrant] = range(min(count, saved.trials))
                crashes[entrant] = tuple(failure for failure in saved.failures if failure.crash)
        yield Job(cell, 0, size, contents.trials, tuple(spans), spans, crashes)


def _same_worlds(before: Played, now: Played) -> bool:
    if before.witness and now.witness:
        old, new = (np.array(one.numbers) for one in (before.witness, now.witness))
        if before.witness.digest != now.witness.digest or old.shape != new.shape:
            return False
        if _differ(old, new).any():
            return False
    return not _differ(np.array(before.baselines), np.array(now.baselines)).any()


def _difference(before: Outcome, now: Outcome) -> str | None:
    """How a strategy's replayed trials differ from the saved ones, if they do."""
    if (before.declined is None) != (now.declined is None):
        return "it now plays a cell that it declined" if before.declined else "it now declines"
    at = slice(0 if now.declined else len(now.span))
    differs = before.choice[at] != now.choice[at]
    for name in ("accuracy", "regret", "top_score"):
        differs |= _differ(getattr(before, name)[at], getattr(now, name)[at])
    for lost in (one for one in before.failures if one.crash or one.message == GIVEN_UP):
        differs[lost.start : lost.stop] = False
    if not differs.any():
        return None
    trial = int(differs.argmax())
    failure = next((one for one in now.failures if one.start <= trial < one.stop), None)
    how = f"fails ({failure.message})" if failure else "comes out otherwise"
    return f"trial {trial} now {how}"


def _differ(saved: Floats, now: Floats) -> Bools:
    """Beyond rounding, which varies with the machine. A saved NaN differs from nothing."""
    differs: Bools = ~(np.isclose(saved, now, rtol=1e-6, atol=1e-9) | np.isnan(saved))
    return differs
