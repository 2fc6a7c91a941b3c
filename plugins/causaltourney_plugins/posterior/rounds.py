"""The rounds in which a budget of experiments is spent."""

from collections.abc import Iterator

from causaltourney import Problem
from causaltourney.arrays import Ints

ROUNDS = 8


def rounds(problem: Problem) -> Iterator[tuple[int, Ints, Ints]]:
    """While any budget is left: the round's number, each trial's rows left, and those due now."""
    for turn in range(ROUNDS):
        left = problem.budget - problem.spent.sum(axis=1)
        if not left.any():
            return
        yield turn, left, -(-left // (ROUNDS - turn))
