"""What ``fit`` finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from causaltourney.arrays import Floats
from causaltourney.display import shown
from causaltourney.errors import unknown
from causaltourney.formats.people.stimuli import Stimuli
from causaltourney.tournament.statistics import Estimate

SIMULATED = "simulated"
"""How the name of a simulated participant begins."""


@dataclass(frozen=True)
class PersonFit:
    """One model of one person. ``cross_validated`` is None if the answers are too few."""

    log_likelihood: float
    bic: float
    cross_validated: float | None
    parameters: Mapping[str, float]


@dataclass(frozen=True)
class Participant:
    """A person, and the ``best`` model by BIC. ``tied`` has any others that are as good."""

    participant: str
    answers: int
    best: str
    tied: tuple[str, ...]
    fits: Mapping[str, PersonFit]


@dataclass(frozen=True, eq=False)
class ModelFit:
    """One model, summed over people. ``best_for`` counts people, and shares those with a tie.

    ``parameters`` are the medians over those people or, if there are none, over all. ``score`` is
    the strategy's in a tournament at those parameters. ``predicted`` is like ``Fit.observed``, and
    ``r`` and ``rmse`` compare the two.
    """

    strategy: str
    parameters: Mapping[str, float]
    log_likelihood: float
    bic: float
    cross_validated: float | None
    best_for: float
    frequency: float
    exceedance: float
    protected_exceedance: float
    r: float | None
    rmse: float
    predicted: Floats = field(repr=False)
    score: Estimate | None = None


@shown("response", "models", "participants")
@dataclass(frozen=True, eq=False)
class Fit:
    """``models``, the lowest BIC first, and ``participants``. ``fit[name]`` is one model.

    ``observed`` (stimuli, options) is each option's share of the answers, or the mean rating, and
    NaN where there is none. ``left_out`` counts the rows that were not used, by their reason.
    """

    response: str
    per: str
    models: tuple[ModelFit, ...]
    participants: tuple[Participant, ...]
    omnibus_risk: float
    stimuli: Stimuli
    observed: Floats
    left_out: Mapping[str, int]
    declined: Mapping[str, str]
    notes: tuple[str, ...]
    scenario: str | None = None

    def __getitem__(self, strategy: str) -> ModelFit:
        named = {model.strategy: model for model in self.models}
        if strategy not in named:
            raise unknown("model", strategy, named)
        return named[strategy]

    @property
    def answers(self) -> int:
        """The number of answers that were fitted."""
        return sum(person.answers for person in self.participants)

    @property
    def simulated(self) -> bool:
        """Whether the participants' names say that they are simulated."""
        return all(person.participant.startswith(SIMULATED) for person in self.participants)
