"""What ``design`` finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from causaltourney.analysis.people.recovery import Recovered
from causaltourney.analysis.people.simulation import Noise
from causaltourney.arrays import Floats
from causaltourney.display import shown
from causaltourney.formats.people.stimuli import Stimuli
from causaltourney.tournament.scoring import choice_shares

_CONFUSED = 1 / 3
"""The wrong verdicts for each right one at which two strategies are not told apart."""


@shown("strategies", "stimuli")
@dataclass(frozen=True, eq=False)
class Design:
    """Stimuli, the most telling first, and what a study with them could find.

    With axes (stimuli, options): ``truth``, if it is known, higher being better; and by strategy,
    its ``scores`` and the ``predictions`` that follow, its share of the choice or its rating.
    With axes (strategies, strategies): the ``agreement`` here, and that on all ``candidates``.
    ``confusion`` is of so many ``simulated`` users of each strategy (rows), and lastly of a guess.
    ``command`` fits the simulated answers in the ``folder``.
    """

    source: str
    stimuli: Stimuli
    candidates: int
    truth: Floats | None
    scores: Mapping[str, Floats]
    predictions: Mapping[str, Floats]
    agreement: Floats
    usual_agreement: Floats
    noise: Noise
    simulated: int
    confusion: Floats
    parameters: tuple[Recovered, ...]
    trials_needed: int | None
    people_needed: int | None
    folder: Path | None = None
    command: str | None = None

    @property
    def strategies(self) -> list[str]:
        """The strategies' labels, in the order of the axes."""
        return list(self.scores)

    @property
    def confused(self) -> list[tuple[int, int]]:
        """The pairs that cannot be told apart: one's users are often taken for the other's."""
        return [
            (a, b)
            for a, b in combinations(range(len(self.scores)), 2)
            if any(
                self.confusion[x, y] >= _CONFUSED * self.confusion[x, x]
                for x, y in ((a, b), (b, a))
            )
        ]

    @property
    def right(self) -> Floats | None:
        """Each option's share in being the best, with axes (stimuli, options)."""
        return None if self.truth is None else choice_shares(self.truth)
