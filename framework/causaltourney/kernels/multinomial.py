"""The compiled loop that draws counts from a table of probabilities."""

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import uniform

_HEAVY = 16
"""The expected count from which one binomial draw is cheaper than a draw for each sample."""


@kernel
def multinomial(table: Floats, samples: int, rng: np.random.Generator, seed: np.uint64) -> Ints:
    """Counts with axes (cells, trials), from probabilities with axes (trials, cells).

    Heavy cells take their share by binomial draws. The samples that are left fall one by one
    among the light cells, by inversion with a guide table (Chen & Asau 1974).
    """
    trials, cells = table.shape
    counts = np.zeros((cells, trials), np.int64)
    lists = np.empty((3, cells + 1), np.int64)
    heavy, light, hits = lists[0], lists[1], lists[2]
    bounds, guide = np.empty(cells + 1), np.empty(4 * cells + 1, np.uint32)
    least, drawn = _HEAVY / max(samples, 1), 0
    for trial in range(trials):
        chances, heavies, lights, mass = table[trial], 0, 0, 0.0
        for cell in range(cells):
            chance = chances[cell]
            heavy[heavies], light[lights] = cell, cell
            heavies += chance >= least
            mass += chance if chance < least else 0.0
            bounds[lights] = mass
            lights += (chance > 0) & (chance < least)
        left, rest = samples, mass
        for slot in range(heavies):
            rest += chances[heavy[slot]]
        for slot in range(heavies):
            chance = chances[heavy[slot]]
            last = slot == heavies - 1 and lights == 0
            count = left if last or chance >= rest else rng.binomial(left, chance / rest)
            counts[heavy[slot], trial] = count
            left, rest = left - count, rest - chance
        if left == 0:
            continue
        steps = min(4 * lights, max(lights // 2, left))
        for step in range(steps + 1):
            guide[step] = 0
        for slot in range(lights):
            bounds[slot] *= steps / mass
            hits[slot] = 0
        for slot in range(lights - 1):
            guide[min(int(bounds[slot]) + 1, steps)] = slot + 1
        bounds[lights - 1] = np.inf
        for step in range(steps):
            guide[step + 1] = max(guide[step + 1], guide[step])
        for sample in range(left):
            point = uniform(seed, drawn + sample) * steps
            at = np.uint64(guide[np.uint32(point)])
            at += np.uint64(bounds[at] <= point)
            while bounds[at] <= point:
                at += np.uint64(1)
            hits[at] += 1
        drawn += left
        for slot in range(lights):
            counts[light[slot], trial] = hits[slot]
    return counts
