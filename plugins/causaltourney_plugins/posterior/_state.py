"""The state of a Markov chain over worlds, in the form that compiled loops take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Floats, Ints

from .priors import GATE, STYLES

Record = Any
Records = NDArray[np.void]
States = NDArray[np.uint8]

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
        ("weights", float, MAX_FAMILY),  # a gate's leak, then strengths; negative ones prevent
        ("open", np.uint8, MAX_FAMILY),  # the members that a scan may add or remove
        ("options", float, (MAX_FAMILY, 2, 2)),  # see `fit_gate`
        ("table", float, MAX_TABLE),  # the variable's own state varies fastest
        ("stale", np.bool_),  # whether the parameters belong to other parents
        ("least", np.int64),  # parents
        ("choices", np.int64),  # parents that are neither required nor ruled out
        ("root", np.bool_),  # whether it can have no parent
        ("occam", float),  # log prior less log posterior density of the mechanism
    ],
    align=True,
)
CHAIN = np.dtype(
    [
        ("seed", np.uint64),
        ("position", np.int64),
        ("salt", np.uint64),  # of the cache's keys; it changes with the completed rows
        ("variables", np.int64),
        ("visible", np.int64),  # variables; the hidden ones follow
        ("target", np.int64),
        ("goal", np.int64),  # the target's state
        ("latent", np.bool_),  # whether the rows are all cells, each for a possible truth
        ("partial", np.bool_),  # whether an action may or may not have set a variable
        ("uncertain", np.bool_),  # whether it is unknown what some action sets
        ("cells", np.int64),  # of the joint table, or zero if it is too large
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
PUSH = np.dtype(
    [
        ("hold", float),  # the chance that an action replaces a variable's mechanism
        ("aim", np.int64),  # by this row of `Run.outcomes`
        ("lift", float),  # or adds this much to the chance of the state `aim`
        ("vague", np.bool_),  # whether its rows are taken to say nothing about the mechanism
        ("reach", float),  # the largest hold if it is unknown, else zero
    ],
    align=True,
)
SCORE = np.dtype([("key", np.uint64), ("tables", float, GATE), ("gates", float, STYLES)])

BASE, SLOPE, COUNT, WEIGHT, TALLY, CHANCE, SPARED, CAVITY, PREDICTED = range(9)
RECORDED, UNTHINNED, LOGS = range(9, 12)
"""The rows of ``Run.work``."""
CODES, SEEN, STACK, MARKS, TAKEN = range(5)
"""The rows of ``Run.lists``."""


class Run(NamedTuple):
    """One chain, with its data and its scratch space. It is used for one trial after another."""

    chain: Record
    nodes: Records
    """The variables, then three drafts."""
    odds: Floats
    """The edges' prior log odds, with axes (parent, child)."""
    suitors: Ints
    """Each variable's open choices of parent, the most promising first."""
    pushes: Records
    """Axes (actions + 1, variables); the last action is to observe."""
    outcomes: Floats
    """Distributions over states; the first ones are certain of their own index."""
    states: States
    """The true values in each row, with axes (variables, rows)."""
    counts: Floats
    """How often each row showed each variable's own mechanism; last, how often it occurred."""
    packed: States
    """The rows of one gate, with axes (members, rows)."""
    planes: Floats
    """For a latent chain: each variable's factor, then the stages of recording, by row."""
    work: Floats
    lists: Ints
    cache: Records
