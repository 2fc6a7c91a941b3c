"""What the strategies make of the table, and how often each is right in worlds that fit it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from causaltourney.analysis.advice.answer import Opinion, Simulation
from causaltourney.analysis.advice.reduction import ReducedStudy
from causaltourney.arrays import Floats
from causaltourney.contracts.catalog import describe
from causaltourney.contracts.scenario import Scenario
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import Declined
from causaltourney.problems.problem import Problem
from causaltourney.tournament.execution import ExecutionOptions
from causaltourney.tournament.results import Results
from causaltourney.tournament.runner import Progress, run_study

MOST_ROWS = 20_000
"""The most rows that one world's data set has."""
_ROWS_IN_ALL = 10**6
_FAILED = "failed: "
_OWN = " on the table"


class _OnTheTable:
    """A strategy's scores on the user's rows, whatever the trial. Entered in the tournament, it is
    guarded against crashes and hangs like any other."""

    def __init__(self, strategy: Strategy, reduced: ReducedStudy, seed: int) -> None:
        self._strategy, self._reduced, self._seed = strategy, reduced, seed
        self._scores: Floats | None = None

    def __call__(self, problem: Problem) -> Floats:
        if self._scores is None:
            try:
                self._scores = self._strategy(self._reduced.problem(self._seed))
            except Declined:
                raise
            except Exception as error:
                raise Declined(_FAILED + describe(error)) from None
        return np.repeat(self._scores, problem.trials, axis=0)


def simulate(
    reduced: ReducedStudy,
    strategies: Sequence[Strategy],
    trials: int | None,
    seed: int,
    progress: Progress | None,
    execution: ExecutionOptions,
) -> Simulation:
    """Play the strategies on the table itself and in ``trials`` worlds."""
    rows = min(int(reduced.counts.sum()), MOST_ROWS)
    trials = trials or int(np.clip(_ROWS_IN_ALL // rows, 50, 200))
    scenario = Scenario("worlds that fit the table", reduced.worlds, grid={"samples": [rows]})
    own = [
        Strategy(s.label + _OWN, _OnTheTable(s, reduced, seed), batched=True) for s in strategies
    ]
    results = run_study(
        scenario,
        [*strategies, *own],
        trials=trials,
        seed=seed,
        progress=progress,
        **execution,
    )
    opinions = [_opinion(results, reduced, strategy.label) for strategy in strategies]
    opinions.sort(key=lambda opinion: (-(opinion.accuracy or 0), opinion.strategy))
    return Simulation(tuple(opinions), trials, rows, tuple(v.name for v in reduced.variables))


def _opinion(results: Results, reduced: ReducedStudy, label: str) -> Opinion:
    standing = next(cell.standing for cell in results.cells if cell.strategy == label)
    accuracy, regret = (
        (standing.accuracy.value, standing.regret.value) if standing else (None, None)
    )
    outcome = results.blocks[0][0].outcomes[label + _OWN]
    opinion = Opinion(label, (), accuracy, regret, failed=bool(standing and standing.failures))
    if outcome.declined is not None:
        return replace(
            opinion, failed=outcome.declined.startswith(_FAILED), problem=outcome.declined
        )
    if outcome.shares is None or outcome.failed.all():
        return replace(opinion, failed=True, problem=_FAILED + outcome.failures[0].message)
    shares = outcome.shares[outcome.failed.argmin()]
    return replace(
        opinion, choices=tuple(reduced.actions[at].label for at in np.flatnonzero(shares))
    )
