"""Drawing worlds for each trial from two chains: one trusts the records, and one does not."""

import math

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.random_numbers import bits

from ._chain import likelihood, load_cells, load_rows, occam, start, sweep
from ._effects import simulate_effects, sum_effects
from ._routines import entry
from ._state import Effects, Run, States, Structs

_FIRST_NOISE = 0.15
_NEGLIGIBLE = 0.03
"""A chain with a smaller share of the evidence is dropped after its pilot."""


@entry
def sample(
    runs: tuple[Run, Run],
    schedules: Structs,
    rows: tuple[States, Ints, Ints],
    graph_prior: tuple[Floats, Ints],
    seeds: Seeds,
    table: Floats,
    effects: Effects,
    out: tuple[Floats, Floats, Floats],
) -> None:
    """Fill ``out``: values (trials, draws, actions + 1), weights (trials, draws), noise (trials).

    Where the noise is given as zero, it is taken to be. There is a schedule for each chain in use.
    ``rows`` are the patterns' arrays, ``graph_prior`` the edges' odds and the least numbers of
    parents, and ``table`` room to count rows in.
    """
    values, weights, noise = out
    for trial in range(len(seeds)):
        draws, chains = 0, len(schedules) if noise[trial] else 1
        for turn in range(2 * chains):
            side, pilot = turn % chains, turn < chains
            run, schedule = runs[side], schedules[side]
            chain, piloted = run.chain, schedule.burn + schedule.pilot
            if pilot:
                if chain.cells:
                    load_cells(run, rows[0][trial], rows[1][trial], rows[2][trial], table)
                else:
                    load_rows(run, rows[0][trial], rows[1][trial], rows[2][trial])
                chain.stream[0], chain.noise = bits(seeds[trial], side), side * _FIRST_NOISE
                start(run, schedule, graph_prior[0][trial], graph_prior[1][trial], runs[0].nodes)
                chain.evidence, chain.draws, chain.levels = 0.0, 0, 0.0
                first, last = 0, piloted
            else:
                rival = runs[1 - side].chain.evidence if chains == 2 else -math.inf
                share = 1 / (1 + math.exp(rival - chain.evidence))
                chain.share = (
                    0.0 if share < _NEGLIGIBLE else 1.0 if share > 1 - _NEGLIGIBLE else share
                )
                first, last = piloted, piloted + int(chain.share * schedule.sweeps)
            for number in range(first, last):
                sweep(run, schedule, number)
                if number % schedule.cycle < schedule.burn:
                    continue
                if pilot and chains == 2:
                    chain.evidence += (likelihood(run) + occam(run)) / schedule.pilot
                if chain.cells:
                    sum_effects(run, effects, values[trial, draws])
                else:
                    simulate_effects(run, effects, values[trial, draws])
                # Until the shares are known, a draw's weight notes its chain.
                weights[trial, draws], draws = side, draws + 1
                chain.draws, chain.levels = chain.draws + 1, chain.levels + chain.noise
        for at in range(draws):
            chain = runs[int(weights[trial, at])].chain
            weights[trial, at] = chain.share / chain.draws
        chain = runs[chains - 1].chain
        noise[trial] = chain.share * chain.levels / chain.draws
