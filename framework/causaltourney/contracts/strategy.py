"""Strategies, and the decisions that they return."""

import importlib.util
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, overload

import numpy as np

from causaltourney.arrays import Floats, unmasked
from causaltourney.contracts.parameters import (
    Parameter,
    Value,
    name_of,
    parameters_of,
    parse_all,
    show,
)
from causaltourney.contracts.portable import Portable
from causaltourney.display import shown
from causaltourney.errors import Declined
from causaltourney.problems.problem import Problem


class Tag(StrEnum):
    """Facts about a strategy that settle when it plays by default."""

    SLOW = "slow"
    ESTIMATES = "estimates effects"
    NEEDS_BUDGET = "needs a budget"
    NEEDS_NUMBERS = "needs a numeric variable"
    NEEDS_HYPOTHESES = "needs graphs to decide between"
    NEEDS_QUESTIONS = "needs a question"


class MalformedDecision(Exception):
    """A strategy returned something other than one number for each action."""


@dataclass(frozen=True, eq=False)
class Decision:
    """One score for each action, with optional extras. A batch adds a leading trial axis to all.

    ``estimates`` of P(target | do) and their standard deviations, ``uncertainty``, have one entry
    for each action. A diagnostic is a number, a text or an array. One named ``graph``, with axes
    (parent, child), is compared with the true graph.
    """

    scores: Any
    estimates: Any = None
    uncertainty: Any = None
    diagnostics: Mapping[str, Any] = field(default_factory=dict)

    def trial(self, index: int) -> Decision:
        """One trial of a batch."""
        parts = (self.scores, self.estimates, self.uncertainty)
        scores, estimates, uncertainty = (None if p is None else p[index] for p in parts)
        diagnostics = {name: value[index] for name, value in self.diagnostics.items()}
        return Decision(scores, estimates, uncertainty, diagnostics)

    @classmethod
    def stack(cls, decisions: Sequence[Decision]) -> Decision:
        """A batch from single trials. What a trial lacks is NaN, or None for a diagnostic."""

        def stacked(parts: list[Any]) -> Floats | None:
            missing = np.full(len(decisions[0].scores), np.nan)
            if all(part is None for part in parts):
                return None
            return np.array([missing if part is None else part for part in parts])

        names = dict.fromkeys(name for decision in decisions for name in decision.diagnostics)
        return cls(
            np.array([decision.scores for decision in decisions]),
            stacked([decision.estimates for decision in decisions]),
            stacked([decision.uncertainty for decision in decisions]),
            {name: [decision.diagnostics.get(name) for decision in decisions] for name in names},
        )


