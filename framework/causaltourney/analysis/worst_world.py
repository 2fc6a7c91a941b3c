"""The search of a cell's worlds for the one in which a strategy loses most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.analysis.probing import Runs, blocks, check_played, shares, unseen_levers
from causaltourney.arrays import Floats
from causaltourney.contracts.scenario import Scenario, Worlds
from causaltourney.contracts.strategy import Strategy
from causaltourney.model.network import Network
from causaltourney.tournament.blocks import preview
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.results import Results

_ROUNDS = ((256, 10), (32, 200))
"""How many worlds stay in each round of the search, and the fresh data sets that each gets."""
_STREAK = 20
"""A loss is weighted by the chance that this many data sets in a row all bring it."""


@dataclass(frozen=True)
class Criterion:
    """What makes a world bad. See ``challenge``."""

    on_average: bool
    allow_unseen: bool

    def worst_first(self, losses: Floats) -> list[int]:
        """The worlds in order, from losses with axes (3, worlds, data sets)."""
        loss, wrong, seen = losses
        counted = 1 if self.allow_unseen else seen
        keys = [*self._badness(loss, wrong), *self._badness(loss * counted, wrong * counted)]
        return [int(world) for world in np.lexsort(-np.array(keys))]

    def _badness(self, loss: Floats, wrong: Floats) -> tuple[Floats, Floats]:
        """The mean loss, and the measure that outranks it."""
        mean, chance = np.maximum(loss.mean(axis=1), 0), wrong.mean(axis=1)
        return mean, mean if self.on_average else mean * chance**_STREAK


def worlds_differ(cell: Cell) -> bool:
    """Whether there is more than one world to search, as there is not in a network file."""
    drawn = preview(cell).drawn
    sources = [drawn.network, *([drawn.change.before] if drawn.change else [])]
    if not all(isinstance(source, Network) and source.worlds == 1 for source in sources):
        return True
    parts = [part for action in drawn.actions for part in (action.reach, action.table)]
    return any(part is not None for part in (*parts, drawn.onsets))


def worst_world(
    runs: Runs, cell: Cell, entrants: Sequence[Strategy], trials: int, criterion: Criterion
) -> tuple[int, Worlds]:
    """Keep the worlds that lose most, and give fewer of them more data sets in each round.

    One data set cannot tell a bad world from bad luck, so each round judges by its own data alone.
    """
    results = runs.play([cell], entrants, max(trials, _ROUNDS[0][1]))
    check_played(results)
    most = min(_ROUNDS[0][0], max(trials // 10, _ROUNDS[-1][0]))
    leaders = criterion.worst_first(_losses([cell], results).swapaxes(1, 2)[:, :trials])[:most]
    worlds = _worlds(cell, results, leaders)
    common = cell.common_params | {"knowledge": "own"}
    for keep, repeats in _ROUNDS:
        leaders = leaders[:keep]
        alone = [_alone(f"world {trial}, {repeats} times", worlds[trial]) for trial in leaders]
        cells = [Cell(one, common, cell.seed) for one in alone]
        results = runs.play(cells, entrants, repeats)
        leaders = [leaders[at] for at in criterion.worst_first(_losses(cells, results))]
    return leaders[0], worlds[leaders[0]]


def _losses(cells: Sequence[Cell], results: Results) -> Floats:
    """With axes (3, cells, trials): the loss, the share of the choice that brings it, and whether
    the data showed both the best lever and the chosen ones.

    All are zero in a cell that a strategy declined.
    """
    losses = np.zeros((3, len(cells), results.description.cells[0].trials))
    labels = results.tallies.labels
    for index, cell in enumerate(cells):
        own, *rival = played = [results.trials(index, label) for label in labels]
        if all(played):
            loss = own["regret"] - sum(other["regret"] for other in rival)
            unseen, best_unseen = unseen_levers(cell, results, index)
            chosen_unseen = (unseen & (shares(results, index, labels[0]) > 0)).any(axis=1)
            wrong = (1 - own["accuracy"]) * (loss > 0)
            losses[:, index] = loss, wrong, ~(best_unseen | chosen_unseen)
    return losses


def _worlds(cell: Cell, results: Results, trials: list[int]) -> dict[int, Worlds]:
    """The worlds of some trials, each with what strategies were told about it."""
    return {
        trial: block.alone(cell, trial - block.start)
        for block, played in blocks(cell, results)
        for trial in trials
        if trial - block.start in played
    }


def _alone(name: str, world: Worlds) -> Scenario:
    return Scenario(name, lambda draw: world)
