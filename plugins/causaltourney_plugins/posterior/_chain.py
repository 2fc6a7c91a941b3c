"""Starting a chain on one trial, and sweeping it."""

import math

from causaltourney.arrays import Floats, Ints
from causaltourney.kernels.random_numbers import (
    draw,
    integer,
)

from ._actions import attribute, redraw_targets
from ._families import append, copy_family, descends, table_cells
from ._noisy_or import scan_noisy_or
from ._recording import (
    impute,
    multiply_others,
    natural_share,
    predict,
    redraw_noise,
    refresh,
    subsample,
)
from ._routines import routine, step
from ._state import ALL_RECORDED, MAX_FAMILY, OTHERS, SEEN, TAKEN, Run, States, Struct, Structs
from ._structure import change_graph, rank_candidates, redraw_mechanisms
from ._tables import redraw_entries
from .priors import FLAT, LOG_KIND, LOG_STYLE, MIXED, NOISY_OR, PLAIN, STYLES

_FIRST_POWER = 0.1


@routine
def load_rows(run: Run, columns: States, weights: Ints, taken: Ints) -> None:
    """Take a trial's rows as they are, the observed ones first."""
    chain, rows = run.chain, 0
    for experimental in range(2):
        chain.observed = rows
        for row in range(len(weights)):
            if weights[row] and (taken[row] >= 0) == experimental:
                for variable in range(chain.variables):
                    run.states[variable, rows] = columns[variable, row]
                run.counts[chain.variables, rows], run.lists[TAKEN, rows] = weights[row], taken[row]
                rows += 1
    chain.rows = rows


@routine
def load_cells(run: Run, columns: States, weights: Ints, taken: Ints, table: Floats) -> None:
    """Take a trial's rows as counts. ``table`` is zeros, with axes (regimes, recorded + 1)."""
    chain, nodes, rows, seen = run.chain, run.nodes, 0, 0
    for row in range(len(weights)):
        if weights[row]:
            cell = 0
            for variable in range(chain.variables):
                state = columns[variable, row] if variable < chain.visible else 0
                cell = cell * nodes[variable].recorded + state
            table[taken[row] + 1, cell] += weights[row]
            table[taken[row] + 1, chain.recorded] = 1
    chain.observed = 0
    for regime in range(len(table)):
        if not table[regime, chain.recorded]:
            continue
        table[regime, chain.recorded] = 0
        for cell in range(chain.recorded):
            count, table[regime, cell] = table[regime, cell], 0.0
            if count and chain.latent:
                run.lists[SEEN, seen] = rows // chain.cells * chain.recorded + cell
                run.work[ALL_RECORDED, seen], seen = count, seen + 1
            elif count:
                rest = cell
                for variable in range(chain.variables - 1, -1, -1):
                    rest, run.states[variable, rows] = divmod(rest, nodes[variable].sizes[0])
                run.counts[chain.variables, rows], run.lists[TAKEN, rows] = count, regime - 1
                rows += 1
        if chain.latent:
            for _ in range(chain.cells):
                run.counts[chain.variables, rows], run.lists[TAKEN, rows] = 0.0, regime - 1
                rows += 1
        if regime == 0:
            chain.observed = rows
    chain.rows, chain.seen = rows, seen


