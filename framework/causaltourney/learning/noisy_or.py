"""Fitting a leaky noisy-OR by maximum likelihood."""

from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, distinct_rows
from causaltourney.errors import InputError
from causaltourney.model.mechanisms import NoisyOr
from causaltourney.problems.data import Data

__all__: list[str] = []

_COUNTED_PARENTS = 8
_MANY_ROWS = 2**13
"""From so many rows on, it pays to merge those that are equal."""


def fit_noisy_or(
    data: Data, child: str, parents: Sequence[str], held: Bools | bool = True
) -> NoisyOr:
    """The likeliest strengths and leak in each trial, for variables of two states each.

    A parent that ``held`` (trials, parents) leaves out gets the strength 0. Parents that the rows
    cannot tell apart get equal strengths, and one that never occurs keeps 1/2. Rows that lack a
    value of the child or of a held parent are left out.
    """
    from causaltourney.kernels.noisy_or import maximise

    data, axes = data.as_batch(), [data.axis(name) for name in (*parents, child)]
    if any(data.sizes[axis] != 2 for axis in axes):
        raise InputError(f"a noisy-OR needs two states for {child} and for each of its parents")
    wired = np.broadcast_to(held, (data.trials, len(parents)))
    if len(parents) <= _COUNTED_PARENTS and not data.incomplete:
        weights = data.family_counts(child, parents).reshape(data.trials, -1)
        columns = np.indices((2,) * len(axes), np.uint8).reshape(1, len(axes), -1)
    else:
        rows = data.patterns(incomplete=True)
        weights, columns = (
            rows.weights * data.natural()[rows.taken, axes[-1]],
            rows.columns[:, axes],
        )
        if data.incomplete:
            missing = columns == 2
            weights *= ~missing[:, -1] & ~(missing[:, :-1] & wired[..., None]).any(axis=1)
    # The leak is one more cause, which is always present.
    present, shows = columns == 1, columns[:, -1] == 1
    present[:, -1] = True
    wired = np.column_stack([wired, np.ones(data.trials, bool)])
    packed = np.packbits(present, axis=1, bitorder="little").swapaxes(1, 2)

    def fit(*parts: Array) -> Floats:
        return maximise(*(np.array(part, order="C") for part in parts))

    if shows.shape[1] < _MANY_ROWS:
        fitted = fit(packed, shows, weights, wired)
    else:
        merged = map(_merged, packed, shows, weights, strict=True)
        fitted = np.vstack([fit(*rows, own[None]) for rows, own in zip(merged, wired, strict=True)])
    return NoisyOr(fitted[:, :-1], fitted[:, -1])


def _merged(packed: Array, shows: Bools, weights: Ints) -> tuple[Array, Bools, Ints]:
    """One trial's rows as a batch of one, with equal ones merged if they are many."""
    if np.count_nonzero(weights) < _MANY_ROWS:
        return packed[None], shows[None], weights[None]
    kept, which = distinct_rows(np.column_stack([packed, shows]))
    return packed[None, kept], shows[None, kept], np.bincount(which, weights).astype(np.int64)[None]
