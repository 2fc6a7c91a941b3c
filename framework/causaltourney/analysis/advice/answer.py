"""The advice, as data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from causaltourney.analysis.advice.conclusion import Reason
from causaltourney.analysis.advice.instrument import Instrument
from causaltourney.analysis.advice.routes import Contradiction, Method
from causaltourney.display import shown


@dataclass(frozen=True)
class ActionEffect:
    """The goal's value under one action, with its 95% interval and the chance that it is the best.

    ``see`` is its plain mean in the ``rows`` in which the action was merely observed, and
    ``experimental_rows`` counts those in which it was set. For a ``dose`` of the ``lever``, they
    are the rows with the nearest ones. ``effective_rows`` equally weighted rows would be as precise
    as those are after adjustment. ``columns`` are those that the ``method`` used. ``unsupported``
    is the share of rows unlike any in which the action was seen. There is no ``estimate`` if the
    effect is unidentifiable, if it rests on a part of the graph that the rows contradict, or if the
    action has no row.
    """

    estimate: float | None
    low: float
    high: float
    chance_best: float
    see: float | None
    rows: int
    experimental_rows: int
    effective_rows: float | None
    method: Method
    columns: tuple[str, ...]
    unsupported: float
    lever: str
    dose: float | None


@dataclass(frozen=True)
class Contrast:
    """The value under an ``action`` less that under another, with its 95% interval. For an event
    without costs there is also the ``ratio`` of the chances, whose interval may have no top."""

    action: str
    versus: str
    difference: float
    low: float
    high: float
    ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = None


@dataclass(frozen=True)
class Balance:
    """The largest gap in a ``column`` between the rows of a lever's actions, in standard
    deviations, ``before`` and ``after`` adjustment."""

    lever: str
    column: str
    before: float
    after: float


@dataclass(frozen=True)
class Propensities:
    """The shares of the rows that have ``shown`` an action, and of the ``others``, in even bins of
    their chance of showing it."""

    action: str
    shown: tuple[float, ...]
    others: tuple[float, ...]


@dataclass(frozen=True)
class Trait:
    """A column's mean, or the share of one ``label``, ``inside`` some rows and ``outside``."""

    column: str
    label: str | None
    inside: float
    outside: float


@dataclass(frozen=True)
class Overlap:
    """The answer about one lever for the ``rows`` that might well have shown any of its actions.

    They are a ``share`` of those asked about, and differ from the rest in ``traits``.
    """

    rows: int
    share: float
    traits: tuple[Trait, ...]
    recommendation: str | None
    contrasts: tuple[Contrast, ...]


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


@shown("target", "recommendation")
@dataclass(frozen=True)
class Advice:
    """The answer to one question about one table.

    Without a ``recommendation`` there is a ``reason``, the ``contenders`` for best action, and
    perhaps columns to ``classify``. ``effects`` have the best estimate first. All values are of the
    ``quantity``, in the user's own unit and sign, and ``usual`` is its mean in the observed rows.
    ``confounder_strength`` is the risk ratio that a hidden confounder needs, with lever and outcome
    alike, to cancel the lead of the best estimate. Of ``rows_read`` cases, ``rows`` are in the
    subgroup, and ``rows_used`` of those have what an estimate needs. ``missing`` counts the rows
    without a value in each column that was used, and ``imputed`` names those that were filled in.
    ``overlap`` is given where many rows could hardly have shown some action. ``contradictions``
    are the independences that the graph implies, the answer needs and the rows reject.
    """

    source: str
    target: str
    quantity: str
    is_event: bool
    minimizes: bool
    among: str | None
    recommendation: str | None
    reason: Reason | None
    contenders: tuple[str, ...]
    classify: tuple[str, ...]
    effects: Mapping[str, ActionEffect]
    contrasts: tuple[Contrast, ...]
    usual: float | None
    confounder_strength: float | None
    instrument: Instrument | None
    overlap: Overlap | None
    balance: tuple[Balance, ...]
    propensities: Propensities | None
    rows_read: int
    rows: int
    rows_used: int
    cluster: str | None
    clusters: int | None
    weight: str | None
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
    imputed: tuple[str, ...]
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
