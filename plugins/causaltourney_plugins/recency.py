"""The intervention finder with a short memory."""

from typing import Annotated

import numpy as np

from causaltourney import Parameter, Problem, strategy
from causaltourney.arrays import Floats
from causaltourney.learning.contingency import among_causes, seen_values
from causaltourney_plugins._rows import MAX_ROWS, in_parts


@strategy(batched=True, citation="Meder, Gerstenberg, Hagmayer & Waldmann (2010)")
def recency(
    problem: Problem,
    memory: Annotated[int, Parameter("The latest rows that it remembers.", 1, MAX_ROWS)] = 50,
) -> Floats:
    """Drop the target's effects, then take the highest P(effect | cause) in the latest rows.

    Forgetting costs accuracy in a stable world, and pays in one that has changed.
    """
    values = [seen_values(problem, part.latest(memory)) for _, part in in_parts(problem.data)]
    return among_causes(problem, np.concatenate(values))
