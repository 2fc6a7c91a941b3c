"""Fitting a linear-Gaussian model to graphs."""

from collections.abc import Mapping, Sequence

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.learning.correlations import (
    Moments,
    check_linear,
    family_moments,
    observed_moments,
)
from causaltourney.learning.linear_model import LinearModel
from causaltourney.model.actions import Action
from causaltourney.model.utility import Utility
from causaltourney.problems.data import Data

__all__: list[str] = []

_CHUNK_CELLS = 2**20


def linear_values(
    data: Data, edges: Bools, owners: Ints, utility: Utility, actions: Sequence[Action], ida: bool
) -> Floats:
    """Expected utilities (graphs, actions) in acyclic graphs, each fitted to its owner's trial.

    With ``ida``, an effect is the slope on the lever given the lever's parents, in the observed
    rows (Maathuis, Kalisch & Bühlmann 2009). Otherwise it is the sum over the fitted paths.
    """
    check_linear(data, utility, actions)
    columns = {name: [axis] for axis, name in enumerate(data.names)}
    moments, groups = (observed_moments(data), None) if ida else family_moments(data)
    step, values = max(1, _CHUNK_CELLS // len(columns) ** 2), []
    for at in range(0, len(edges), step):
        graphs, trials = np.array(edges[at : at + step], order="C"), owners[at : at + step]
        if groups is None:
            model = adjusted_model(columns, moments, graphs, trials, actions)
        else:
            model = _fitted_model(columns, moments, groups, graphs, trials)
        values.append(model.values(utility, actions))
    return np.vstack(values)


def adjusted_model(
    columns: Mapping[str, list[int]],
    moments: Moments,
    sets: Bools,
    owners: Ints,
    actions: Sequence[Action],
) -> LinearModel:
    """The effects of the actions' levers, each adjusted for its set: (models, member, lever)."""
    from causaltourney.kernels.least_squares import adjusted_slopes

    levers = {at for action in actions for s in action.settings for at in columns[s.variable]}
    effects = adjusted_slopes(
        sets, owners, np.array(sorted(levers), np.int64), moments.sd, moments.correlation
    )
    return LinearModel(
        columns,
        moments.mean[owners],
        effects,
        lambda: Moments(*(part[owners] for part in moments)).covariance,
    )


def _fitted_model(
    columns: Mapping[str, list[int]], moments: Moments, groups: Ints, edges: Bools, owners: Ints
) -> LinearModel:
    from causaltourney.kernels.least_squares import fit_graphs

    effects, intercepts, variances = fit_graphs(
        edges, owners, groups, moments.mean, moments.sd, moments.correlation
    )
    return LinearModel(
        columns,
        (intercepts[..., None] * effects).sum(axis=1),
        effects,
        lambda: effects.swapaxes(1, 2) @ (variances[..., None] * effects),
    )
