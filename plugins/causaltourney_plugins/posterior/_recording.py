"""From true values to recorded ones and back: actions, noise, missing values and hidden causes.

In a latent chain the rows are every cell of the joint table, once for each action that was tried.
A missing value is recorded whatever the true one, so why it is missing is taken to say nothing.
"""

import math

from causaltourney.kernels.random_numbers import (
    draw,
)

from ._families import OWN_STATE, chances
from ._lines import log
from ._routines import inlined, routine
from ._state import (
    ALL_RECORDED,
    BASE,
    CHANCE,
    COUNT,
    OTHERS,
    PREDICTED,
    RECORDED,
    SEEN,
    SLOPE,
    SPARED,
    TAKEN,
    TINY,
    Run,
    Struct,
)
from ._steps import binomial
from .priors import MOST_NOISE

_FEWEST = 200


@routine
def natural_share(change: Struct) -> float:
    """The chance that a row under an action shows a variable's own mechanism."""
    return 0.0 if change.ignored else 1.0 - change.hold


@inlined
def refresh(run: Run, variable: int) -> None:
    """Put a variable's factor in each row, under the row's action, into its part of ``stages``."""
    chain, work, states, stages = run.chain, run.work, run.states, run.stages
    chances(run.nodes[variable], states, chain.rows, OWN_STATE, work, run.codes)
    for row in range(chain.rows):
        stages[variable, row] = work[CHANCE, row]
    for row in range(chain.observed, chain.rows):
        change = run.changes[run.lists[TAKEN, row], variable]
        forced = (
            1.0
            if change.ignored
            else change.hold * run.outcomes[change.outcome, states[variable, row]]
        )
        stages[variable, row] = natural_share(change) * work[CHANCE, row] + forced


@inlined
def multiply_others(run: Run, variable: int) -> None:
    """Put into OTHERS the product of all factors but one variable's."""
    work, stages, rows = run.work, run.stages, run.chain.rows
    for row in range(rows):
        work[OTHERS, row] = 1.0
    for other in range(run.chain.variables):
        if other != variable:
            for row in range(rows):
                work[OTHERS, row] *= stages[other, row]


@routine
def _channel(chain: Struct, variable: int, size: int) -> tuple[float, float]:
    """A state is recorded with the second chance, plus the first if it is the true one."""
    if variable >= chain.visible or size == 1:
        return 0.0, 1.0
    return 1 - chain.noise * size / (size - 1), chain.noise / (size - 1)


@inlined
def _record(run: Run) -> None:
    """Record one variable at each stage. A stage moves the leading axis last, so it vectorises."""
    chain, stages, cells = run.chain, run.stages, run.chain.cells
    regimes = chain.rows // cells
    for variable in range(chain.variables):
        size, recorded = run.nodes[variable].sizes[0], run.nodes[variable].recorded
        right, wrong = _channel(chain, variable, size)
        stage, rest = chain.variables + variable, cells // size
        for regime in range(regimes):
            before = stages[stage, regime * cells :]
            after = stages[stage + 1, regime * rest * recorded :]
            if size == 2 and recorded == 2:
                upper = before[rest:]
                for at in range(rest):
                    mistaken = wrong * (before[at] + upper[at])
                    low, high = right * before[at], right * upper[at]
                    after[2 * at], after[2 * at + 1] = low + mistaken, high + mistaken
                continue
            for at in range(rest):
                total = 0.0
                for state in range(size):
                    total += before[state * rest + at]
                for state in range(size):
                    after[at * recorded + state] = right * before[state * rest + at] + wrong * total
                if recorded > size:
                    after[at * recorded + size] = total
        cells = rest * recorded


@inlined
def project(run: Run, x: float) -> int:
    """Make a line of a factor's derivative, in CHANCE, by a parameter whose value is ``x``.

    A negative ``x`` keeps the last line's BASE. Returns the line's rows.
    """
    chain, work, stages = run.chain, run.work, run.stages
    first, last = chain.variables, 2 * chain.variables
    for row in range(chain.rows):
        stages[first, row] = work[OTHERS, row] * work[CHANCE, row]
    _record(run)
    for at in range(chain.seen):
        work[SLOPE, at], work[COUNT, at] = stages[last, run.lists[SEEN, at]], work[RECORDED, at]
    if x >= 0:
        for at in range(chain.seen):
            work[BASE, at] = max(work[PREDICTED, at] - x * work[SLOPE, at], TINY)
    return int(chain.seen)


