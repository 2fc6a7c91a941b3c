"""Back-door adjustment, and imperfect actions as mixtures of perfect ones."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.errors import Declined
from causaltourney.learning.back_doors import ancestral_set
from causaltourney.learning.goals import expected_under, goal_variables
from causaltourney.learning.graphs import Graphs, check_told
from causaltourney.learning.recorded import observed_rows
from causaltourney.model.actions import Action
from causaltourney.model.graphs import reachable
from causaltourney.model.utility import Term
from causaltourney.model.variables import Setting
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal

__all__ = ["adjusted_values", "mixed_values"]


def adjusted_values(
    data: Data, graphs: Graphs, confounded: Bools, target: Goal | Setting, actions: Sequence[Action]
) -> Floats:
    """Σ_z E[utility | x, z] P(z) on the observed rows, less costs: (trials, actions).

    Each term of the utility has its own z in each graph: the other parents of its variables and of
    the mediators, or where they make many strata, the lever's parents. If a trial has
    ``confounded`` pairs (trials, variables, variables), z is every ancestor that does not follow
    the lever. Where x was never seen with z, E[utility | z] stands in. Rows that lack a value of
    x, z or the term are left out.
    """
    from causaltourney.kernels.adjustment import adjusted_means, efficient_sets, multiply_by_state

    goal = Goal.of(target).posed(data.variables, actions)
    sizes, recorded = np.array(data.sizes), np.array(data.recorded_sizes)
    columns, weights = observed_rows(data)
    graphs = graphs.towards(goal_variables(data, goal.variables))
    paths, hidden = reachable(graphs.edges), confounded.max(axis=(1, 2))[graphs.owners]

    @cache
    def natural(term: Term) -> Floats:
        return term.mean(data.counts_under(None, *term.variables))

    @cache
    def by_row(term: Term) -> Floats:
        values = np.ones(weights.shape)
        for factor in term.factors:
            axis = data.axis(factor.variable)
            multiply_by_state(values, columns, axis, factor.vector(recorded[axis]))
        return values

    @cache
    def adjusted(term: Term, lever: int) -> Floats:
        outcomes = goal_variables(data, term.variables)
        values = np.repeat(natural(term)[graphs.owners, None], sizes[lever], axis=1)
        if len(acts := np.flatnonzero(paths[:, lever] @ outcomes)):
            sets = efficient_sets(graphs.edges, paths, sizes, lever, outcomes)
            if hidden.any():
                sets[hidden] = ancestral_set(paths[hidden], lever, outcomes)
            kept = weights
            if data.incomplete:
                for axis in (lever, *np.flatnonzero(outcomes)):
                    kept = kept * (columns[:, axis] < sizes[axis])
            values[acts] = adjusted_means(
                columns, kept, by_row(term), sizes, recorded, sets[acts], graphs.owners[acts], lever
            )
        return graphs.mean(values)

    def perfect(settings: tuple[Setting, ...]) -> Floats:
        if len(settings) > 1:
            raise Declined("the back-door criterion covers actions on one variable")
        if not settings:
            return expected_under(goal.utility, (), data.trials, natural)
        lever, state = data.axis(settings[0].variable), settings[0].state
        return expected_under(
            goal.utility, settings, data.trials, lambda term: adjusted(term, lever)[:, state]
        )

    return goal.net(mixed_values(actions, perfect), actions)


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