@shown("label", prints=False)
@dataclass(frozen=True, eq=False)
class Strategy(Portable):
    """A named rule that scores actions, with its parameters at some ``settings``.

    ``origin`` is the distribution or file that it came from. ``qualified`` adds that to its label,
    which also shows the parameters that are ``swept``, even at their defaults.
    ``requires`` maps each module that it needs to the command that installs it. A batched
    strategy gets each batch in so many ``pieces``, which keeps a costly call within the timeout.
    One that ``forgets`` reads nothing but what each experiment returns, so a run need keep no rows
    for it, and can give it many trials at once however large the budget is.
    """

    name: str
    function: Callable[..., Any]
    batched: bool = False
    description: str = ""
    citation: str = ""
    tags: frozenset[Tag] = frozenset()
    requires: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    settings: Mapping[str, Value] = field(default_factory=dict)
    origin: str = ""
    qualified: bool = False
    pieces: int = 1
    swept: tuple[str, ...] = ()
    forgets: bool = False

    @property
    def label(self) -> str:
        """The name on a leaderboard, with the settings that are swept or off their defaults."""
        name = f"{self.origin}:{self.name}" if self.qualified else self.name
        values = {key: self.parameters[key].default for key in self.swept} | dict(self.settings)
        shown = ",".join(f"{key}={show(value)}" for key, value in sorted(values.items()))
        return f"{name}[{shown}]" if shown else name

    @property
    def missing(self) -> str | None:
        """The command that installs what this strategy lacks, if it lacks anything."""
        lacking = (how for name, how in self.requires.items() if not importlib.util.find_spec(name))
        return next(lacking, None)

    def using(self, **settings: object) -> Strategy:
        """This strategy with some parameters set."""
        merged = {**self.settings, **parse_all(self.parameters, settings)}
        changed = {key: v for key, v in merged.items() if v != self.parameters[key].default}
        return replace(self, settings=changed)

    def __call__(self, problem: Problem, **settings: object) -> Floats:
        """The score of each action."""
        scores: Floats = (self.using(**settings) if settings else self).decide(problem).scores
        return scores

    @property
    def reads_data(self) -> bool:
        """Whether it decides from the problem, and so can meet any data."""
        return True

    @property
    def source(self) -> str:
        """The word that selects it on the command line."""
        qualify = self.qualified or self.origin.lower().endswith(".py")
        return f"{self.origin}:{self.name}" if qualify else self.name

    def check_cells(self, sizes: Mapping[str, tuple[int, int]]) -> None:
        """Refuse a run before it starts, given each cell's trials and actions by its key."""

    def answer(self, problem: Problem, cell: str, first: int) -> Decision:
        """The decision in a run, on the trials from ``first`` on of the cell with this key."""
        return self.decide(problem)

    def decide(self, problem: Problem) -> Decision:
        """The checked decision, batched if the problem is, whichever way the rule was written."""
        if Tag.NEEDS_NUMBERS in self.tags and not problem.observed.numeric:
            raise Declined("needs a numeric variable")
        if not problem.budget and Tag.NEEDS_BUDGET in self.tags:
            raise Declined("needs a budget for experiments")
        if problem.batched and not self.batched:
            return Decision.stack([self.decide(problem.trial(t)) for t in range(problem.trials)])
        if self.batched and not problem.batched:
            return self.decide(problem.as_batch()).trial(0)
        actions = len(problem.actions)
        shape = (problem.trials, actions) if self.batched else (actions,)
        result = self.function(problem, **self.settings)
        if not isinstance(result, Decision):
            return Decision(_numbers("scores", result, shape))
        for name, value in result.diagnostics.items():
            if self.batched and not (hasattr(value, "__len__") and len(value) == shape[0]):
                raise MalformedDecision(f"diagnostic {name} needs one entry for each trial")
        estimates, uncertainty = (
            None if value is None else _numbers(name, value, shape)
            for name, value in [
                ("estimates", result.estimates),
                ("uncertainty", result.uncertainty),
            ]
        )
        scores = _numbers("scores", result.scores, shape)
        return Decision(scores, estimates, uncertainty, result.diagnostics)


@overload
def strategy(function: Callable[..., Any], /) -> Strategy: ...
@overload
def strategy(
    *,
    batched: bool = False,
    name: str | None = None,
    citation: str = "",
    tags: Iterable[Tag] = (),
    requires: Mapping[str, str] | None = None,
    pieces: int = 1,
    forgets: bool = False,
) -> Callable[[Callable[..., Any]], Strategy]: ...
def strategy(
    function: Callable[..., Any] | None = None,
    /,
    *,
    batched: bool = False,
    name: str | None = None,
    citation: str = "",
    tags: Iterable[Tag] = (),
    requires: Mapping[str, str] | None = None,
    pieces: int = 1,
    forgets: bool = False,
) -> Strategy | Callable[[Callable[..., Any]], Strategy]:
    """Make a strategy of a function from a ``Problem`` to one score per action, or a ``Decision``.

    Its name is the function's, with hyphens. Its further arguments become its parameters.
    """

    def make(rule: Callable[..., Any]) -> Strategy:
        return Strategy(
            name or name_of(rule),
            rule,
            batched,
            inspect.getdoc(rule) or "",
            citation,
            frozenset(map(Tag, tags)),
            dict(requires or {}),
            parameters_of(rule),
            pieces=max(1, pieces),
            forgets=forgets,
        )

    return make if function is None else make(function)


def _numbers(what: str, value: Any, shape: tuple[int, ...]) -> Floats:
    try:
        array = np.array(unmasked(value))
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "biuf" or array.shape != shape:
        found = f"shape {array.shape}" if array.dtype.kind in "biuf" else f"{value!r:.60}"
        raise MalformedDecision(f"{what} must be numbers of shape {shape}, not {found}")
    return array.astype(float, copy=False)
