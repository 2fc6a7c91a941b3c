"""Fitting a leaky noisy-OR by maximum likelihood."""

from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Bools
from causaltourney.errors import InputError
from causaltourney.model.mechanisms import NoisyOr
from causaltourney.problems.data import Data

__all__: list[str] = []

_COUNTED_PARENTS = 8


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
    fitted = maximise(*(np.array(part, order="C") for part in (columns, weights, wired)))
    return NoisyOr(fitted[:, :-1], fitted[:, -1])