@inlined
def move_along_line(run: Run, x: float) -> None:
    """Note in a latent chain that the last line's parameter is now ``x``."""
    work = run.work
    for at in range(run.chain.seen):
        work[PREDICTED, at] = work[BASE, at] + x * work[SLOPE, at]


@routine
def predict(run: Run) -> float:
    """Predict the records from the factors, and return the log likelihood."""
    chain, work, stages, total = run.chain, run.work, run.stages, 0.0
    multiply_others(run, chain.variables)
    if not chain.latent:
        for row in range(chain.rows):
            total += run.counts[chain.variables, row] * log(max(work[OTHERS, row], TINY))
        return total
    for row in range(chain.rows):
        # No cell is quite impossible, so that `impute` can place every record.
        stages[chain.variables, row] = max(work[OTHERS, row], TINY)
    _record(run)
    for at in range(chain.seen):
        work[PREDICTED, at] = max(stages[2 * chain.variables, run.lists[SEEN, at]], TINY)
    for at in range(chain.seen):
        total += work[RECORDED, at] * log(work[PREDICTED, at])
    return total


@routine
def redraw_noise(run: Run) -> None:
    """A slice-sampling step for the level of noise (Neal 2003)."""
    chain = run.chain
    level, old = predict(run) + math.log(1 - draw(chain.stream)), chain.noise
    width = min(MOST_NOISE, 6 * MOST_NOISE * math.exp(chain.occam))
    low = old - width * draw(chain.stream)
    low, high = max(low, 0.0), min(low + width, MOST_NOISE)
    while True:
        chain.noise = low + (high - low) * draw(chain.stream)
        if predict(run) >= level or high - low < 1e-12:
            break
        low, high = (chain.noise, high) if chain.noise < old else (low, chain.noise)
    # The slice is about as wide as the conditional posterior, so it gives Occam's factor.
    chain.occam += (math.log(max(high - low, 1e-12) / (2 * MOST_NOISE)) - chain.occam) / 2


@routine
def subsample(run: Run, tempering: float) -> None:
    """Keep all records at no ``tempering``, and geometrically fewer up to a tempering of 1."""
    work, total = run.work, 0.0
    for at in range(run.chain.seen):
        total += work[ALL_RECORDED, at]
    share = math.pow(_FEWEST / max(total, _FEWEST), tempering)
    for at in range(run.chain.seen):
        work[RECORDED, at] = math.floor(
            share * work[ALL_RECORDED, at] + 0.999 * draw(run.chain.stream)
        )


@routine
def impute(run: Run) -> None:
    """Draw how often each cell truly occurred, by undoing the stages that ``predict`` left."""
    chain, work, stages = run.chain, run.work, run.stages
    counts, earlier, cells = work[SPARED], work[CHANCE], chain.recorded
    regimes = chain.rows // chain.cells
    for row in range(regimes * cells):
        counts[row] = earlier[row] = 0.0
    for at in range(chain.seen):
        counts[run.lists[SEEN, at]] = work[RECORDED, at]
    for variable in range(chain.variables - 1, -1, -1):
        size, recorded = run.nodes[variable].sizes[0], run.nodes[variable].recorded
        right, wrong = _channel(chain, variable, size)
        stage, rest = chain.variables + variable, cells // recorded
        cells = rest * size
        for regime in range(regimes):
            for at in range(rest):
                for shown in range(recorded):
                    row = (regime * rest + at) * recorded + shown
                    left, mass = counts[row], stages[stage + 1, row]
                    for state in range(size):
                        if left == 0:
                            break
                        source = regime * cells + state * rest + at
                        chance = 1.0 if shown == size else wrong + right * (state == shown)
                        part = chance * stages[stage, source]
                        moved = left if state == size - 1 else binomial(chain, left, part / mass)
                        earlier[source] += moved
                        left, mass = left - moved, mass - part
        for row in range(regimes * cells):
            counts[row], earlier[row] = earlier[row], 0.0
    for row in range(chain.rows):
        run.counts[chain.variables, row] = counts[row]
