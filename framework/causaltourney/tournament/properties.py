"""The standard properties of worlds, by which a run can be mapped."""

import numpy as np

from causaltourney.arrays import Floats, ratio
from causaltourney.model.utility import Utility
from causaltourney.problems.inquiries import Inquiry
from causaltourney.tournament.blocks import Block
from causaltourney.worlds.survey import Survey, spread_out

_ROUNDING = 1e-9
"""A smaller gap or correlation is none."""
_UNDEFINED = np.full(1, np.nan)


class Surveyor:
    """Measures blocks. A world that serves block after block is surveyed once."""

    def __init__(self) -> None:
        self._latest: tuple[Block, Survey] | None = None

    def properties(self, block: Block) -> dict[str, Floats]:
        """Each of ``PROPERTIES``, with a number for each world, or NaN where it is not defined."""
        if not (self._latest and _same_worlds(self._latest[0], block)):
            self._latest = block, _survey(block)
        natural, seen, correlation = self._latest[1]
        found = {
            "lever_correlation": correlation * (correlation > _ROUNDING),
            "see_do_gap": _see_do_gap(block, seen),
            "best_lead": _best_lead(block),
            "base_rate": block.goal.reported(natural) if _utility(block).terms else _UNDEFINED,
        }
        return {name: np.broadcast_to(values, block.size) for name, values in found.items()}


def _see_do_gap(block: Block, seen: Floats) -> Floats:
    """The mean distance between the two, over the actions whose setting is ever seen."""
    done = (block.truth + block.goal.costs(block.actions))[:, _visible(block)]
    gaps = np.abs(seen - done)
    gaps[gaps <= _ROUNDING * np.maximum(np.abs(done), 1)] = 0
    return ratio(np.nansum(gaps, axis=1), np.isfinite(gaps).sum(axis=1))


def _best_lead(block: Block) -> Floats:
    """The regret of the second best action."""
    return np.partition(block.regrets, 1, axis=1)[:, 1] if len(block.actions) > 1 else _UNDEFINED


def _utility(block: Block) -> Utility:
    """The goal's, which has no terms if the goal is to find something out."""
    return Utility(()) if isinstance(block.goal, Inquiry) else block.goal.utility


def _visible(block: Block) -> list[int]:
    """The positions of the actions that set one recorded variable, for the sake of an outcome."""
    if not _utility(block).terms:
        return []
    recorded = {variable.name for variable in block.world.variables}
    single = (at for at, action in enumerate(block.actions) if len(action.settings) == 1)
    return [at for at in single if block.actions[at].variable in recorded]


def _same_worlds(one: Block, other: Block) -> bool:
    if one.drawn.network is not other.drawn.network or one.size != other.size:
        return False
    settings = [[action.settings for action in block.actions] for block in (one, other)]
    return settings[0] == settings[1] and _utility(one) == _utility(other)


def _survey(block: Block) -> Survey:
    named = {setting.variable for action in block.actions for setting in action.settings}
    levers = spread_out([variable for variable in block.world.variables if variable.name in named])
    settings = [block.actions[at].setting for at in _visible(block)]
    try:
        return block.world.survey(block.size, _utility(block), settings, levers)
    except Exception:  # A world may refuse rows that no trial asks for. The run does not need them.
        return Survey(_UNDEFINED, np.full((1, len(settings)), np.nan), _UNDEFINED)
