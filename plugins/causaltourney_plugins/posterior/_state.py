"""The state of a Markov chain over worlds, in the form that compiled loops take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Bools, Floats, Ints

from .priors import NOISY_OR, STYLES

Struct = Any
Structs = NDArray[np.void]
States = NDArray[np.uint8]
Codes = NDArray[np.uint32]

MAX_FAMILY = 128
"""The most members of a family: a variable and its parents."""
MAX_TABLE = 8192
"""The most cells of a full table."""
TINY = 1e-30
"""Stands for a probability of zero under a logarithm."""

NODE = np.dtype(
    [
        ("members", np.int64, MAX_FAMILY),  # the variable itself, then its parents
        ("sizes", np.int64, MAX_FAMILY),
        ("length", np.int64),  # of the family
        ("kind", np.int64),
        ("weights", float, MAX_FAMILY),  # a noisy-OR's leak, then strengths; negative ones prevent
        ("open", np.uint8, MAX_FAMILY),  # the members that a scan may add or remove
        ("options", float, (MAX_FAMILY, 2, 2)),  # see `fit_noisy_or`
        ("table", float, MAX_TABLE),  # the variable's own state varies fastest
        ("stale", np.bool_),  # whether the parameters belong to other parents
        ("least", np.int64),  # parents
        ("choices", np.int64),  # parents that are neither required nor ruled out
        ("root", np.bool_),  # whether it can have no parent
        ("in_goal", np.bool_),  # whether the utility depends on it
        ("recorded", np.int64),  # states: one more if values may be missing
        ("occam", float),  # log prior less log posterior density of the mechanism
    ],
    align=True,
)
CHAIN = np.dtype(
    [
        ("stream", np.uint64, (1,)),  # of random numbers
        ("salt", np.uint64),  # of the cache's keys; it changes with the completed rows
        ("variables", np.int64),
        ("visible", np.int64),  # variables; the hidden ones follow
        ("latent", np.bool_),  # whether the rows are all cells, each for a possible truth
        ("partial", np.bool_),  # whether an action may or may not have set a variable
        ("uncertain", np.bool_),  # whether it is unknown what some action sets
        ("cells", np.int64),  # of the joint table, or zero if it is too large
        ("recorded", np.int64),  # cells of the table of records, which has the missing values too
        ("rows", np.int64),
        ("observed", np.int64),  # rows; the experiments' follow
        ("seen", np.int64),  # cells that were recorded
        ("style", np.int64),
        ("noise", float),
        ("occam", float),  # of the noise
        ("evidence", float),  # the log marginal likelihood, as the pilot estimates it
        ("share", float),  # of the posterior
        ("draws", np.int64),
        ("levels", float),  # of noise, summed over the draws
    ],
    align=True,
)
CHANGE = np.dtype(
    [
        ("hold", float),  # the chance that an action replaces a variable's mechanism
        ("outcome", np.int64),  # by this row of `Run.outcomes`
        ("lift", float),  # or adds this much to the chance of the state `outcome`
        ("ignored", np.bool_),  # whether its rows are taken to say nothing about the mechanism
        ("reach", float),  # the largest hold if it is unknown, else zero
    ],
    align=True,
)
SCORE = np.dtype([("key", np.uint64), ("tables", float, NOISY_OR), ("noisy_ors", float, STYLES)])

BASE, SLOPE, COUNT, WEIGHT, TALLY, CHANCE, SPARED, OTHERS, PREDICTED = range(9)
RECORDED, ALL_RECORDED, LOGS = range(9, 12)
"""The rows of ``Run.work``."""
SEEN, ORDER, STACK, MARKS, TAKEN = range(5)
"""The rows of ``Run.lists``."""


class Run(NamedTuple):
    """One chain, with its data and its scratch space. It is used for one trial after another."""

    chain: Struct
    nodes: Structs
    """The variables, then three drafts."""
    odds: Floats
    """The edges' prior log odds, with axes (parent, child)."""
    candidates: Ints
    """Each variable's open choices of parent, the most promising first."""
    changes: Structs
    """Axes (actions + 1, variables); the last action is to observe."""
    outcomes: Floats
    """Distributions over states; the first ones are certain of their own index."""
    states: States
    """The true values in each row, with axes (variables, rows)."""
    counts: Floats
    """How often each row showed each variable's own mechanism; last, how often it occurred."""
    packed: States
    """The rows of one noisy-OR, with axes (members, rows)."""
    stages: Floats
    """For a latent chain: each variable's factor, then the stages of recording, by row."""
    work: Floats
    lists: Ints
    codes: Codes
    """A number for each row."""
    cache: Structs


class Effects(NamedTuple):
    """The utility less its constant, the cases that its mean is taken over, and scratch space."""

    cases: States
    """Axes (variables, cases): the cells whose utility is not zero, or room to simulate in."""
    utilities: Floats
    """The utility of each of those cells."""
    terms: Ints
    """Where each term's factors start, and then where the last one's end."""
    variables: Ints
    """The variable of each factor."""
    weights: Floats
    """Axes (factors, states). A term's first factor carries its weight."""
    wanted: Bools
    """Which variables have a factor."""
    edges: Bools
    """Room for the graph, with axes (parent, child)."""
    scratch: Floats
    """Axes (twice the variables, cases)."""
