"""The standard properties of worlds, by which a saved run can be mapped."""

import numpy as np

from causaltourney.arrays import Floats, ratio
from causaltourney.tournament.blocks import Block
from causaltourney.worlds.survey import Survey, spread_out

_ROUNDING = 1e-9


class Surveyor:
    """Measures blocks. A world that serves block after block is surveyed once."""

    def __init__(self) -> None:
        self._latest: tuple[Block, Survey] | None = None

    def properties(self, block: Block) -> dict[str, Floats]:
        """Each of ``PROPERTIES``, with a number for each world, or NaN where it is not defined."""
        single = _single_settings(block)
        if not (self._latest and _same_worlds(self._latest[0], block)):
            self._latest = block, _survey(block, single)
        natural, seen, correlation = self._latest[1]
        done = (block.truth + block.goal.costs(block.actions))[:, single]
        gaps, lead = np.abs(seen - done), np.full(1, np.nan)
        gaps *= gaps > _ROUNDING * np.maximum(np.abs(done), 1)
        if len(block.actions) > 1:
            lead = np.partition(block.regrets, 1, axis=1)[:, 1]
        found = {
            "lever_correlation": correlation * (correlation > _ROUNDING),
            "see_do_gap": ratio(np.nansum(gaps, axis=1), np.isfinite(gaps).sum(axis=1)),
            "best_lead": lead,
            "base_rate": block.goal.reported(natural),
        }
        return {name: np.broadcast_to(values, block.size) for name, values in found.items()}


def _single_settings(block: Block) -> list[int]:
    """The positions of the actions that set one recorded variable."""
    recorded = {variable.name for variable in block.world.variables}
    single = (at for at, action in enumerate(block.actions) if len(action.settings) == 1)
    return [at for at in single if block.actions[at].variable in recorded]


def _same_worlds(one: Block, other: Block) -> bool:
    same_question = (one.actions, one.goal.utility) == (other.actions, other.goal.utility)
    return one.drawn.network is other.drawn.network and same_question


def _survey(block: Block, single: list[int]) -> Survey:
    named = {setting.variable for action in block.actions for setting in action.settings}
    levers = spread_out([variable for variable in block.world.variables if variable.name in named])
    settings = [block.actions[at].setting for at in single]
    try:
        return block.world.survey(block.size, block.goal.utility, settings, levers)
    except Exception:  # A world may refuse rows that no trial asks for. The run does not need them.
        return Survey(np.full(1, np.nan), np.full((1, len(single)), np.nan), np.full(1, np.nan))
