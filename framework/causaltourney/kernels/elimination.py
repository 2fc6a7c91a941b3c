"""The compiled loop that evaluates an elimination plan, forwards and backwards."""

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.kernels.compiling import kernel

_Layout = tuple[Ints, Ints, Ints, Ints, Ints]
_BLOCK = 256


@kernel
def sweep(layout: _Layout, cells: Floats, width: int, derivatives: bool, rescale: bool) -> Floats:
    """Evaluate ``width`` worlds at a time. With ``derivatives``, they overwrite ``cells``."""
    sizes, _, _, offsets, steps = layout
    inputs, worlds = cells.shape
    first, total = len(offsets) - 1 - len(steps), offsets[-1]
    result = np.empty((total - offsets[-2], worlds))
    memory = np.empty((2 * total if derivatives else total, width))
    scratch = np.zeros((10, max(len(sizes) + 1, _BLOCK)), np.int64)
    for start in range(0, worlds, width):
        count = min(width, worlds - start)
        _copy(cells, 0, start, memory, 0, 0, inputs, count)
        memory[inputs] = 1.0
        memory[inputs + 1 :] = 0.0
        for step in range(len(steps)):
            a, b = steps[step, 0], steps[step, 1]
            _multiply(layout, memory, scratch, (first + step, a, b), (0, 0, 0))
            if rescale:
                _rescale(memory, offsets[first + step], offsets[first + step + 1])
        _copy(memory, offsets[-2], 0, result, 0, start, len(result), count)
        if derivatives:
            memory[total + offsets[-2] :] = 1.0
            for step in range(len(steps) - 1, -1, -1):
                a, b = steps[step, 0], steps[step, 1]
                _multiply(layout, memory, scratch, (a, first + step, b), (total, total, 0))
                _multiply(layout, memory, scratch, (b, first + step, a), (total, total, 0))
            _copy(memory, total, 0, cells, 0, start, inputs, count)
    return result


@kernel
def _rescale(memory: Floats, start: int, stop: int) -> None:
    """Scale each world's cells of one factor so that the largest is 1."""
    for world in range(memory.shape[1]):
        largest = 0.0
        for cell in range(start, stop):
            largest = max(largest, memory[cell, world])
        if largest > 0:
            for cell in range(start, stop):
                memory[cell, world] /= largest


@kernel
def _copy(
    source: Floats, row: int, column: int, to: Floats, top: int, left: int, rows: int, columns: int
) -> None:
    for i in range(rows):
        reading, writing = source[row + i, column:], to[top + i, left:]
        for j in range(columns):
            writing[j] = reading[j]


@kernel
def _multiply(
    layout: _Layout,
    memory: Floats,
    scratch: Ints,
    factors: tuple[int, int, int],
    shifts: tuple[int, int, int],
) -> None:
    """Add the product of the last two factors to the first, summing over what it lacks."""
    sizes, scopes, starts, offsets, _ = layout
    strides, lengths, digits = scratch[:3], scratch[3], scratch[4]
    members, axis_of, block = scratch[5], scratch[6], scratch[7:]
    largest = 0
    for role in range(1, 3):
        one, best = factors[role], factors[largest]
        if offsets[one + 1] - offsets[one] > offsets[best + 1] - offsets[best]:
            largest = role
    # The axes of the largest factor come first, so that it is walked in the order of its memory.
    axes = 0
    for turn in range(3):
        role, stride = (largest + turn) % 3, 1
        for at in range(starts[factors[role] + 1] - 1, starts[factors[role]] - 1, -1):
            variable = scopes[at]
            if axis_of[variable] == 0:
                members[axes], lengths[axes], digits[axes] = variable, sizes[variable], 0
                strides[0, axes] = strides[1, axes] = strides[2, axes] = 0
                axes += 1
                axis_of[variable] = axes
            strides[role, axis_of[variable] - 1] = stride
            stride *= sizes[variable]
    for axis in range(axes):
        axis_of[members[axis]] = 0
    # The cells of the innermost axes are listed once, which spares counting through them.
    inner, listed = 0, 1
    while inner < axes and listed * lengths[inner] <= _BLOCK:
        for role in range(3):
            for cell in range(listed, listed * lengths[inner]):
                block[role, cell] = block[role, cell - listed] + strides[role, inner]
        listed *= lengths[inner]
        inner += 1
    out = offsets[factors[0]] + shifts[0]
    left = offsets[factors[1]] + shifts[1]
    right = offsets[factors[2]] + shifts[2]
    while True:
        for cell in range(listed):
            o = np.uint64(out + block[0, cell])
            a, b = np.uint64(left + block[1, cell]), np.uint64(right + block[2, cell])
            if memory.shape[1] == 1:
                memory[o, 0] += memory[a, 0] * memory[b, 0]
            else:
                for world in range(memory.shape[1]):
                    memory[o, world] += memory[a, world] * memory[b, world]
        axis = inner
        while axis < axes and digits[axis] == lengths[axis] - 1:
            out -= digits[axis] * strides[0, axis]
            left -= digits[axis] * strides[1, axis]
            right -= digits[axis] * strides[2, axis]
            digits[axis] = 0
            axis += 1
        if axis == axes:
            return
        digits[axis] += 1
        out += strides[0, axis]
        left += strides[1, axis]
        right += strides[2, axis]
