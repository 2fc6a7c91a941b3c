"""One trial of a run, played again in this process."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from causaltourney.arrays import Floats
from causaltourney.model.network import Network
from causaltourney.problems.data import Data
from causaltourney.tournament.blocks import Hand, deal_trial
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.lookup import ScenarioSource, StrategySource
from causaltourney.tournament.outcomes import Outcome
from causaltourney.tournament.plan import plan_cell
from causaltourney.tournament.referee import Referee


@dataclass(frozen=True, eq=False)
class Attempt:
    """A strategy's ``scores`` and ``shares`` of the choice (actions), unless it gave none."""

    strategy: str
    scores: Floats | None
    shares: Floats | None
    regret: float | None
    declined: str | None
    error: BaseException | None


@dataclass(frozen=True, eq=False)
class Replay:
    """The world, the observed data, P(target | do) for each action, and each strategy's attempt."""

    cell: Cell
    trial: int
    world: Network
    data: Data
    target: str
    actions: tuple[str, ...]
    truth: Floats
    attempts: tuple[Attempt, ...]


def replay(
    scenario: ScenarioSource,
    strategies: StrategySource | Iterable[StrategySource] = (),
    *,
    trial: int = 0,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    target: str | None = None,
    levers: Sequence[str] = (),
    on_error: Callable[[BaseException], None] = lambda error: None,
) -> Replay:
    """Play one trial exactly as a run does, but unguarded: nothing stops a hang or a crash.

    A parameter that is not set takes its grid's last value. ``on_error`` is called with each
    exception that a strategy raises.
    """
    cell, entrants = plan_cell(scenario, strategies, settings, seed, target, levers)
    deal, position = deal_trial(cell, trial)
    errors: list[BaseException] = []
    referee, attempts = (
        Referee([cell], entrants, keep=True, on_error=errors.append, timed=False),
        [],
    )
    for index, entrant in enumerate(entrants):
        job = Job(
            0, deal.block, deal.size, position + 1, (index,), {index: range(position, position + 1)}
        )
        outcome = referee.play(job).outcomes[entrant.label]
        attempts.append(_attempt(entrant.label, outcome, errors.pop() if errors else None))
        if attempts[-1].error:
            on_error(attempts[-1].error)
    span = next(span for span in deal.batches(cell) if position < span.stop)
    data, world = (
        Hand(cell, deal, span).data.trial(position - span.start),
        deal.ensemble.world(position),
    )
    labels, goal = tuple(map(str, deal.told)), world.label(deal.worlds.target)
    return Replay(cell, trial, world, data, goal, labels, deal.truth[position], tuple(attempts))


def _attempt(label: str, outcome: Outcome, error: BaseException | None) -> Attempt:
    if outcome.declined is not None or outcome.scores is None or outcome.shares is None:
        return Attempt(label, None, None, None, outcome.declined, None)
    scores, shares = (None, None) if error else (outcome.scores[-1], outcome.shares[-1])
    return Attempt(label, scores, shares, float(outcome.regret[-1]), None, error)
