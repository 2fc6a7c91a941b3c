"""The advice, as data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from causaltourney.analysis.advice.conclusion import Reason
from causaltourney.analysis.advice.routes import Contradiction, Method


@dataclass(frozen=True)
class ActionEffect:
    """P(target | do) for one action, with its 95% interval and the chance that it is the best.

    ``see`` is the target's rate among the ``rows`` in which the action was merely observed, and
    ``experimental_rows`` counts those in which it was set. ``columns`` are those that the
    ``method`` used. ``unsupported`` is the share of rows unlike any in which the action was seen.
    There is no ``estimate`` if the effect is unidentifiable, if it rests on a part of the graph
    that the rows contradict, or if the action has no row.
    """

    estimate: float | None
    low: float
    high: float
    chance_best: float
    see: float | None
    rows: int
    experimental_rows: int
    method: Method
    columns: tuple[str, ...]
    unsupported: float


@dataclass(frozen=True)
class Opinion:
    """What a strategy would choose on the table, and its record in worlds drawn to fit it.

    Several ``choices`` tied. A strategy that declined or broke on the table has none, and a
    ``problem``. It ``failed`` if it broke there or in any world.
    """

    strategy: str
    choices: tuple[str, ...]
    accuracy: float | None
    regret: float | None
    failed: bool = False
    problem: str | None = None


@dataclass(frozen=True)
class Simulation:
    """A tournament in ``worlds`` over some ``columns``, each with ``rows`` rows; best first."""

    opinions: tuple[Opinion, ...]
    worlds: int
    rows: int
    columns: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Advice:
    """The answer to one question about one table.

    Without a ``recommendation`` there is a ``reason``, the ``contenders`` for best action, and
    perhaps columns to ``classify``. ``effects`` are in order of falling estimate. ``usual`` is the
    target's rate in the observed rows. ``confounder_strength`` is the risk ratio that a hidden
    confounder needs, with lever and target alike, to cancel the lead of the best estimate.
    ``missing`` counts the rows without a value in each column that was used. ``contradictions``
    are the independences that the graph implies, the answer needs and the rows reject.
    """

    source: str
    target: str
    recommendation: str | None
    reason: Reason | None
    contenders: tuple[str, ...]
    classify: tuple[str, ...]
    effects: Mapping[str, ActionEffect]
    usual: float | None
    confounder_strength: float | None
    rows: int
    levers: tuple[str, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    unclassified: tuple[str, ...]
    graph: str | None
    hidden: tuple[str, ...]
    contradictions: tuple[Contradiction, ...]
    experiment: str | None
    set_aside: Mapping[str, str]
    missing: Mapping[str, int]
    notes: tuple[str, ...]
    tournament: Simulation | None

    @property
    def agreeing(self) -> tuple[str, ...]:
        """The strategies that choose the recommended action or, without one, the best estimate."""
        best = self.recommendation or next(iter(self.effects))
        opinions = self.tournament.opinions if self.tournament else ()
        return tuple(opinion.strategy for opinion in opinions if opinion.choices == (best,))

    def to_dict(self) -> dict[str, Any]:
        """Everything, as unrounded JSON data."""
        return asdict(self) | {"agreeing": self.agreeing}

    def __repr__(self) -> str:
        return f"Advice({self.recommendation or f'none: {self.reason}'} for {self.target})"
