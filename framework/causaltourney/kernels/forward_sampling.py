"""The compiled loop of forward sampling."""

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import bits, uniform

_CHUNK = 256


@kernel
def forward(
    layout: tuple[Ints, Ints, Ints, Ints, Ints],
    thresholds: Floats,
    columns: Ints,
    choice: int,
    noise: float,
    seeds: Seeds,
    trials: Ints,
    out: NDArray[np.uint8],
) -> None:
    """Fill ``out`` (trials, columns, rows), one node at a time for a chunk of rows."""
    sizes, parents, starts, offsets, world_strides = layout
    rows = out.shape[2]
    states = np.empty((len(sizes), min(rows, _CHUNK)), np.int32)
    at = np.empty(states.shape[1], np.int32)
    draws = np.empty(states.shape[1])
    for trial in range(len(seeds)):
        seed = bits(seeds[trial], trials[2, trial])
        for start in range(0, rows, _CHUNK):
            count, first = min(_CHUNK, rows - start), trials[1, trial] + start
            for node in range(len(sizes)):
                stream, cuts = bits(seed, 2 * node), sizes[node] - 1
                fixed = trials[2, trial] if node == choice else 0
                for row in range(count):
                    at[row], states[node, row] = 0, fixed
                    draws[row] = uniform(stream, first + row)
                if node == choice:
                    continue
                for slot in range(starts[node], starts[node + 1]):
                    parent = parents[slot]
                    size = sizes[parent]
                    for row in range(count):
                        at[row] = at[row] * size + states[parent, row]
                base = offsets[node] + trials[0, trial] * world_strides[node]
                for cut in range(cuts):
                    for row in range(count):
                        cell = np.uint64(base + cut + at[row] * cuts)
                        states[node, row] += draws[row] >= thresholds[cell]
            for column in range(len(columns)):
                node = columns[column]
                recorded = out[trial, column, start:]
                for row in range(count):
                    recorded[row] = states[node, row]
                if noise > 0 and sizes[node] > 1:
                    stream, size = bits(seed, 2 * node + 1), sizes[node]
                    for row in range(count):
                        draw = uniform(stream, first + row)
                        if draw < noise:
                            moved = states[node, row] + 1 + int(draw / noise * (size - 1))
                            recorded[row] = moved % size
