"""Goals that ask for knowledge or for a judgement, and not for an outcome."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.errors import Declined, InputError, unknown
from causaltourney.model.actions import Action
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.goal import PROBABILITY, Goal
from causaltourney.problems.hypotheses import information
from causaltourney.problems.knowledge import Knowledge

Framing = Literal["generative", "preventive", "bidirectional"]
Measure = Literal["information", "accuracy"]


class NoOutcome(Declined, InputError):
    """An inquiry was asked for its utility: a strategy declines, and a command stops."""


class Inquiry(Goal):
    """A goal without a utility. Its ``variables`` are all that are recorded."""

    def __init__(self, label: str) -> None:
        self._kind, self._label, self._is_event = "", label, False
        self._costs, self._prices, self._known, self._utility = (), {}, (), None

    def posed(self, variables: Sequence[Variable], actions: Sequence[Action] = ()) -> Self:
        goal = copy.copy(self)
        goal._known = tuple(variables)
        return goal

    @property
    def utility(self) -> Utility:
        raise NoOutcome(f"needs an outcome to bring about, and the goal is to {self}")

    def check_outcome(self, asker: str) -> None:
        raise InputError(f"{asker} needs an outcome to bring about, and the goal is to {self}")

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self._known)

    @property
    def target(self) -> None:
        return None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._label})"


class WhichGraph(Inquiry):
    """To learn which of ``knowledge.hypotheses`` is true, from the outcome of one action.

    An action is worth the ``information`` that it is expected to give, in bits, or the
    ``accuracy`` with which a Bayesian observer would then name the true graph.
    """

    def __init__(self, measure: Measure = "information") -> None:
        if measure not in ("information", "accuracy"):
            raise unknown("measure", measure, ["information", "accuracy"])
        super().__init__(measure)

    def worth(self, knowledge: Knowledge | str, actions: Sequence[Action]) -> Floats:
        """Each action's value, with axes (actions) after any trial axis."""
        if isinstance(knowledge, str) or knowledge.hypotheses is None:
            raise NoOutcome("needs the graphs to decide between, as knowledge.hypotheses")
        outcomes = knowledge.hypotheses.outcomes(knowledge.names, actions)
        if self.label == "information":
            return information(outcomes)
        return np.asarray(outcomes.max(axis=-2).sum(axis=-1) / outcomes.shape[-2])

    @property
    def quantity(self) -> str:
        return "expected information" if self.label == "information" else "P(right graph)"

    @property
    def unit(self) -> str:
        return "bits" if self.label == "information" else PROBABILITY

    def stated(self) -> dict[str, Any]:
        return {"measure": self.label}

    def __str__(self) -> str:
        return "learn which graph is true"


def stated_goal(stated: Mapping[str, Any]) -> Goal:
    """The goal whose ``stated()`` this is."""
    return (WhichGraph if "measure" in stated else Goal)(**stated)


@dataclass(frozen=True)
class Question:
    """How likely is ``query``, when the settings in ``given`` are seen?"""

    query: Setting
    given: tuple[Setting, ...] = ()


class Questions(Inquiry):
    """To judge some probabilities. Each action stands for a question; its score is the answer."""

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__("probability")
        self.questions = tuple(questions)

    def __str__(self) -> str:
        return "judge a probability"


class Strength(Goal):
    """To judge how strongly an action brings about ``target``, as a score from −1 to 1.

    ``framing`` says which directions the answer may take. To a strategy that does not look at it,
    this is the plain goal of raising the target's chance.
    """

    def __init__(self, target: Setting, framing: Framing) -> None:
        super().__init__(target)
        self.framing = framing
