"""The compiled loops over all subsets of candidate parents."""

import math

import numpy as np

from causaltourney.arrays import Array, Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import uniform
from causaltourney.kernels.scores import term

_Layout = tuple[Ints, Ints, int]


@kernel
def likelihoods(
    layout: _Layout, cells: Array, width: int, priors: Floats, which: Ints, lookup: Floats
) -> Floats:
    """Log-likelihoods (subsets, trials) of unsigned counts (cells, trials), ``width`` at a time.

    Subset ``s`` has ``priors[which[s]]``, and ``lookup[which[s]]`` holds its first terms.
    """
    offsets, _, states = layout
    trials, known = cells.shape[1], lookup.shape[2]
    result, margins = np.empty((len(which), trials)), np.zeros((offsets[-1], width), cells.dtype)
    for start in range(0, trials, width):
        count = min(width, trials - start)
        for position in range(len(cells)):
            full = np.uint64(offsets[-2] + position)
            for trial in range(count):
                margins[full, trial] = cells[position, np.uint64(start + trial)]
        _sum_margins(layout, margins)
        for subset in range(len(which)):
            kind, first, last = which[subset], offsets[subset], offsets[subset + 1]
            prior, of_cell, of_row = priors[kind], lookup[kind, 0], lookup[kind, 1]
            for trial in range(count):
                value = 0.0
                for row in range(np.uint64(first), np.uint64(last), np.uint64(states)):
                    if states == 2:
                        no, yes = margins[row, trial], margins[row + np.uint64(1), trial]
                        if no + yes < np.uint64(known):
                            value += of_cell[no] + of_cell[yes] - of_row[no + yes]
                            continue
                    total = np.uint64(0)
                    for cell in range(row, row + np.uint64(states)):
                        seen = margins[cell, trial]
                        value += of_cell[seen] if seen < known else term(float(seen), prior)
                        total += seen
                    value -= of_row[total] if total < known else term(float(total), prior * states)
                result[subset, start + trial] = value
    return result


@kernel
def _sum_margins(layout: _Layout, margins: Array) -> None:
    """Sum each subset's table from its source's."""
    offsets, sums, _ = layout
    width, flat = margins.shape[1], margins.reshape(-1)
    flat[: offsets[-2] * width] = 0
    for subset in range(len(offsets) - 3, -1, -1):
        large, run = offsets[sums[subset, 0]] * width, sums[subset, 2] * width
        for small in range(offsets[subset] * width, offsets[subset + 1] * width, run):
            for _ in range(sums[subset, 1]):
                to, source = np.uint64(small), np.uint64(large)
                for at in range(np.uint64(run)):
                    flat[to + at] += flat[source + at]
                large += run


@kernel
def weigh_subsets(scores: Floats, widths: Floats, posterior: bool, seeds: Seeds) -> Ints:
    """Turn scores (subsets, trials) into weights, and return one best subset of each trial.

    Those within ``widths`` (trials) of the best share the weight evenly. With ``posterior``, all
    share it by their probability.
    """
    subsets, trials = scores.shape
    top, ties, total = np.full(trials, -np.inf), np.zeros(trials), np.zeros(trials)
    for subset in range(subsets):
        for trial in range(trials):
            top[trial] = max(top[trial], scores[subset, trial])
    for subset in range(subsets):
        for trial in range(trials):
            ties[trial] += scores[subset, trial] >= top[trial] - widths[trial]
    turn, best = np.empty(trials), np.zeros(trials, np.int64)
    for trial in range(trials):
        turn[trial] = uniform(seeds[trial], 0) * ties[trial]
    for subset in range(subsets):
        for trial in range(trials):
            turn[trial] -= scores[subset, trial] >= top[trial] - widths[trial]
            best[trial] += turn[trial] >= 0
        if posterior:
            for trial in range(trials):
                gap = scores[subset, trial] - top[trial]
                scores[subset, trial] = math.exp(gap) if gap > -36 else 0.0
                total[trial] += scores[subset, trial]
        else:
            for trial in range(trials):
                scores[subset, trial] = (
                    scores[subset, trial] >= top[trial] - widths[trial]
                ) / ties[trial]
    if posterior:
        for subset in range(subsets):
            for trial in range(trials):
                scores[subset, trial] /= total[trial]
    return best
