"""A randomised trial as a scenario, and the command-line words that stand for it."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from causaltourney.contracts.parameters import Parameter
from causaltourney.contracts.scenario import Draw, Scenario, Worlds
from causaltourney.errors import InputError, at
from causaltourney.formats.tables import TableSource, read_table
from causaltourney.formats.tables.table import find
from causaltourney.formats.trials.notes import baseline_notes, truth_notes
from causaltourney.formats.trials.reading import read_trial
from causaltourney.model.actions import every_setting
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge
from causaltourney.worlds.trial import RandomizedTrial, TrialWorlds

_MOST_CONFOUNDING = 3.0
_MOST_USUAL_SAMPLES = 10_000
_SINGLE_OPTIONS = ("randomized", "sheet", "encoding", "decimal")
_CONFOUNDING = (
    "How strongly prospects decide the arm: at c, an arm is up to exp(2c) times as common among "
    "the best as among the worst."
)
_HIDDEN = "How many confounders are kept from strategies, the strongest first."


@dataclass(frozen=True, eq=False)
class _Sampler:
    trial: RandomizedTrial
    goal: Goal

    def __call__(self, draw: Draw, confounding: float, hidden: int) -> Worlds:
        trial, actions = self.trial, every_setting([self.trial.arm])
        costs = self.goal.costs(actions)
        worlds = TrialWorlds(trial, draw.size, draw.rng, confounding, hidden, costs)
        names = [variable.name for variable in worlds.variables]
        is_arm = np.array([name == trial.arm.name for name in names])
        ranks = is_arm + 2 * np.isin(names, [variable.name for variable in trial.outcomes])
        # Any two columns may share an unrecorded cause, but the arm has only the baseline's.
        confounded = np.outer(~is_arm, ~is_arm) | bool(hidden)
        return Worlds(
            worlds,
            self.goal,
            actions,
            Knowledge.from_ranks(names, self.goal.variables, ranks, confounded),
            recording=worlds.recording,
            most_samples=trial.supply(confounding),
        )


def trial_scenario(
    table: TableSource,
    randomized: str,
    target: str | Goal,
    before: str | Sequence[str] = (),
    *,
    numeric: str | Sequence[str] = (),
    name: str | None = None,
    **options: Any,
) -> Scenario:
    """The scenario of choosing an arm from confounded samples of a randomised trial's rows.

    ``table`` is a file, a data frame or a mapping of columns. ``randomized`` names the column of
    arms, and ``before`` those that were settled earlier, which become the confounders. ``target``
    is an event or a ``Goal``; the truth is each arm's mean of it in the whole trial. Strategies
    see no other column. ``numeric`` is as in ``Problem.from_rows``, ``name`` replaces the file's,
    and the ``options`` are those of ``read_table``.
    """
    rows = read_table(table, wanted=[randomized], **options)
    with at(rows.source):
        arm = find("column", randomized, rows.names)
        before, numeric = rows.listed(before), rows.listed(numeric)
        trial, goal, left_out = read_trial(rows, arm, Goal.of(target), before, numeric)
    path = os.fspath(table) if isinstance(table, str | os.PathLike) else ""
    notes = (*truth_notes(trial, goal), *baseline_notes(trial), *left_out, *rows.notes)
    summary = (
        f"From samples of a randomised trial's {len(trial.arms):,} rows, choose the {arm} to "
        f"{goal}. Each trial shuffles the labels of the arms that cost the same."
    )
    most = _MOST_CONFOUNDING if before else 0.0
    stated = {"randomized": arm, "before": before, "numeric": numeric, **options}
    return Scenario(
        name or Path(path.removesuffix(".gz")).stem or "trial",
        _Sampler(trial, goal),
        "\n\n".join([summary, *notes]),
        "Keith, Feldman, Jurgens, Bragg & Bhattacharya (2023), for the sampling",
        {
            "confounding": Parameter(_CONFOUNDING, 0, most, default=min(1.0, most)),
            "hidden": Parameter(_HIDDEN, 0, len(before), default=0),
        },
        {"samples": [_usual_samples(trial)]},
        trials=100,
        origin=path,
        arguments=("--scenario", path, *_words(stated), *goal.arguments) * bool(path and not name),
        digest=_digest(trial, goal),
        notes=notes,
    )


def trial_from_options(path: str, goal: Goal | None, given: Mapping[str, list[str]]) -> Scenario:
    """The scenario of a table, from each option's values. Options of other kinds are ignored."""
    if goal is None:
        needs = "add --target EVENT, --maximize, --minimize or --utility"
        raise InputError(f"{path}: a trial needs a goal; {needs}")
    names = (*_SINGLE_OPTIONS, "before", "numeric", "labels", "numbers", "missing", "skip")
    options: dict[str, Any] = {name: given[f"--{name}"] for name in names if f"--{name}" in given}
    for name in (name for name in _SINGLE_OPTIONS if name in options):
        if len(set(options[name])) > 1:
            raise InputError(f"--{name} takes one value, not {len(options[name])}")
        options[name] = options[name][0]
    return trial_scenario(path, target=goal, **options)


def _words(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, given in options.items():
        values = [given] if isinstance(given, str) else [*map(str, given or ())]
        if name in ("before", "numeric") and values and not any("," in v for v in values):
            values = [",".join(values)]
        words += [word for value in values for word in (f"--{name}", value)]
    return words


def _usual_samples(trial: RandomizedTrial) -> int:
    """A round number that leaves samples unlike each other, and that any confounding can supply."""
    rows = min(trial.arm.size * int(trial.sizes.min()) // 4, trial.supply(_MOST_CONFOUNDING))
    unit: int = 10 ** (len(str(rows)) - 1)
    return min(rows // unit * unit, _MOST_USUAL_SAMPLES)


def _digest(trial: RandomizedTrial, goal: Goal) -> str:
    variables = (*trial.baseline, trial.arm, *trial.outcomes)
    digest = hashlib.sha256(repr((variables, goal)).encode())
    for variable in variables:
        digest.update(np.nan_to_num(trial.columns[variable.name], nan=np.inf).tobytes())
    return digest.hexdigest()
