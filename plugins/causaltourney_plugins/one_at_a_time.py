"""One experiment on each variable but the target, which is enough to identify any graph."""

from dataclasses import replace

import numpy as np

from causaltourney import Data, Decision, Problem, Tag, strategy
from causaltourney.arrays import Bools, Ints
from causaltourney.learning.experiments import even_plan
from causaltourney.learning.graphs import check_told, graph_values, shared_edges
from causaltourney.learning.scores import Score
from causaltourney.learning.search import Search

_BIC = Score("bic")


@strategy(
    batched=True,
    citation="Eberhardt, Glymour & Scheines (2006)",
    tags=[Tag.NEEDS_BUDGET, Tag.ESTIMATES],
)
def one_at_a_time(problem: Problem) -> Decision:
    """Randomise each lever in turn, read off the graph, and apply the do-calculus.

    Each variable with an action of its own gets an equal share of the budget, spread over those
    actions. Its experiment is a test of direction: whatever changes with it is downstream of it.
    It is also a test of adjacency for all other pairs. BIC serves as the test in both cases.
    """
    check_told(problem.actions)
    observed, told, levers = problem.observed, problem.knowledge, _levers(problem)
    shares = even_plan(problem, problem.budget, np.ones((problem.trials, len(levers)), dtype=bool))
    moves, baseline = np.zeros(told.possible.shape, dtype=bool), _margins(observed)
    for turn, (name, actions) in enumerate(levers.items()):
        among = np.ones((problem.trials, len(actions)), dtype=bool)
        plan = even_plan(problem, shares[:, turn], among, 1 + turn)
        if plan.any():
            arms = [_margins(problem.experiment(*arm)) for arm in zip(actions, plan.T, strict=True)]
            moves[:, observed.axis(name)] = _differ(np.stack([baseline, *arms], 2), observed.sizes)
    backwards = moves.swapaxes(1, 2) & ~moves & ~told.required & (told.min_parents == 0)[:, None]
    oriented = replace(told, possible=told.possible & ~backwards)
    data, goal = problem.data, problem.goal
    graphs = Search(_BIC).graphs(data, oriented, goal.variables, problem.seeds)
    values = graph_values(data, graphs, goal, problem.actions, 1.0, shared_edges(told))
    return Decision(values, values, diagnostics={"graph": graphs.first})


def _levers(problem: Problem) -> dict[str, list[int]]:
    """The actions on each variable alone."""
    levers: dict[str, list[int]] = {}
    for index, action in enumerate(problem.actions):
        if len(action.settings) == 1:
            levers.setdefault(action.variable, []).append(index)
    return levers


def _margins(data: Data) -> Ints:
    """Each variable's counts, with axes (trials, variables, states of the widest).

    Past a variable's own states come its missing values.
    """
    rows = data.patterns(incomplete=True)
    shown = (rows.columns == state for state in range(max(data.sizes)))
    return np.stack([np.einsum("tvr,tr->tv", marks, rows.weights) for marks in shown], axis=2)


def _differ(counts: Ints, sizes: tuple[int, ...]) -> Bools:
    """From counts (trials, variables, arms, states): whether each variable depends on the arm."""
    differs = np.empty(counts.shape[:2], dtype=bool)
    for size in set(sizes):
        some = np.equal(sizes, size)
        same, apart = _BIC.subsets(
            counts[:, some, :, :size].reshape(-1, counts.shape[2], size), 1
        ).T
        differs[:, some] = (apart > same + 1e-7).reshape(len(counts), -1)
    return differs
