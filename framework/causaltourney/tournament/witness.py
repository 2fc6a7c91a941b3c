"""A small record of what a cell's first trials were, by which a resume knows them again."""

import hashlib
import json

import numpy as np

from causaltourney.tournament.blocks import Batch
from causaltourney.tournament.outcomes import Witness

_TRIALS = 20
_MOST_NUMBERS = 1000


def witness(batch: Batch) -> Witness:
    """The truth of a batch's first trials, and a digest of what strategies are given there."""
    count = min(batch.size, _TRIALS)
    problem = batch.problem("", 0, count)
    data, told, target = problem.data, problem.knowledge, problem.goal.target
    rows = None if data.numeric else data.patterns(incomplete=True)
    question = [
        [(variable.name, variable.states) for variable in problem.data.variables],
        (target.variable, target.state) if target else problem.goal.stated(),
        [(a.label, [(s.variable, s.value) for s in a.settings]) for a in problem.actions],
    ]
    digest = hashlib.sha256(json.dumps(question, default=str).encode())
    constraints = (told.causes, told.possible, told.required, told.min_parents, told.confounded)
    for array in (*((rows.columns, rows.weights) if rows else ()), *constraints):
        digest.update(np.ascontiguousarray(array).data)
    # Decimals are kept as they are, since machines may round them differently.
    decimals = [part for part in (batch.block.truth[:count], told.onsets) if part is not None]
    if data.numeric:
        decimals += [part for name in data.names[:_TRIALS] for part in data.moments(name)]
    numbers = [x for part in decimals for x in np.nan_to_num(part).ravel()[:_MOST_NUMBERS].tolist()]
    return Witness(digest.hexdigest(), numbers)
