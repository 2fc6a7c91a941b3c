"""Models of people: a strategy or a mixture of two, its free parameters, and a response.

Parameters are searched as a *point* of the unit cube, with a side for each.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from causaltourney.analysis.people.predictions import DRAWS, Predictor
from causaltourney.analysis.people.responses import Response
from causaltourney.arrays import Floats
from causaltourney.contracts.parameters import Parameter, Value
from causaltourney.contracts.scenario import Scenario
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import Declined, InputError, TooLarge
from causaltourney.formats.people.stimuli import Stimuli
from causaltourney.tournament.lookup import StrategySource, find_strategies, named_strategies
from causaltourney.tournament.plan import Settings, sweep

GUESS = "random"
MAX_PARAMETERS = 8
_KEPT_VALUES = 2**22
_TRIED = np.linspace(0, 1, 9).tolist()


@dataclass(frozen=True)
class Side:
    """A free parameter. A range that spans orders of magnitude is searched in equal ratios."""

    name: str
    declared: Parameter

    def value(self, position: float) -> float:
        """The setting at a position from 0 to 1."""
        low, high = self.declared.low, self.declared.high
        value = low + position * (high - low)
        if (shift := self._shift) is not None:
            value = (low + shift) * ((high + shift) / (low + shift)) ** position - shift
        if isinstance(self.declared.default, int):
            return min(max(round(value), math.ceil(low)), math.floor(high))
        return float(min(max(value, low), high))

    @property
    def start(self) -> float:
        """The position of the default."""
        low, high, default = self.declared.low, self.declared.high, float(self.declared.default)
        default = min(max(default, low), high)
        if (shift := self._shift) is None:
            return (default - low) / (high - low)
        return math.log((default + shift) / (low + shift), (high + shift) / (low + shift))

    @property
    def _shift(self) -> float | None:
        low, high = self.declared.low, self.declared.high
        return float(low == 0) if low >= 0 and high >= 100 * (low or 1) and high > 1 else None


@dataclass(frozen=True, eq=False)
class Model:
    """``at`` gives the evidence at a value for each of the ``sides``."""

    label: str
    response: Response
    sides: tuple[Side, ...]
    at: Callable[[tuple[float, ...]], Floats]
    strategy: Strategy | None = None

    @property
    def size(self) -> int:
        """The number of free parameters."""
        return len(self.sides) + len(self.response.names)

    @cached_property
    def start(self) -> Floats:
        """The point of the defaults."""
        return np.array([side.start for side in self.sides])

    def settings(self, point: Iterable[float]) -> tuple[float, ...]:
        """The values at a point."""
        return tuple(side.value(x) for side, x in zip(self.sides, point, strict=True))

    def evidence(self, point: Floats) -> Floats:
        """The evidence at a point."""
        return self.at(self.settings(point.tolist()))

    @cached_property
    def spans(self) -> Floats:
        """The part of each side on which the evidence still changes, with axes (sides, 2)."""
        spans, steps = np.tile([0.0, 1.0], (len(self.sides), 1)), np.linspace(0, 1, 17)
        for side, span in enumerate(spans):
            evidence = (self.evidence(self.moved(side, step)) for step in steps)
            if len(changes := np.flatnonzero([not same(*pair) for pair in pairwise(evidence)])):
                span[:] = steps[changes[0]], steps[changes[-1] + 1]
        return spans

    def moved(self, side: int, position: float) -> Floats:
        """The point of the defaults, but for one side."""
        return np.where(np.arange(len(self.sides)) == side, position, self.start)

    def parameters(self, point: Floats, values: Floats) -> dict[str, float]:
        """The strategy's parameters and then the response's, by name."""
        own = dict(zip((side.name for side in self.sides), self.settings(point), strict=True))
        named = zip(self.response.names, values.tolist(), strict=False)
        return own | {f"response.{name}" if name in own else name: v for name, v in named}


def same(first: Floats, second: Floats) -> bool:
    """Whether two evidences are equal, but for rounding."""
    return np.allclose(first, second, 1e-9, 1e-12)


def entrants_of(
    sources: Sequence[StrategySource], settings: Settings, scenarios: Sequence[Scenario] = ()
) -> list[Strategy]:
    """Just the strategies that are named, with an entrant for each of their settings."""
    named = [found for source in sources for found in named_strategies(source)]
    if not named:
        raise InputError("name the strategies to compare, with --strategy")
    for one in (one for one in named if not one.reads_data):
        raise InputError(f"{one.origin} holds fixed scores, which cannot meet new data")
    return sweep(find_strategies(named), settings, scenarios)


def free_parameters(strategy: Strategy, settings: Collection[str]) -> dict[str, Parameter]:
    """Those that are numbers with two bounds, and are neither technical nor set."""
    fixed = {*strategy.settings, *(key.replace("-", "_") for key in settings)}
    return {
        name: one
        for name, one in strategy.parameters.items()
        if type(one.default) in (int, float)
        and 0 < one.high - one.low < math.inf
        and not (one.technical or one.choices)
        and fixed.isdisjoint({name, f"{strategy.name}.{name}".replace("-", "_")})
    }


def strategy_model(
    predictor: Predictor, response: Response, free: Mapping[str, Parameter]
) -> Model:
    """A strategy, with those of the ``free`` parameters that bear on these stimuli."""
    strategy = predictor.strategy

    def evidence(settings: Mapping[str, Value]) -> Floats:
        return response.evidence(predictor.scores(settings))

    usual = evidence({})
    sides = tuple(
        side
        for side in map(Side, free, free.values(), strict=True)
        if not all(same(evidence({side.name: side.value(x)}), usual) for x in _TRIED)
    )
    if len(sides) > MAX_PARAMETERS:
        raise TooLarge(f"{strategy.label} has over {MAX_PARAMETERS} free parameters; --set some")

    @lru_cache(maxsize=max(2, min(2048, _KEPT_VALUES // usual.size)))
    def at(values: tuple[float, ...]) -> Floats:
        return evidence({s.name: v for s, v in zip(sides, values, strict=True)}) if sides else usual

    return Model(strategy.label, response.suited(usual), sides, at, strategy)


def strategy_models(
    roster: Sequence[Strategy],
    stimuli: Stimuli,
    response: Response,
    fixed: Collection[str] | None,
    seed: int,
    draws: int = DRAWS,
) -> tuple[list[Model], dict[str, str]]:
    """The strategies that take these stimuli, and the others' reasons.

    The parameters in ``fixed`` are not free; if it is None, no parameter is.
    """
    models, declined = [], {}
    for strategy in roster:
        free = {} if fixed is None else free_parameters(strategy, fixed)
        predictor = Predictor(strategy, stimuli, seed, draws)
        try:
            models.append(strategy_model(predictor, response, free))
        except Declined as refusal:
            declined[strategy.label] = str(refusal)
            continue
        if strategy.label == GUESS and np.nan_to_num(predictor.scores({})).any():
            raise InputError(f"{GUESS} is the guessing model's name; rename your strategy")
    if not models:
        refuse_declined(declined)
    return models, declined


def refuse_declined(declined: Mapping[str, str]) -> None:
    """Stop, if any strategy declined."""
    for label, reason in declined.items():
        raise InputError(f"{label} declines these stimuli: {reason}")


def guessing_model(stimuli: Stimuli, response: Response) -> Model:
    """Every option alike, or one rating for everything."""
    nothing = np.zeros((1, *stimuli.offered.shape))
    return Model(GUESS, response.guessing(), (), lambda _: nothing)


def mixture(first: Model, second: Model, response: Response) -> Model:
    """``weight`` times the first's evidence, and the rest of the second's."""
    own = (Side(f"{m.label}.{s.name}", s.declared) for m in (first, second) for s in m.sides)
    sides, split = (Side("weight", Parameter("", 0, 1, 0.5)), *own), 1 + len(first.sides)

    def at(values: tuple[float, ...]) -> Floats:
        return values[0] * first.at(values[1:split]) + (1 - values[0]) * second.at(values[split:])

    narrower = max(first.evidence(first.start), second.evidence(second.start), key=np.min)
    return Model(f"{first.label}+{second.label}", response.suited(narrower), sides, at)
