"""Back-door adjustment, and imperfect actions as mixtures of perfect ones."""

from collections.abc import Callable, Sequence

import numpy as np

from causaltourney.arrays import Bools, Floats, ratio
from causaltourney.errors import Declined
from causaltourney.learning.graphs import Graphs, check_told
from causaltourney.learning.independence import observed_rows
from causaltourney.model.actions import Action
from causaltourney.model.graphs import reachable
from causaltourney.model.variables import Setting
from causaltourney.problems.data import Data


def adjusted_values(
    data: Data, graphs: Graphs, confounded: Bools, target: Setting, actions: Sequence[Action]
) -> Floats:
    """P(target | do) by Σ_z P(target | x, z) P(z) on the observed rows: (trials, actions).

    In each graph z is the other parents of the target and of the mediators, which is the most
    efficient set; where they make many strata, it is the lever's parents. If a trial has
    ``confounded`` pairs (trials, variables, variables), z is every ancestor of the target that
    does not follow the lever, which closes the back doors if any set does. Where x was never seen
    with z, P(target | z) stands in.
    """
    from causaltourney.kernels.adjustment import adjust, back_doors

    goal, sizes = data.axis(target.variable), np.array(data.sizes)
    columns, weights = observed_rows(data)
    graphs = graphs.towards(goal)
    paths, hidden = reachable(graphs.edges), confounded.max(axis=(1, 2))[graphs.owners]
    counts = data.counts_under(None, target.variable)
    natural = ratio(counts[:, target.state], counts.sum(axis=1))
    by_lever: dict[int, Floats] = {}

    def perfect(settings: tuple[Setting, ...]) -> Floats:
        if len(settings) > 1:
            raise Declined("the back-door criterion covers actions on one variable")
        if not settings:
            return natural
        if (lever := data.axis(settings[0].variable)) == goal:
            return np.full(data.trials, float(settings[0] == target))
        if lever not in by_lever:
            acts = np.flatnonzero(paths[:, lever, goal])
            sets = back_doors(graphs.edges, paths, sizes, lever, goal)
            sets[hidden] = paths[hidden, :, goal] & ~paths[hidden, lever]
            sets[:, lever] = False
            values = np.repeat(natural[graphs.owners, None], sizes[lever], axis=1)
            axes = (lever, goal, int(target.state))
            values[acts] = adjust(columns, weights, sizes, sets[acts], graphs.owners[acts], axes)
            by_lever[lever] = graphs.mean(values)
        return by_lever[lever][:, settings[0].state]

    return mixed_values(actions, perfect)


def mixed_values(
    actions: Sequence[Action], perfect: Callable[[tuple[Setting, ...]], Floats]
) -> Floats:
    """Values with axes (trials, actions), given the value (trials) of imposing some settings.

    A weak or unreliable action imposes each subset of its settings with some probability.
    """
    check_told(actions)
    return np.column_stack(
        [sum(chance * perfect(held) for chance, held in action.mixture()) for action in actions]
    )
