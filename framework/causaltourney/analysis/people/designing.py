"""Designing a study: the stimuli that best tell some strategies apart."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from causaltourney.analysis.people.candidates import Candidates, numbered
from causaltourney.analysis.people.designs import Design
from causaltourney.analysis.people.folder import ANSWERS, write_folder
from causaltourney.analysis.people.models import (
    GUESS,
    Model,
    entrants_of,
    guessing_model,
    refuse_declined,
    strategy_models,
)
from causaltourney.analysis.people.predictions import Predictor
from causaltourney.analysis.people.recovery import Recovery
from causaltourney.analysis.people.selection import Behaviour, select
from causaltourney.analysis.people.simulation import Noise, answer_table
from causaltourney.arrays import Floats
from causaltourney.contracts.parameters import show
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import InputError
from causaltourney.formats.outputs import check_new_folder
from causaltourney.formats.people.stimuli import MAX_STIMULI, Stimuli
from causaltourney.formats.people.stored import StimuliSource, read_stimuli
from causaltourney.problems.goal import Goal
from causaltourney.shell import command_line
from causaltourney.tournament.cells import Cell, check_seed, one_cell
from causaltourney.tournament.lookup import ScenarioSource, StrategySource, find_cell, listed
from causaltourney.tournament.numbers import assignments
from causaltourney.tournament.plan import Settings, split_settings
from causaltourney.tournament.progress import Progress
from causaltourney.tournament.scoring import choice_shares

_ROWS, _SCREENING_DRAWS, _EXAMPLE_PEOPLE = 20, 20, 10
_MOST = {"stimuli": 500, "strategies": 12, "candidates": MAX_STIMULI, "simulated": 2_000}


def design(
    scenario: ScenarioSource | None,
    strategies: StrategySource | Iterable[StrategySource],
    stimuli: int = 20,
    *,
    among: StimuliSource | None = None,
    out: str | os.PathLike[str] | None = None,
    settings: Settings | None = None,
    defaults: bool = False,
    candidates: int = 5_000,
    min_count: int = 2,
    min_lead: float = 0.0,
    balance: bool = True,
    lapse: float | None = None,
    beta: float | None = None,
    sd: float | None = None,
    simulated: int | None = None,
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> Design:
    """Pick so many ``stimuli`` from a scenario's data sets or, with None for it, ``among`` a list.

    A data set has 20 rows unless ``samples`` is set. It must show each lever set and not set
    ``min_count`` times, and the best action must lead by ``min_lead``. With ``balance``, each
    action is the best equally often. See ``simulate_answers`` for ``lapse``, ``beta`` and ``sd``,
    and ``fit`` for ``defaults``. ``out`` is a new folder to write.
    """
    settings, advance = settings or {}, (progress or Progress()).advance
    check_seed(seed)
    if (scenario is None) == (among is None):
        raise InputError("name either a --scenario to search, or a list of stimuli with --among")
    if out is not None:
        check_new_folder(out)
    cell = None if scenario is None else _cell(scenario, settings, seed, target, levers)
    named = entrants_of(listed(strategies), settings, [cell.scenario] if cell else [])
    roster = [one for one in named if one.label != GUESS]
    sizes = {"stimuli": stimuli, "strategies": len(roster), "candidates": candidates}
    for name, size in (sizes | {"simulated": 1 if simulated is None else simulated}).items():
        if not 1 <= size <= _MOST[name]:
            raise InputError(f"{name} must number from 1 to {_MOST[name]:,}, not {size:,}")
    advance(0, 4)
    pool = (
        Candidates.drawn(cell, candidates)
        if cell
        else Candidates.listed(read_stimuli(among, target, levers))
    )
    pool = pool.meeting(min_count, min_lead)
    if len(pool.stimuli) < stimuli:
        raise InputError(
            f"only {len(pool.stimuli):,} different candidates meet the constraints, not {stimuli}"
        )
    noise = Noise.of(pool.stimuli, lapse, beta, sd)
    fixed = None if defaults else settings
    graded = replace(noise, kind=noise.kind.replace("lapse", "softmax")).response(pool.stimuli)
    screened, declined = strategy_models(
        roster, pool.stimuli, graded, fixed, seed, _SCREENING_DRAWS
    )
    refuse_declined(declined)
    if len(screened) == 1 and not screened[0].sides:
        raise InputError("name two strategies to tell apart, or one with a free parameter")
    right = choice_shares(pool.truth) if balance and pool.truth is not None else None
    picks = select(screened, pool.stimuli, noise, stimuli, right)
    agrees, chosen = _agreements(screened, pool.stimuli, noise), pool.take(picks)
    shown = numbered(cell.scenario.name, stimuli, chosen.stimuli.tasks) if cell else chosen.stimuli
    advance(1, 4)
    response = noise.response(shown)
    models = strategy_models(roster, shown, response, fixed, seed)[0]
    simulated = simulated or (200 if all(len(model.sides) < 2 for model in models) else 30)
    recovery = Recovery([*models, guessing_model(shown, response)], shown, noise, simulated, seed)
    confusion = recovery.confusion(stimuli)
    advance(2, 4)
    parameters = tuple(one for model in models for one in recovery.parameters(model))
    advance(3, 4)
    scores = {one.label: Predictor(one, shown, seed).scores({}) for one in roster}
    found = Design(
        f"{cell.scenario.name} ({assignments(cell.params)})" if cell else shown.table.source,
        shown,
        len(pool.stimuli),
        chosen.truth,
        {label: own.mean(axis=0) for label, own in scores.items()},
        {label: _predicted(own, shown, noise) for label, own in scores.items()},
        agrees[..., picks].mean(axis=-1),
        agrees.mean(axis=-1),
        noise,
        simulated,
        confusion,
        parameters,
        recovery.trials_needed(),
        recovery.people_needed(),
    )
    if out is None:
        return found
    write_folder(found, Path(out), answer_table(models, shown, noise, _EXAMPLE_PEOPLE, 1, seed))
    own = split_settings(settings, [cell.scenario] if cell else [])[1]
    return replace(
        found, folder=Path(out), command=_command(Path(out), roster, own, noise, defaults)
    )


def _cell(
    scenario: ScenarioSource,
    settings: Settings,
    seed: int,
    target: str | Goal | None,
    levers: Sequence[str],
) -> Cell:
    usual = find_cell(scenario, {}, seed, target, levers)
    own = {
        key.rpartition(".")[2]: v
        for key, v in split_settings(settings, [usual.scenario])[0].items()
    }
    for name in (name for name, values in own.items() if len(values) > 1):
        raise InputError(f"a design takes one value for {name}")
    given = {"samples": min(usual.samples, _ROWS), "budget": 0} | {k: v[0] for k, v in own.items()}
    return one_cell(usual.scenario, given, seed)


def _agreements(models: Sequence[Model], stimuli: Stimuli, noise: Noise) -> Floats:
    """Whether two strategies agree, with axes (strategies, strategies, stimuli)."""
    usual = [Behaviour.of(model.evidence(model.start), stimuli, noise) for model in models]
    return np.array([[first.agrees(second) for second in usual] for first in usual], float)


def _predicted(scores: Floats, stimuli: Stimuli, noise: Noise) -> Floats:
    return np.asarray(replace(noise, kind="lapse").response(stimuli).evidence(scores)[0])


def _command(
    folder: Path,
    roster: Sequence[Strategy],
    settings: Mapping[str, list[object]],
    noise: Noise,
    defaults: bool,
) -> str | None:
    if not all(one.origin for one in roster):
        return None
    words = ["causaltourney", "fit", str(folder / ANSWERS), "--stimuli", str(folder)]
    for source in dict.fromkeys(one.source for one in roster):
        words += ["--strategy", source]
    for key, values in settings.items():
        words += ["--set", f"{key}={','.join(map(show, values))}"]
    return command_line([*words, "--response", noise.kind, *["--defaults"] * defaults])
