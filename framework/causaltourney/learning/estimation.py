"""Fitting the tables of a given graph to data."""

from causaltourney.arrays import Floats, Ints
from causaltourney.model.graphs import Parents
from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network, Node
from causaltourney.problems.data import Data

__all__ = ["conditional", "fit"]


def conditional(counts: Ints, pseudo_count: float = 0.0) -> Floats:
    """P(last axis | other axes), with ``pseudo_count`` added to each cell. Uniform if unseen."""
    totals = counts.sum(axis=-1, keepdims=True)
    added = pseudo_count or totals == 0
    table: Floats = (counts + added) / (totals + added * counts.shape[-1])
    return table


def fit(data: Data, parents: Parents, pseudo_count: float = 0.0) -> Network:
    """One world for each trial, over the variables in ``parents``; by default the likeliest."""
    data = data.as_batch()
    return Network(
        (
            table_node(
                data, name, above, conditional(data.family_counts(name, above), pseudo_count)
            )
            for name, above in ((name, tuple(above)) for name, above in parents.items())
        ),
        check=False,
    )


def table_node(data: Data, name: str, parents: tuple[str, ...], table: Floats) -> Node:
    """A variable of the data, given its table with axes (trials, *parents, states)."""
    return Node(name, Table(table), parents, data.variables[data.axis(name)].states)
