"""What a linear-Gaussian model reads of the data: means, standard deviations and correlations."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, ratio
from causaltourney.errors import Declined
from causaltourney.model.actions import Action
from causaltourney.model.utility import Utility
from causaltourney.problems.data import Data
from causaltourney.problems.moments import Scatter

__all__ = ["Moments", "observed_moments"]

_ROUNDING = 1e-13
"""A standard deviation below this share of the mean is the rounding error of a constant."""
_FEWEST_COMPLETE = 0.1


class Moments(NamedTuple):
    """The ``rows``, ``mean``, ``sd`` and ``correlation`` of all variables, with a trial axis.

    A constant has the ``sd`` 0 and correlates with nothing. The diagonal is a trace above 1.
    """

    rows: Floats
    mean: Floats
    sd: Floats
    correlation: Floats

    @property
    def covariance(self) -> Floats:
        """With axes (trials, variables, variables)."""
        return self.correlation * self.sd[..., None] * self.sd[..., None, :]


def check_linear(
    data: Data, utility: Utility | None = None, actions: Sequence[Action] = ()
) -> None:
    """Decline variables, a utility or actions that a linear-Gaussian model cannot hold."""
    for variable in data.variables:
        if variable.size > 2:
            raise Declined(
                "beside numeric variables it takes only those of two states, "
                f"and {variable.name} has {variable.size}"
            )
    for term in utility.terms if utility else ():
        if len(term.factors) > 1:
            joined = " and ".join(term.variables)
            raise Declined(f"a linear model takes events on one variable, not on {joined} at once")
    for action in actions:
        next(action.mixture())


def observed_moments(data: Data) -> Moments:
    """The moments of the observed rows of a batch.

    They are of the complete rows. If those are under a tenth of all, each pair of variables uses
    the rows that are complete in it.
    """
    return _moments(data, partial(data.moments_under, None))


def family_moments(data: Data) -> tuple[Moments, Ints]:
    """Moments with axes (groups, trials), and for each variable the group that shows its mechanism.

    Variables share a group unless experiments have set them differently.
    """
    natural = data.natural().T
    _, first, groups = np.unique(natural, axis=0, return_index=True, return_inverse=True)
    found = [_moments(data, partial(_natural, data, data.names[child])) for child in first]
    return Moments(*map(np.stack, zip(*found, strict=True))), groups.ravel()


def _natural(data: Data, child: str, *names: str) -> Scatter:
    """The moments of some variables in the rows where a child kept its mechanism."""
    if not data.actions:
        return data.moments(*names)
    others = [name for name in names if name != child]
    order = tuple(map([*others, child].index, names))
    return data.family_moments(child, others).among(order)


def _moments(data: Data, scatter: Callable[..., Scatter]) -> Moments:
    from causaltourney.kernels.least_squares import RIDGE

    moments, diagonal = _standardised(scatter(*data.names)), np.arange(len(data.names))
    if data.incomplete:
        singles = [_standardised(scatter(name)) for name in data.names]
        rows = np.max([single.rows for single in singles], axis=0)
        if (sparse := moments.rows < _FEWEST_COMPLETE * rows).any():
            pairwise = _pairwise(data.names, scatter, singles, sparse)
            for part, replacement in zip(moments, pairwise, strict=True):
                part[sparse] = replacement
    moments.correlation[:, diagonal, diagonal] = 1 + RIDGE
    return moments


def _standardised(scatter: Scatter) -> Moments:
    rows, mean, products = (np.array(part, float, order="C") for part in scatter)
    lengths = np.sqrt(np.maximum(products.diagonal(axis1=1, axis2=2), 0))
    lengths[lengths <= _ROUNDING * np.abs(mean) * np.sqrt(rows)[:, None]] = 0
    scale = ratio(np.ones(1), lengths, 0)
    products *= scale[:, :, None]
    products *= scale[:, None]
    return Moments(rows, mean, lengths / np.sqrt(np.maximum(rows - 1, 1))[:, None], products)


def _pairwise(
    names: Sequence[str], scatter: Callable[..., Scatter], singles: list[Moments], trials: Bools
) -> Moments:
    """The moments of some trials, pair by pair. They count as the rows of the median pair.

    Such correlations may contradict each other, so no eigenvalue stays below their sampling error.
    """
    mean = np.hstack([single.mean[trials] for single in singles])
    sd = np.hstack([single.sd[trials] for single in singles])
    correlation, counts = np.tile(np.eye(len(names)), (len(mean), 1, 1)), []
    for one, other in combinations(range(len(names)), 2):
        pair = _standardised(scatter(names[one], names[other]))
        correlation[:, one, other] = correlation[:, other, one] = pair.correlation[trials, 0, 1]
        counts.append(pair.rows[trials])
    rows = np.median(counts, axis=0)
    values, vectors = np.linalg.eigh(correlation)
    values = np.maximum(values, np.maximum(rows, 1)[:, None] ** -0.5)
    mended = (vectors * values[:, None]) @ vectors.swapaxes(1, 2)
    scale = (sd > 0) / np.sqrt(mended.diagonal(axis1=1, axis2=2))
    return Moments(rows, mean, sd, mended * scale[:, :, None] * scale[:, None])