@routine
def start(run: Run, schedule: Struct, odds: Floats, least: Ints, like: Structs) -> None:
    """Start with the edges that are needed or, if there is noise, with those of the nodes ``like``.

    A noisy chain's noisy-ORs start without leaks, so that noise gets to explain the data first.
    """
    chain, nodes, noisy = run.chain, run.nodes, run.chain.noise > 0
    chain.salt, chain.occam = chain.stream[0], 0.0
    chain.style = PLAIN if noisy else MIXED
    for at in range(len(run.cache)):
        run.cache[at].key = 0
    for child in range(chain.variables):
        node = nodes[child]
        node.length, node.choices, node.root, node.stale = 1, 0, True, False
        for parent in range(chain.variables):
            edge = run.odds[parent, child] = odds[parent, child]
            node.choices += math.isfinite(edge)
            node.root = node.root and edge == -math.inf
            if edge == math.inf or (edge > -math.inf and parent >= chain.visible):
                append(node, nodes[parent], 0.0)
        for action in range(len(run.changes)):
            if run.changes[action, child].reach:
                run.changes[action, child].hold = 0.0
    for child in range(chain.variables):
        node, offset, parents = nodes[child], integer(chain.stream, chain.visible), 0
        for parent in range(chain.visible):
            parents += odds[parent, child] == math.inf
        for turn in range(chain.visible):
            parent = (offset + turn) % chain.visible
            wanted = parents < least[child] and math.isfinite(odds[parent, child])
            if (
                wanted
                and node.length < MAX_FAMILY
                and not descends(nodes, run.lists, parent, child)
            ):
                append(node, nodes[parent], 0.0)
                fits = node.sizes[0] == 2 or table_cells(node) > 0
                node.length, parents = node.length - (not fits), parents + fits
        node.least = min(least[child], parents)
    for child in range(chain.variables):
        node = nodes[child]
        if noisy:
            copy_family(like[child], node)
        as_table = schedule.tables > 0 and table_cells(node) > 0
        noisy_or = node.sizes[0] == 2 and not node.root and not as_table
        node.kind = NOISY_OR if noisy_or else FLAT
        for slot in range(node.length):
            node.weights[slot] = 0.5 if slot else 0.0 if noisy and node.length > 1 else 0.2
        # Uniform tables would leave a hidden cause with nothing to tell its states apart.
        size = node.sizes[0]
        for first in range(0, table_cells(node), size):
            favoured, lead = integer(chain.stream, size), draw(chain.stream) / 2
            for state in range(size):
                node.table[first + state] = (1 - lead) / size + lead * (state == favoured)
        node.occam = 0.0


@step
def sweep(run: Run, schedule: Struct, number: int) -> None:
    """Redraw the whole world once: the completed rows, the graph, the mechanisms and the noise."""
    chain, phase = run.chain, number % schedule.cycle
    tempering = max(1 - phase / schedule.annealing, 0.0) if schedule.annealing else 0.0
    if chain.latent and phase <= schedule.annealing:
        subsample(run, tempering)
    visits = number >= schedule.delay and (number - schedule.delay) % schedule.every == 0
    # A step of the noise leaves the predictions and their stages up to date.
    if chain.latent and (number == 0 or not chain.noise):
        likelihood(run)
    if visits and chain.latent:
        impute(run)
    if number == 0 or (visits if chain.latent else chain.partial):
        attribute(run)
    if number == 0:
        for child in range(chain.variables):
            rank_candidates(run, run.nodes[child])
    if visits:
        power = 1.0 if chain.latent else math.pow(_FIRST_POWER, tempering)
        for child in range(chain.variables):
            for _ in range(min(schedule.moves, 3 * run.nodes[child].choices)):
                change_graph(run, power)
        redraw_mechanisms(run)
        if chain.latent:
            likelihood(run)
    for variable in range(chain.variables):
        node = run.nodes[variable]
        if chain.latent:
            multiply_others(run, variable)
            for row in range(chain.observed, chain.rows):
                run.work[OTHERS, row] *= natural_share(run.changes[run.lists[TAKEN, row], variable])
        if node.kind == NOISY_OR:
            node.occam = scan_noisy_or(run, node, schedule.repeats if node.in_goal else 1)
        elif chain.latent and node.kind == FLAT:
            redraw_entries(run, node)
        if chain.latent:
            refresh(run, variable)
        if chain.uncertain:
            redraw_targets(run, variable)
    if chain.noise:
        redraw_noise(run)


@routine
def likelihood(run: Run) -> float:
    """The log likelihood of the records in the chain's present world."""
    for variable in range(run.chain.variables):
        refresh(run, variable)
    return predict(run)


@routine
def occam(run: Run) -> float:
    """The log prior of the present world, less its log conditional posterior densities."""
    chain = run.chain
    total = LOG_STYLE[chain.style] + chain.occam
    for child in range(chain.variables):
        node = run.nodes[child]
        total += node.occam + LOG_KIND[STYLES if node.root else chain.style, node.kind]
        for slot in range(1, node.length):
            edge = run.odds[node.members[slot], child]
            total += edge if math.isfinite(edge) else 0.0
    return float(total)
