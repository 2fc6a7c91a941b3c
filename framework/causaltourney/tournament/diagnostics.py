"""The diagnostics of a decision: the strategy's own, and those that the referee adds."""

from functools import cache
from typing import Any

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Selection, ratio, trials_last, unmasked
from causaltourney.contracts.strategy import Decision
from causaltourney.tournament.blocks import Block


def measure(
    decision: Decision,
    rows: slice,
    block: Block,
    trials: Selection,
    spent: Ints | None,
    keep: bool,
) -> dict[str, Array]:
    """Diagnostics by name, for the decision's ``rows``, which are ``trials`` of the block.

    Numbers come as floats. Texts and arrays come as objects, and only with ``keep``. ``spent`` is
    the experimental rows, with axes (trials, actions).
    """
    truth = block.truth[trials]
    count, found = len(truth), {}
    for name, given in decision.diagnostics.items():
        values = _as_array(unmasked(given))[rows]
        if values.ndim == 1 and values.dtype != object:
            found[str(name)] = values.astype(float)
        elif keep:
            found[str(name)] = np.fromiter(values, object, count)
        if (
            name == "graph"
            and block.graph is not None
            and values.shape[1:] == block.graph.shape[1:]
        ):
            edges = values if values.dtype == bool else values > 0.5
            accuracy = _graph_accuracy(edges, block.graph[trials])
            found["hamming_distance"] = accuracy["hamming_distance"]
            found |= {key: numbers for key, numbers in accuracy.items() if key not in found}
    if decision.estimates is not None:
        found["estimate_error"] = np.abs(decision.estimates[rows] - truth).mean(axis=1)
    if spent is not None:
        found["rows_spent"] = spent.sum(axis=1) * 1.0
        found["experiment_regret"] = (spent * block.regrets[trials]).sum(axis=1)
    return found


def _graph_accuracy(learned: Bools, true: Bools) -> dict[str, Floats]:
    """How graphs (trials, parent, child) compare with the true ones.

    Precision and recall are of the pairs that are joined, on which all members of a class agree.
    An edge that is listed both ways is undirected, and half wrong if the true graph has it.
    """
    first, second = _pairs(learned.shape[1])
    forward, backward = trials_last(learned)[first, second], trials_last(learned)[second, first]
    along, against = trials_last(true)[first, second], trials_last(true)[second, first]
    joined, truly = forward | backward, along | against
    wrong = (forward != along) | (backward != against)
    marks = np.stack([joined, truly, joined & truly, wrong, wrong & forward & backward & truly])
    listed, real, right, errors, undirected = marks.sum(axis=1, dtype=np.int32)
    distance = errors - undirected / 2
    return {
        "hamming_distance": distance,
        "recovered": (distance == 0) * 1.0,
        "precision": ratio(right, listed),
        "recall": ratio(right, real),
    }


@cache
def _pairs(size: int) -> tuple[Array, ...]:
    return np.triu_indices(size, 1)


def _as_array(given: Any) -> Array:
    """Numbers as one array. Anything else as plain objects that any process can unpickle."""
    if isinstance(given, np.ndarray) and given.dtype.kind in "biuf":
        return given
    items = [_plain(item) for item in given]
    shapes = {item.shape if isinstance(item, np.ndarray) else item is None for item in items}
    if shapes <= {(), True}:
        return np.array([np.nan if item is None else item for item in items], float)
    if len(shapes) == 1 and isinstance(items[0], np.ndarray):
        return np.array(items)
    return np.fromiter(items, object, len(items))


def _plain(item: Any) -> Array | str | None:
    if item is None:
        return None
    try:
        array = np.array(item)
    except Exception:
        return str(item)
    return array if array.dtype.kind in "biuf" else str(item)
