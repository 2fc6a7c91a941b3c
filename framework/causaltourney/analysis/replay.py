"""One trial of a run, played again in this process."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from causaltourney.arrays import Floats, take
from causaltourney.display import shown
from causaltourney.model.network import Network
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge
from causaltourney.tournament.blocks import Block, locate
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.description import ScenarioNote
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.lookup import ScenarioSource, StrategySource
from causaltourney.tournament.outcomes import Outcome
from causaltourney.tournament.plan import plan_cell
from causaltourney.tournament.referee import Referee
from causaltourney.worlds.structure import Structure


@dataclass(frozen=True, eq=False)
class Attempt:
    """A strategy's ``scores`` and ``shares`` of the choice (actions), unless it gave none."""

    strategy: str
    scores: Floats | None
    shares: Floats | None
    regret: float | None
    declined: str | None
    error: BaseException | None


@shown("scenario.name", "trial", "attempts")
@dataclass(frozen=True, eq=False)
class Replay:
    """The observed data, each action's true value as it is reported, and the attempts."""

    cell: Cell
    trial: int
    data: Data
    goal: Goal
    actions: tuple[str, ...]
    truth: Floats
    attempts: tuple[Attempt, ...]
    scenario: ScenarioNote
    _block: Block
    _position: int

    @property
    def world(self) -> Network:
        """The trial's network."""
        return self._block.world.network(self._position)

    @property
    def mechanisms(self) -> list[tuple[str, tuple[str, ...], str]]:
        """Each variable's name, parents and mechanism, and then those that were different."""
        now, earlier = self._block.world.mechanisms(self._position), self._block.earlier
        before = earlier.mechanisms(self._position) if earlier else []
        return now + [(f"{one[0]}, before", *one[1:]) for one in before if one not in now]

    @property
    def structure(self) -> Structure | None:
        """The trial's own graph, as a batch of one, if its world offers any."""
        if not (found := self._block.world.structure):
            return None
        at = slice(self._position, self._position + 1)
        return replace(found, edges=take(found.edges, at), ranks=take(found.ranks, at))

    @property
    def knowledge(self) -> Knowledge:
        """What strategies were told."""
        return self._block.knowledge(self.cell.knowledge).trial(self._position)

    @property
    def target(self) -> str:
        """The goal's label."""
        return self.goal.label


def replay(
    scenario: ScenarioSource,
    strategies: StrategySource | Iterable[StrategySource] = (),
    *,
    trial: int = 0,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
    on_error: Callable[[BaseException], None] = lambda error: None,
) -> Replay:
    """Play one trial exactly as a run does, but unguarded: nothing stops a hang or a crash.

    A parameter that is not set takes its grid's last value. ``on_error`` is called with each
    exception that a strategy raises.
    """
    cell, entrants = plan_cell(scenario, strategies, settings, seed, target, levers)
    block, position = locate(cell, trial)
    errors: list[BaseException] = []
    referee, attempts = (
        Referee([cell], entrants, keep=True, on_error=errors.append, timed=False),
        [],
    )
    for index, entrant in enumerate(entrants):
        job = Job(
            0,
            block.number,
            block.size,
            position + 1,
            (index,),
            {index: range(position, position + 1)},
        )
        outcome = referee.play(job).outcomes[entrant.label]
        attempts.append(_attempt(entrant.label, outcome, errors.pop() if errors else None))
        if attempts[-1].error:
            on_error(attempts[-1].error)
    (batch,) = block.batches(cell, range(position, position + 1))
    data, labels = batch.data.trial(position - batch.span.start), tuple(map(str, block.told))
    truth = block.goal.reported(block.truth[position])
    note = ScenarioNote.of(cell.scenario, block)
    return Replay(
        cell, trial, data, block.goal, labels, truth, tuple(attempts), note, block, position
    )


def _attempt(label: str, outcome: Outcome, error: BaseException | None) -> Attempt:
    if outcome.declined is not None or outcome.scores is None or outcome.shares is None:
        return Attempt(label, None, None, None, outcome.declined, None)
    scores, shares = (None, None) if error else (outcome.scores[-1], outcome.shares[-1])
    return Attempt(label, scores, shares, float(outcome.regret[-1]), None, error)
