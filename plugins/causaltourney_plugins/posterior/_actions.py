"""What experiments did: whether an action took hold in a row, and what an uncertain one hits."""

import math

import numpy as np

from causaltourney.kernels.random_numbers import (
    integer,
)

from ._families import OWN_STATE, chances
from ._lines import log_gain, redraw
from ._recording import move_along_line, multiply_others, natural_share, project, refresh
from ._routines import routine
from ._state import BASE, CHANCE, COUNT, LOGS, SLOPE, TAKEN, TINY, WEIGHT, Run
from ._steps import binomial, choose
from .priors import SURE_HITS


@routine
def attribute(run: Run) -> None:
    """Draw how often each row showed each variable's own mechanism, and void the cached scores."""
    chain, counts, work = run.chain, run.counts, run.work
    chain.salt += np.uint64(1)
    for variable in range(chain.variables):
        for row in range(chain.rows):
            counts[variable, row] = counts[chain.variables, row]
        if chain.partial:
            chances(run.nodes[variable], run.states, chain.rows, OWN_STATE, work, run.codes)
        for row in range(chain.observed, chain.rows):
            change = run.changes[run.lists[TAKEN, row], variable]
            share = natural_share(change)
            if 0 < share < 1:
                natural = share * work[CHANCE, row] + TINY
                forced = change.hold * run.outcomes[change.outcome, run.states[variable, row]]
                share = natural / (natural + forced)
            counts[variable, row] = binomial(chain, counts[variable, row], share)


@routine
def redraw_targets(run: Run, variable: int) -> None:
    """Redraw whether, to which state and how surely each uncertain action sets a variable."""
    chain, work, node = run.chain, run.work, run.nodes[variable]
    odds, logs = -math.log(max(chain.visible - 1, 1)), work[LOGS, :3]
    chances(node, run.states, chain.rows, OWN_STATE, work, run.codes)
    for row in range(chain.rows):
        work[WEIGHT, row] = work[CHANCE, row]
    if chain.latent:
        multiply_others(run, variable)
    for action in range(len(run.changes)):
        change = run.changes[action, variable]
        if not change.reach:
            continue
        old, rows = change.hold / change.reach, 0
        if not old:
            change.outcome = integer(chain.stream, node.sizes[0])
        for row in range(chain.rows):
            work[CHANCE, row] = 0.0
            if run.lists[TAKEN, row] == action:
                slope = change.reach * (
                    (run.states[variable, row] == change.outcome) - work[WEIGHT, row]
                )
                work[CHANCE, row] = slope
                work[BASE, rows], work[SLOPE, rows] = max(work[WEIGHT, row], TINY), slope
                work[COUNT, rows] = run.counts[chain.variables, row]
                rows += 1
        if chain.latent and rows:
            rows = project(run, old)
        # Gibbs over no hit, a weak one and a sure one. An unused weak one is drawn from the Beta.
        weak, gain, _ = redraw(chain, work, rows, old if old < 1 else 0.0)
        logs[0], logs[1] = 0.0, odds + math.log(1 - SURE_HITS) + gain
        logs[2] = odds + math.log(SURE_HITS) + log_gain(work, rows, 1.0)
        new = (0.0, weak, 1.0)[choose(chain, logs)]
        change.hold = new * change.reach
        if chain.latent and rows:
            move_along_line(run, new)
    if chain.latent:
        refresh(run, variable)
