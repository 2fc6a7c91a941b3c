"""What the paper argues from exact probabilities, checked on its examples and on random worlds."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from causaltourney import (
    Action,
    Data,
    Gate,
    Network,
    Node,
    Problem,
    Results,
    Setting,
    Table,
    Variable,
    find_strategy,
    query,
)
from causaltourney_scenarios.reproduce.claims import Claim
from causaltourney_scenarios.reproduce.studies import ALWAYS_H, CORRELATION, HEURISTIC, Studies

_PART = "Worked claims"
_ALWAYS = 0.995
"""Even 10^9 rows cannot order two levers that are all but equally good."""
_RIGHT = f"right in at least {_ALWAYS:.1%} of random worlds with 10^9 rows"


def worked_claims(studies: Studies) -> list[Claim]:
    """The claims about independent causes, gates, chains, the indirect cause and Table 2."""
    gates = studies.gates
    independent = _accuracy(gates, gate="noisy-or")
    return [
        Claim.of(
            _PART,
            "With independent causes, the heuristic always finds the best lever",
            _RIGHT,
            independent >= _ALWAYS,
            "right in {:.2%} of worlds",
            independent,
        ),
        _gate(gates, "and", "rarer", (0.1, 0.8)),
        _gate(gates, "xor", "commoner", (0.9, 0.2)),
        *_chain(studies.chains),
        _indirect(studies.indirect, base_rates=False),
        _indirect(studies.indirect, base_rates=True),
        _table_2(),
    ]


def _gate(
    gates: Results, gate: Literal["and", "xor"], best: str, published: tuple[float, float]
) -> Claim:
    causes = [Node("C1", Table.binary(0.8)), Node("C2", Table.binary(0.1))]
    world = Network([*causes, Node("E", Gate(gate), ("C1", "C2"))])
    seen = [query(world, "E=1", see=f"{cause.name}=1") for cause in causes]
    done = [query(world, "E=1", do=f"{cause.name}=1") for cause in causes]
    accuracy = _accuracy(gates, gate=gate)
    return Claim.of(
        _PART,
        f"Under {gate.upper()}, it rightly picks the {best} cause: with base rates of 0.8 and 0.1, "
        f"P(E | C) is {published[0]} and {published[1]}",
        f"seeing and doing both give those numbers, and {_RIGHT}",
        np.allclose([seen, done], published) and accuracy >= _ALWAYS,
        "{:.3g} and {:.3g}; right in {:.2%} of worlds",
        *seen,
        accuracy,
    )


def _chain(chains: Results) -> Iterator[Claim]:
    direct, effect = (_picks(chains, action).mean() for action in ("C2=1", "F=1"))
    yield Claim.of(
        _PART,
        "In a chain, it almost always picks the direct cause",
        "in at least 95% of random worlds with 10^9 rows",
        bool(direct >= 0.95),
        "in {:.2%} of worlds",
        direct,
    )
    says = "It never picks an effect of the target"
    yield Claim.of(_PART, says, "in none of them", effect == 0, "in {:.2%} of worlds", effect)


def _indirect(indirect: Results, base_rates: bool) -> Claim:
    (cell,) = indirect.select(base_rates=base_rates)
    best = indirect.trials(cell, ALWAYS_H)["accuracy"] == 1
    found = _picks(indirect, "H=1", cell)[best].mean()
    reading = "the causes have base rates" if base_rates else "a cause never occurs without H"
    return Claim.of(
        _PART,
        f"Where the indirect cause H is the best lever, it picks H (if {reading})",
        "in most such worlds with 10^9 rows",
        found > 0.5,
        "H is best in {:.1%} of worlds, and is picked in {:.1%} of those",
        best.mean(),
        found,
    )


def _table_2() -> Claim:
    variables, rows = [Variable("C"), Variable("E")], [[1, 1], [1, 0], [0, 1], [0, 0]]
    tables = (
        Data.from_rows(variables, rows, weights=n) for n in ([99, 1, 60, 40], [40, 60, 1, 99])
    )
    problems = [Problem(data, Setting("E"), [Action.do("C")]) for data in tables]
    scores = [find_strategy(rule)(one)[0] for rule in (CORRELATION, HEURISTIC) for one in problems]
    return Claim.of(
        _PART,
        "The data sets of Table 2 share a correlation of 0.48, but P(E | C) is 0.99 and 0.4",
        "equal to two decimals",
        np.allclose(scores, [0.48, 0.48, 0.99, 0.4], rtol=0, atol=0.005),
        "{:.3f} and {:.3f}; {:.2f} and {:.2f}",
        *scores,
    )


def _accuracy(results: Results, **params: str) -> float:
    return results.ranking(results.select(None, **params))[HEURISTIC].accuracy.value


def _picks(results: Results, action: str, cell: int = 0) -> np.typing.NDArray[np.float64]:
    """The share of the heuristic's choice that an action gets in each trial."""
    at = results.description.scenarios[0].actions.index(action)
    blocks = (played.outcomes[HEURISTIC].shares for played in results.blocks[cell])
    return np.concatenate([shares[:, at] for shares in blocks if shares is not None])
