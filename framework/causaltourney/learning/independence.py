"""Tests of conditional independence."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.problems.data import Data

__all__ = ["Independence", "independence"]

Statistic = Literal["g", "chi-square"]


class Independence(NamedTuple):
    """A test's results: numbers, or arrays with axes (trials) in a batch."""

    statistic: Floats
    freedom: Floats
    p_value: Floats


def independence(
    data: Data, first: str, second: str, given: Sequence[str] = (), statistic: Statistic = "g"
) -> Independence:
    """Test on the observed rows whether two variables are independent, given some others.

    The statistic is the likelihood ratio G² or Pearson's, without a continuity correction. Only
    states that occur in a stratum add degrees of freedom. With none, the p-value is 1.
    """
    from causaltourney.kernels.independence import tests

    counts = data.as_batch().counts_under(None, *given, first, second)
    flat = np.array(counts, order="C").reshape(len(counts), -1)
    results = tests(flat, counts.shape[-2], counts.shape[-1], statistic != "g")
    return Independence(*(results if data.batched else results[:, 0]))
