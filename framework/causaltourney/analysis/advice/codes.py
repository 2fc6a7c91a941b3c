"""Telling codes, such as identifiers, postcodes and site numbers, from quantities."""

import math
import re
from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Array, Floats, Ints
from causaltourney.formats.tables import Column
from causaltourney.formats.tables.spelling import fold
from causaltourney.learning.doubly_robust.covariates import is_whole

_ROUGH = 2.5
"""The roughness past which numbers are taken for codes. About 3% of quantities pass it."""
_MOST_DEGREE = 32
_ID_NAME = re.compile(
    r"(.*[ _.])?(id|key)|.*[ _.](no|nr)|id[ _].*|index|row ?names?|unnamed: 0|column 1"
    r"|participant|patient|person|subject"
)
_CODE_NAME = re.compile(r"(.*[ _.])?((zip|post)?code|zip|fips)")


def is_identifier(column: Column) -> bool:
    """Whether a column names the rows: by distinct words, by counting them, or by its title."""
    known = len(column.cells) - int(column.missing.sum())
    if not column.numeric:
        return known >= 4 and column.distinct >= 0.9 * known
    head = column.numbers[:1000]
    if known < 4 or not is_whole(head) or len(np.unique(head)) < 0.9 * len(head):
        return False
    steps = np.diff(column.numbers)
    counting = known >= 8 and np.mean(steps == 1) >= 0.75
    return bool(counting or is_named_like_an_identifier(column.name))


def is_named_like_an_identifier(name: str) -> bool:
    """Whether a column's title is such as ``id`` or ``patient_no``."""
    return bool(_ID_NAME.fullmatch(fold(name)) or name.endswith(("ID", "Id")))


def holds_codes(column: Column, rows: Ints, classes: Sequence[Array], counts: Floats) -> bool:
    """Whether, in some rows, whole numbers bear one by one, and not as a scale, on the outcome or
    on a lever. ``classes`` has a column for the first, and then for each of those.

    A title such as ``site_id`` or ``zip`` settles it, as the test misses codes with few rows each.
    """
    if not is_whole(column.cells if column.values is None else column.values):
        return False
    if is_named_like_an_identifier(column.name) or _CODE_NAME.fullmatch(fold(column.name)):
        return bool(column.distinct < (~column.missing).sum() or counts.max(initial=0) > 1)
    values = column.codes[rows]
    repeated = (np.bincount(values + 1, counts)[values + 1] > 1) & (values >= 0)
    values, rows, counts = values[repeated], rows[repeated], counts[repeated]
    on_outcome, *on_levers = (roughness(values, part[rows], counts) for part in classes)
    on_lever = max(on_levers)
    # A confounder bears on both, so two weak signs add up.
    return max(on_outcome, on_lever, (on_outcome + on_lever) / math.sqrt(2)) > _ROUGH


def roughness(values: Array, response: Array, weights: Floats) -> float:
    """How much more alike in ``response`` the rows of one value are than a smooth curve explains.

    ``values`` are codes in their numbers' order, and a ``response`` is negative where missing. This
    is a score test for a random effect of each value, in standard errors: about 0 for a quantity.
    """
    known = response >= 0
    if not known.any():
        return 0.0
    places = np.cumsum(np.bincount(values[known]) > 0) - 1
    shape = (int(places[-1]) + 1, int(response.max()) + 1)
    cells = np.ravel_multi_index((places[values[known]], response[known]), shape)
    counts = np.bincount(cells, weights[known], math.prod(shape)).reshape(shape)
    counts = counts[counts.sum(axis=1) > 1]
    if len(counts) < 4:
        return 0.0
    sizes = counts.sum(axis=1)

    # The shares of the responses, smoothed by a polynomial in the values' ranks.
    degree = int(np.clip(min(len(sizes) / 4, sizes.sum() ** (1 / 3)), 2, _MOST_DEGREE))
    roots = np.sqrt(sizes)[:, None]
    powers = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(sizes)), degree)
    curves = np.linalg.qr(roots * powers)[0]
    smooth = curves @ (curves.T @ (counts / roots)) / roots
    leverage = (curves**2).sum(axis=1)

    # Each value's squared error, against what its rows would give if they were independent.
    squares = ((counts - sizes[:, None] * smooth) ** 2).sum(axis=1) / sizes
    purity = (smooth**2).sum(axis=1)
    per_row = 1 - 2 * (counts * smooth).sum(axis=1) / sizes + purity
    expected = per_row * (1 - leverage) / (1 - leverage / sizes)
    spread = np.maximum(purity - 2 * (smooth**3).sum(axis=1) + purity**2, 1e-4)
    variance = 2 * spread @ ((1 - leverage) * (1 - 1 / sizes))
    return float((squares - expected).sum() / math.sqrt(variance))
