"""Names that mean something in one kind of markup or another, and a run that uses them."""

from dataclasses import replace
from functools import cache

import numpy as np

from causaltourney import (
    Action,
    Network,
    Node,
    NoisyOr,
    Parameter,
    Scenario,
    Setting,
    Table,
    Worlds,
    run,
    strategy,
)

NAMES = [
    "<script>alert(1)</script>",
    "[/bold]",
    "_%&",
    "a|b",
    "=1+1",
    r"$\oops{$ #^~",
    '"><g id="x',
    "*a* `b` [c](d)",
]


def _worlds(draw, kind):
    first, second, target = NAMES[:3]
    roots = [Node(name, Table.binary(draw.rng.random(draw.size))) for name in (first, second)]
    effect = Node(target, NoisyOr(draw.rng.random((draw.size, 2))), (first, second))
    return Worlds(Network([*roots, effect]), Setting(target), [*map(Action.do, (first, second))])


SCENARIO = Scenario(
    "../<script>alert(2)</script>",
    _worlds,
    story=" ".join(NAMES),
    parameters={"kind": Parameter(default=NAMES[0])},
    grid={"kind": NAMES[:2], "samples": (10, 100)},
    trials=40,
)


def entrant(name, rows):
    """The heuristic on the first few rows; with none, it fails now and then."""

    def rule(problem):
        if not rows and problem.rng.random() < 0.2:
            raise ValueError(NAMES[0])
        seen = problem.data.rows[:rows]
        return (seen[:, :2] * seen[:, 2:]).sum(axis=0) / np.maximum(seen[:, :2].sum(axis=0), 1)

    return strategy(name=name)(rule)


@cache
def results():
    entrants = [entrant(name, at**2) for at, name in enumerate(NAMES)]
    return run(SCENARIO, entrants, jobs=0)


def as_default_roster(*named):
    """That run, as if its command had named only these strategies."""
    command = " ".join(["causaltourney run", *(f"--strategy {name}" for name in named)])
    return replace(results(), description=replace(results().description, command=command))
