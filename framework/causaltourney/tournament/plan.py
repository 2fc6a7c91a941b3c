"""From a request to the checked cells, entrants and jobs of a run."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from causaltourney.contracts.parameters import show
from causaltourney.contracts.scenario import Scenario
from causaltourney.contracts.strategy import Strategy, Tag
from causaltourney.errors import InputError, TooLarge, unknown
from causaltourney.problems.goal import Goal
from causaltourney.problems.inquiries import WhichGraph
from causaltourney.shell import command_line
from causaltourney.tournament.blocks import Block, preview
from causaltourney.tournament.cells import MAX_CELLS, Cell, grid_cells, one_cell
from causaltourney.tournament.description import CellNote, Description, ScenarioNote, StrategyNote
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.lookup import (
    ScenarioSource,
    StrategySource,
    find_cell,
    find_scenarios,
    find_strategies,
    is_suite,
    listed,
)

MAX_TRIALS = 10**9
MAX_ENTRANTS = 200
Settings = Mapping[str, object]
"""A value, or a list of values, for each parameter. A strategy's may be ``STRATEGY.NAME``."""


@dataclass(frozen=True)
class Plan:
    """The cells and the entrants of a run, in the order of its ``description``."""

    cells: tuple[Cell, ...]
    entrants: tuple[Strategy, ...]
    description: Description

    def jobs(self) -> Iterator[Job]:
        """Every block of every cell. Jobs that share worlds are neighbours."""
        sharing: dict[str, list[int]] = {}
        for index, note in enumerate(self.description.cells):
            sharing.setdefault(note.worlds, []).append(index)
        everyone = tuple(range(len(self.entrants)))
        for indices in sharing.values():
            note = self.description.cells[indices[0]]
            for block, start in enumerate(range(0, note.trials, note.block_size)):
                trials = min(note.block_size, note.trials - start)
                yield from (Job(i, block, note.block_size, trials, everyone) for i in indices)


def plan_run(
    scenarios: ScenarioSource | Iterable[ScenarioSource],
    strategies: StrategySource | Iterable[StrategySource] = (),
    settings: Settings | None = None,
    trials: int | None = None,
    seed: int = 0,
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
    limits: Sequence[str] = (),
) -> Plan:
    """Resolve and check a request, without playing anything.

    ``limits`` are the command-line words that set the limits on strategies.
    """
    if trials is not None and not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials must be from 1 to {MAX_TRIALS:,}, not {trials}")
    scenarios, strategies = listed(scenarios), listed(strategies)
    found, swept = find_scenarios(scenarios, target, levers), _swept(settings or {})
    cells = [
        cell
        for scenario in found
        for cell in grid_cells(scenario, _own(swept, scenario.name, scenario.all_parameters), seed)
    ]
    if len(cells) > MAX_CELLS:
        raise TooLarge(f"{len(cells):,} cells; the limit is {MAX_CELLS:,}")
    samples: dict[str, Block] = {}
    for cell in cells:
        if cell.worlds_key not in samples:
            samples[cell.worlds_key] = preview(cell)
    met = [_needs_met(cell, samples[cell.worlds_key]) for cell in cells]
    entrants = sweep(find_strategies(strategies, met), swept, found)
    notes = []
    for cell in cells:
        sample, name = samples[cell.worlds_key], cell.scenario.name
        sample.check_feasible(cell)
        size, count = sample.world.block_size, trials or cell.scenario.trials
        notes.append(CellNote(name, dict(cell.params), cell.worlds_key, size, count))
    sizes = {
        cell.key: (note.trials, len(samples[cell.worlds_key].told))
        for cell, note in zip(cells, notes, strict=True)
    }
    for entrant in entrants:
        entrant.check_cells(sizes)
    shown = {cell.scenario: samples[cell.worlds_key] for cell in cells}
    named = scenarios if all(map(is_suite, scenarios)) else found
    description = Description(
        seed,
        tuple(ScenarioNote.of(scenario, sample) for scenario, sample in shown.items()),
        tuple(notes),
        tuple(map(StrategyNote.of, entrants)),
        _command(named, strategies, swept, trials, seed, limits),
    )
    return Plan(tuple(cells), tuple(entrants), description)


def plan_cell(
    scenario: ScenarioSource,
    strategies: StrategySource | Iterable[StrategySource] = (),
    settings: Settings | None = None,
    seed: int = 0,
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
) -> tuple[Cell, list[Strategy]]:
    """One cell and its entrants. A parameter that is not set takes its grid's last value."""
    found, swept = find_cell(scenario, {}, seed, target, levers).scenario, _swept(settings or {})
    own = _own(swept, found.name, found.all_parameters)
    cell = one_cell(found, {name: values[-1] for name, values in own.items()}, seed)
    roster = find_strategies(strategies, [_needs_met(cell, preview(cell))])
    return cell, sweep(roster, swept, [found])


