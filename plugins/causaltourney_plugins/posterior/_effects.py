"""P(target | do) for every action in a chain's present world: summed exactly, or simulated."""

from causaltourney.arrays import Floats

from ._families import chances
from ._random import chance
from ._routines import routine
from ._state import CAVITY, CHANCE, LOGS, MARKS, SEEN, STACK, WEIGHT, Record, Run, States


@routine
def _pushed(run: Run, push: Record, node: Record, states: States, state: int) -> None:
    """Like ``chances``, under an action that works."""
    work, rows, child = run.work, states.shape[1], node.members[0]
    if push.lift:
        chances(node, states, rows, push.aim, work, run.lists)
        for row in range(rows):
            work[WEIGHT, row] = work[CHANCE, row]
    if push.lift or push.hold < 1:
        chances(node, states, rows, state, work, run.lists)
    if push.hold:
        for row in range(rows):
            own = states[child, row] if state < 0 else state
            forced = run.outcomes[push.aim, own]
            if push.lift:
                before = work[WEIGHT, row]
                after = min(before + push.lift, 1.0)
                shrink = (1 - after) / (1 - before) if before < 1 else 0.0
                forced = after if own == push.aim else work[CHANCE, row] * shrink
            natural = (1 - push.hold) * work[CHANCE, row] if push.hold < 1 else 0.0
            work[CHANCE, row] = push.hold * forced + natural


@routine
def sum_effects(run: Run, grid: States, factors: Floats, values: Floats) -> None:
    """Sum over ``grid``, the cells that reach the target. ``values`` ends with no action."""
    work, cells, variables = run.work, grid.shape[1], run.chain.variables
    for variable in range(variables):
        chances(run.nodes[variable], grid, cells, -variables, work, run.lists)
        for cell in range(cells):
            factors[variable, cell] = work[CHANCE, cell]
    for action in range(len(values)):
        for cell in range(cells):
            work[CAVITY, cell] = 1.0
        for variable in range(variables):
            push = run.pushes[action, variable]
            if push.hold:
                _pushed(run, push, run.nodes[variable], grid, -variables)
                for cell in range(cells):
                    work[CAVITY, cell] *= work[CHANCE, cell]
            else:
                for cell in range(cells):
                    work[CAVITY, cell] *= factors[variable, cell]
        total = 0.0
        for cell in range(cells):
            total += work[CAVITY, cell]
        values[action] = total


@routine
def _ancestors(run: Run) -> int:
    """List the target's ancestors in SEEN, parents first and the target last. Returns how many."""
    lists, depth, listed = run.lists, 0, 0
    lists[STACK, 0], lists[MARKS, run.chain.target] = run.chain.target, 1
    while depth >= 0:
        variable = lists[STACK, depth]
        slot = lists[MARKS, variable]
        if slot == run.nodes[variable].length:
            lists[SEEN, listed], listed, depth = variable, listed + 1, depth - 1
            continue
        lists[MARKS, variable] += 1
        parent = run.nodes[variable].members[slot]
        if not lists[MARKS, parent]:
            depth += 1
            lists[STACK, depth], lists[MARKS, parent] = parent, 1
    for at in range(listed):
        lists[MARKS, lists[SEEN, at]] = 0
    return listed


@routine
def simulate_effects(run: Run, cases: States, luck: Floats, values: Floats) -> None:
    """Simulate cases that have the same luck under every action. ``values`` ends with no action.

    ``cases`` has axes (variables, cases), and ``luck`` twice the variables, to keep natural states.
    """
    chain, work, lists, count = run.chain, run.work, run.lists, cases.shape[1]
    listed, idle = _ancestors(run), len(values) - 1
    for at in range(listed):
        # One number from each stratum, in a random order.
        strata = luck[lists[SEEN, at]]
        for case in range(count):
            other = int(chance(chain) * (case + 1))
            strata[case] = strata[other]
            strata[other] = (case + chance(chain)) / count
    for action in range(idle, -1, -1):
        values[action] = values[idle]
        for at in range(listed):
            variable = lists[SEEN, at]
            node, push = run.nodes[variable], run.pushes[action, variable]
            changed = action == idle or push.hold > 0
            for slot in range(1, node.length):
                changed = changed or lists[MARKS, node.members[slot]] > 0
            if changed and variable == chain.target:
                _pushed(run, push, node, cases, chain.goal)
                total = 0.0
                for case in range(count):
                    total += work[CHANCE, case]
                values[action] = total / count
            elif changed:
                lists[MARKS, variable] = 1
                for case in range(count):
                    cases[variable, case], work[LOGS, case] = 0, luck[variable, case]
                for state in range(node.sizes[0] - 1):
                    _pushed(run, push, node, cases, state)
                    for case in range(count):
                        work[LOGS, case] -= work[CHANCE, case]
                        cases[variable, case] += work[LOGS, case] >= 0
        for at in range(listed):
            variable = lists[SEEN, at]
            if lists[MARKS, variable]:
                lists[MARKS, variable], natural = 0, luck[chain.variables + variable]
                for case in range(count):
                    if action == idle:
                        natural[case] = cases[variable, case]
                    cases[variable, case] = natural[case]
