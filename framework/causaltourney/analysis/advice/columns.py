"""A table's columns as covariates."""

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.formats.tables import Column
from causaltourney.learning.doubly_robust.covariates import BINS, Covariate


def covariate_of(column: Column, weights: Floats) -> Covariate:
    """The covariate for a column whose rows occur ``weights`` times."""
    if column.numeric and not (column.coded and column.distinct <= BINS):
        return Covariate.of_numbers(column.name, column.numbers, weights)
    values = np.asarray(column.values) if column.numeric else None
    return Covariate.of_codes(column.name, column.cells, column.distinct, weights, values)
