"""Array types, and the two conventions that all batched arrays follow.

The first axis of a batched array is the world or trial, and may have length one where all share a
value. In memory that axis is best kept innermost, so that numpy's loops run along it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Seeds = NDArray[np.uint64]
Columns = NDArray[np.uint8]
"""State indices with axes (trials, variables, rows)."""
Selection = slice | Ints


def read_only[Scalar: np.generic](array: NDArray[Scalar]) -> NDArray[Scalar]:
    """A view that cannot be written to, even after ``setflags``."""
    return np.asarray(array.data.toreadonly())


def unmasked(value: Any) -> Any:
    """Numbers with NaN for whatever a masked array hides, also within a list. Else the value."""
    if isinstance(value, list | tuple) and any(hasattr(item, "mask") for item in value):
        return [unmasked(item) for item in value]
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and value.dtype.kind in "biuf":
        return np.ma.filled(value.astype(float), np.nan)
    return value


def take[Scalar: np.generic](array: NDArray[Scalar], worlds: Selection) -> NDArray[Scalar]:
    """Some worlds of a batched array. An array that all worlds share stays shared."""
    return array if len(array) == 1 else array[worlds]


def compact[Scalar: np.generic](array: NDArray[Scalar]) -> NDArray[Scalar]:
    """A batched array that was broadcast along its trials, as the one entry that they share."""
    return array if array.strides[0] else array[:1]


def trials_first[Scalar: np.generic](array: NDArray[Scalar]) -> NDArray[Scalar]:
    """A view with the last axis moved to the front."""
    return array.transpose(-1, *range(array.ndim - 1))


def trials_last[Scalar: np.generic](array: NDArray[Scalar]) -> NDArray[Scalar]:
    """A view with the first axis moved to the back."""
    return array.transpose(*range(1, array.ndim), 0)


def ratio(
    numerator: Array | float, denominator: Array | float, undefined: float = np.nan
) -> Floats:
    """Elementwise division that gives ``undefined`` where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient = np.asarray(np.true_divide(numerator, denominator))
    np.copyto(quotient, undefined, where=np.equal(denominator, 0))
    return quotient


def distinct_rows(rows: Array) -> tuple[Ints, Ints]:
    """The position of one of each kind of row of bytes, in their order, and each row's kind."""
    keys = np.ascontiguousarray(rows).view(f"V{rows.shape[1]}")[:, 0]
    _, kept, which = np.unique(keys, return_index=True, return_inverse=True)
    return kept, which
