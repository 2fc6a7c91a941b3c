"""Scores of graphs. Each is a sum over families, in natural logarithms; higher is better."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.learning.subsets import subset_likelihoods, subset_rows
from causaltourney.problems.data import Data

__all__ = ["Score"]

ScoreKind = Literal["k2", "bdeu", "bic"]


def tie_widths(data: Data) -> Floats:
    """How close scores must be to tie, with axes (trials). Rounding errors grow with the rows."""
    widths: Floats = 1e-7 + 1e-12 * data.as_batch().counts()
    return widths


@dataclass(frozen=True)
class Score:
    """K2 (Cooper & Herskovits 1992), BDeu with ``equivalent_samples``, or BIC, which is MDL."""

    kind: ScoreKind = "k2"
    equivalent_samples: float = 1.0

    def family(self, data: Data, child: str, parents: Sequence[str]) -> Floats:
        """The score of one variable given its parents: a number, or (trials) in a batch."""
        scores = self.subsets(data.as_batch().family_counts(child, parents), 0)[:, 0]
        return scores if data.batched else scores[0]

    def subsets(self, counts: Ints, candidates: int) -> Floats:
        """The score of each subset of the last parents, with axes (trials, subsets)."""
        if self.kind == "k2":
            return subset_likelihoods(counts, candidates, 1.0)
        rows, states = subset_rows(counts.shape[1:], candidates), counts.shape[-1]
        if self.kind == "bdeu":
            return subset_likelihoods(counts, candidates, self.equivalent_samples / (rows * states))
        samples = np.maximum(counts.sum(axis=tuple(range(1, counts.ndim))), 1)
        penalty = np.outer(rows * (states - 1) / 2, np.log(samples)).T
        scores: Floats = subset_likelihoods(counts, candidates, 0.0) - penalty
        return scores
