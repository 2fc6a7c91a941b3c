"""Every action's expected utility in a chain's present world: summed exactly, or simulated."""

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.kernels.graphs import list_ancestors
from causaltourney.kernels.random_numbers import integer, shuffle_by_seed, uniform

from ._families import OWN_STATE, chances
from ._routines import inlined, routine
from ._state import (
    CHANCE,
    LOGS,
    MARKS,
    ORDER,
    OTHERS,
    SEEN,
    TALLY,
    WEIGHT,
    Effects,
    Run,
    States,
    Struct,
)


@routine
def _chances_under(run: Run, change: Struct, node: Struct, states: States, state: int) -> None:
    """Like ``chances``, under an action that works."""
    work, rows, child = run.work, states.shape[1], node.members[0]
    if change.lift:
        chances(node, states, rows, change.outcome, work, run.codes)
        for row in range(rows):
            work[WEIGHT, row] = work[CHANCE, row]
    if change.lift or change.hold < 1:
        chances(node, states, rows, state, work, run.codes)
    if change.hold:
        for row in range(rows):
            own = states[child, row] if state < 0 else state
            forced = run.outcomes[change.outcome, own]
            if change.lift:
                before = work[WEIGHT, row]
                after = min(before + change.lift, 1.0)
                shrink = (1 - after) / (1 - before) if before < 1 else 0.0
                forced = after if own == change.outcome else work[CHANCE, row] * shrink
            natural = (1 - change.hold) * work[CHANCE, row] if change.hold < 1 else 0.0
            work[CHANCE, row] = change.hold * forced + natural


@routine
def sum_effects(run: Run, effects: Effects, values: Floats) -> None:
    """Sum over the cells of the joint table. ``values`` ends with no action."""
    grid, factors = effects.cases, effects.scratch
    work, cells, variables = run.work, grid.shape[1], run.chain.variables
    for variable in range(variables):
        chances(run.nodes[variable], grid, cells, OWN_STATE, work, run.codes)
        for cell in range(cells):
            factors[variable, cell] = work[CHANCE, cell]
    for action in range(len(values)):
        for cell in range(cells):
            work[OTHERS, cell] = effects.utilities[cell]
        for variable in range(variables):
            change = run.changes[action, variable]
            if change.hold:
                _chances_under(run, change, run.nodes[variable], grid, OWN_STATE)
                for cell in range(cells):
                    work[OTHERS, cell] *= work[CHANCE, cell]
            else:
                for cell in range(cells):
                    work[OTHERS, cell] *= factors[variable, cell]
        total = 0.0
        for cell in range(cells):
            total += work[OTHERS, cell]
        values[action] = total


@routine
def _order(run: Run, effects: Effects) -> int:
    """List the goal's variables and their ancestors, parents first. Returns how many.

    SEEN gets the list, and ORDER each variable's place in it.
    """
    lists, edges = run.lists, effects.edges
    edges[:] = False
    for child in range(len(edges)):
        for slot in range(1, run.nodes[child].length):
            edges[run.nodes[child].members[slot], child] = True
    listed = list_ancestors(edges, effects.wanted, lists[SEEN], lists[ORDER])
    for at in range(listed):
        lists[ORDER, lists[SEEN, at]] = at
    return listed


@inlined
def _simulate(run: Run, effects: Effects, action: int, variable: int) -> None:
    """Give a variable a state in each case, by inverting its distribution at the case's number."""
    work, cases, node = run.work, effects.cases, run.nodes[variable]
    for case in range(cases.shape[1]):
        cases[variable, case], work[LOGS, case] = 0, effects.scratch[variable, case]
    for state in range(node.sizes[0] - 1):
        _chances_under(run, run.changes[action, variable], node, cases, state)
        for case in range(cases.shape[1]):
            work[LOGS, case] -= work[CHANCE, case]
            cases[variable, case] += work[LOGS, case] >= 0


@inlined
def _term_mean(run: Run, effects: Effects, action: int, term: int) -> float:
    """A term's mean over the cases. Its last variable is summed over, which leaves less error."""
    work, cases, variables, weights = run.work, effects.cases, effects.variables, effects.weights
    start, stop, count = effects.terms[term], effects.terms[term + 1], cases.shape[1]
    last = start
    for factor in range(start, stop):
        if run.lists[ORDER, variables[factor]] > run.lists[ORDER, variables[last]]:
            last = factor
    for case in range(count):
        work[OTHERS, case] = 1.0
    for factor in range(start, stop):
        if factor != last:
            for case in range(count):
                work[OTHERS, case] *= weights[factor, cases[variables[factor], case]]
    node, change, total = run.nodes[variables[last]], run.changes[action, variables[last]], 0.0
    for state in range(node.sizes[0]):
        if weights[last, state]:
            _chances_under(run, change, node, cases, state)
            for case in range(count):
                total += weights[last, state] * work[OTHERS, case] * work[CHANCE, case]
    return float(total / count)


@routine
def simulate_effects(run: Run, effects: Effects, values: Floats) -> None:
    """Simulate cases with the same random numbers under every action. ``values`` ends with none.

    MARKS shows the variables that an action may change, and TALLY keeps each term's natural mean.
    """
    chain, lists, cases, count = run.chain, run.lists, effects.cases, effects.cases.shape[1]
    listed, idle = _order(run, effects), len(values) - 1
    for at in range(listed):
        # One number from each stratum, in a random order.
        strata, seed = effects.scratch[lists[SEEN, at]], np.uint64(integer(chain.stream, 2**53))
        for case in range(count):
            strata[case] = (case + uniform(seed, count + case)) / count
        shuffle_by_seed(strata, seed)
    for action in range(idle, -1, -1):
        for at in range(listed):
            variable = lists[SEEN, at]
            node = run.nodes[variable]
            changed = action == idle or run.changes[action, variable].hold > 0
            for slot in range(1, node.length):
                changed = changed or lists[MARKS, node.members[slot]] > 0
            lists[MARKS, variable] = changed
            if changed and at < listed - 1:  # The very last one is only ever summed over.
                _simulate(run, effects, action, variable)
        values[action] = 0.0
        for term in range(len(effects.terms) - 1):
            changed = False
            for factor in range(effects.terms[term], effects.terms[term + 1]):
                changed = changed or lists[MARKS, effects.variables[factor]] > 0
            mean = _term_mean(run, effects, action, term) if changed else run.work[TALLY, term]
            if action == idle:
                run.work[TALLY, term] = mean
            values[action] += mean
        for at in range(listed):
            variable = lists[SEEN, at]
            if lists[MARKS, variable]:
                lists[MARKS, variable], natural = 0, effects.scratch[chain.variables + variable]
                for case in range(count):
                    if action == idle:
                        natural[case] = cases[variable, case]
                    cases[variable, case] = natural[case]