def _needs_met(cell: Cell, sample: Block) -> set[Tag]:
    offered = {
        Tag.NEEDS_BUDGET: bool(cell.budget),
        Tag.NEEDS_NUMBERS: any(variable.numeric for variable in sample.world.variables),
        Tag.NEEDS_HYPOTHESES: isinstance(sample.goal, WhichGraph),
    }
    return {need for need, met in offered.items() if met}


def sweep(
    roster: Sequence[Strategy], settings: Settings, scenarios: Sequence[Scenario] = ()
) -> list[Strategy]:
    """An entrant for each combination of each strategy's settings.

    A bare name goes to the scenarios if any has it, and otherwise to the strategies that do.
    """
    taken = {name for scenario in scenarios for name in scenario.all_parameters}
    known = taken | {f"{s.name}.{name}" for s in scenarios for name in s.all_parameters}
    known |= {key for s in roster for name in s.parameters for key in (name, f"{s.name}.{name}")}
    swept = _swept(settings)
    for key in swept.keys() - known:
        raise unknown(
            "parameter", key, sorted(name for name in known if ("." in name) == ("." in key))
        )
    swept = {key: values for key, values in swept.items() if key not in taken}
    entrants: list[Strategy] = []
    for strategy in roster:
        own = _own(swept, strategy.name, strategy.parameters)
        combinations = itertools.islice(itertools.product(*own.values()), MAX_ENTRANTS + 1)
        varied = replace(strategy, swept=_varied(strategy, own))
        variants = (varied.using(**dict(zip(own, some, strict=True))) for some in combinations)
        entrants += {variant.label: variant for variant in variants}.values()
    if not entrants:
        raise InputError("there is no strategy to play")
    if len(entrants) > MAX_ENTRANTS:
        raise TooLarge(f"more than {MAX_ENTRANTS} entrants")
    label, count = Counter(entrant.label for entrant in entrants).most_common(1)[0]
    if count > 1:
        raise InputError(f"two strategies are named {label!r}; rename one")
    return entrants


def split_settings(
    settings: Settings, scenarios: Sequence[Scenario]
) -> tuple[dict[str, list[object]], dict[str, list[object]]]:
    """The values of the scenarios' parameters, and those of the rest."""
    own = {
        key for s in scenarios for name in s.all_parameters for key in (name, f"{s.name}.{name}")
    }
    swept = _swept(settings).items()
    return {k: v for k, v in swept if k in own}, {k: v for k, v in swept if k not in own}


def _varied(strategy: Strategy, values: Mapping[str, list[object]]) -> tuple[str, ...]:
    """The parameters that take several values."""
    declared = strategy.parameters
    distinct = {key: {declared[key].parse(key, v) for v in some} for key, some in values.items()}
    return tuple(key for key, some in distinct.items() if len(some) > 1)


def _swept(settings: Settings) -> dict[str, list[object]]:
    swept = {}
    for key, values in settings.items():
        owner, dot, name = key.rpartition(".")
        swept[owner + dot + name.replace("-", "_")] = several = listed(values)
        if not several:
            raise InputError(f"{key} needs at least one value")
    return swept


def _own(
    swept: Mapping[str, list[object]], owner: str, names: Iterable[str]
) -> dict[str, list[object]]:
    """The settings that apply to one scenario or strategy."""
    keys = ((name, key) for name in names for key in (name, f"{owner}.{name}"))
    return {name: swept[key] for name, key in keys if key in swept}


def _command(
    scenarios: Sequence[Scenario | str],
    strategies: Sequence[StrategySource],
    swept: Mapping[str, list[object]],
    trials: int | None,
    seed: int,
    limits: Sequence[str],
) -> str | None:
    selected = [("--scenario", s) if isinstance(s, str) else s.arguments for s in scenarios]
    if not all(selected) or not all(isinstance(s, str | os.PathLike) for s in strategies):
        return None
    words = ["causaltourney", "run", *itertools.chain.from_iterable(selected)]
    for source in strategies:
        words += ["--strategy", str(source)]
    for key, values in swept.items():
        words += ["--set", f"{key}={','.join(map(show, values))}"]
    words += ["--trials", str(trials)] if trials else []
    return command_line([*words, *limits, "--seed", str(seed)])
