"""What the rows show of a numeric lever, without any adjustment."""

from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Floats, ratio
from causaltourney.model.actions import Action
from causaltourney.model.utility import Factor, Utility
from causaltourney.problems.data import Data
from causaltourney.problems.moments import Scatter

__all__: list[str] = []

_NEIGHBOURS_POWER = 0.6


def dose_groups(actions: Sequence[Action]) -> dict[str, list[int]]:
    """The positions of the actions that give one variable a dose, by that variable."""
    groups: dict[str, list[int]] = {}
    for index, action in enumerate(actions):
        if len(action.settings) == 1 and action.setting.dose is not None:
            groups.setdefault(action.variable, []).append(index)
    return groups


def beside_utility(data: Data, utility: Utility, lever: Factor) -> tuple[Floats, Floats]:
    """A factor of a lever and the utility, with axes (trials, 2, rows), and the rows' weights.

    A row that lacks either has zeros.
    """
    names = list(dict.fromkeys((lever.variable, *utility.variables)))
    rows = data.measurements(*names)
    columns = dict(zip(names, rows.columns.swapaxes(0, 1), strict=True))
    pair = np.stack([lever(columns[lever.variable]), utility(columns.__getitem__)], axis=1)
    return np.nan_to_num(pair), np.asarray(rows.weights * ~np.isnan(pair.sum(axis=1)), float)


def scatter_with_utility(data: Data, utility: Utility, lever: Factor) -> Scatter:
    """The moments of those two, in a batch. A number and a linear utility need no rows."""
    slopes = utility.slopes
    if slopes is None or lever.weights:
        return Scatter.of(*beside_utility(data, utility, lever))
    names = list(dict.fromkeys((lever.variable, *slopes)))
    rows, mean, products = data.moments(*names)
    mix = np.array([np.arange(len(names)) == 0, [slopes.get(name, 0) for name in names]])
    offset = [0, utility(lambda _: np.zeros(())).item()]
    return Scatter(rows, mean @ mix.T + offset, mix @ products @ mix.T)


def utility_at_doses(data: Data, utility: Utility, lever: Factor, doses: Floats) -> Floats:
    """The mean utility seen at each dose, with axes (trials, doses).

    Between two doses only a direction is at stake, so a linear utility is read off a straight
    line. Otherwise it is the mean of the rows nearest the dose: of n rows, n to the power 0.6.
    """
    if len(doses) <= 2 and utility.slopes is not None:
        _, mean, products = scatter_with_utility(data, utility, lever)
        slope = ratio(products[:, 0, 1], products[:, 0, 0])
        return np.asarray(mean[:, 1:] + slope[:, None] * (doses - mean[:, :1]))
    pair, weights = beside_utility(data, utility, lever)
    means, trials = np.full((len(pair), len(doses)), np.nan), np.arange(len(pair))
    if not weights.size:
        return means
    last = np.maximum(np.ceil(weights.sum(axis=1) ** _NEIGHBOURS_POWER).astype(np.int64) - 1, 0)
    for at, dose in enumerate(doses):
        distances = np.where(weights > 0, np.abs(pair[:, 0] - dose), np.inf)
        reach = np.partition(distances, np.unique(last), axis=1)[trials, last]
        near = weights * (distances <= reach[:, None])
        means[:, at] = ratio((near * pair[:, 1]).sum(axis=1), near.sum(axis=1))
    return means
