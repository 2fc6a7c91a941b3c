"""The effect among compliers, from an instrument (Imbens & Angrist 1994), and bounds for everyone.

The instrument takes the lever's place in the estimator, once for each quantity that it moves.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from causaltourney.analysis.advice.intervals import largest_ratio
from causaltourney.analysis.advice.outcomes import Outcome
from causaltourney.analysis.advice.study import Study
from causaltourney.arrays import Floats
from causaltourney.errors import InputError
from causaltourney.learning.doubly_robust.estimates import Estimates, Mean
from causaltourney.learning.doubly_robust.rows import Rows
from causaltourney.model.actions import Action, every_setting
from causaltourney.model.variables import Variable
from causaltourney.tournament.statistics import normal_margin

LEAST_STRENGTH = 10
"""The first-stage F below which an instrument is weak (Staiger & Stock 1997)."""


@dataclass(frozen=True)
class Instrument:
    """How far ``column`` moves the lever: its ``shift`` is the share of compliers, or a mean.
    ``strength`` is the first-stage F. ``bounds`` hold the first contrast for everyone, if the
    lever has two values, and ``outer_bounds`` add their sampling error."""

    column: str
    shift: float
    strength: float
    bounds: tuple[float, float] | None = None
    outer_bounds: tuple[float, float] | None = None

    @property
    def weak(self) -> bool:
        """Whether it moves the lever too little to recommend anything."""
        return self.strength < LEAST_STRENGTH


def check_instrument(study: Study, name: str) -> None:
    """Refuse a column that cannot be split in two."""
    column = study.table[name]
    if column.distinct < 2 or not (column.numeric or column.checked().distinct == 2):
        raise InputError(f"the instrument {name} needs two values, or else different numbers")


def complier_means(
    study: Study, rows: Rows, name: str, actions: Sequence[Action], before: Sequence[str]
) -> tuple[Estimates, Instrument, list[Mean]]:
    """The compliers' value under a lever's two actions, what is known of the instrument, and the
    means under its own two values. The bounds are for the second action less the first."""
    variable, given = study.variable(actions[0].variable)
    classes, success = study.classes(name), study.rows(None).success
    instrument = Variable(name), np.where(classes < 0, np.nan, classes)
    known, randomized = ~np.isnan(given + study.utilities), name in study.request.randomized
    means = []
    for values in (success, given, success * (1 - given))[: 2 if variable.numeric else 3]:
        outcome, settings = (
            Outcome.amount(np.where(known, values, np.nan)),
            every_setting(instrument[:1]),
        )
        means += study.ask(rows, settings, before, randomized, outcome, instrument)
    parts = _Parts(Estimates.join([mean.estimate for mean in means]))
    whole, shift = study.in_units(Estimates.unknown(2), actions), parts.value(parts.shift)
    if not shift or (parts.estimates.unsupported >= 1).any():
        return whole, Instrument(name, 0.0, 0.0), means[:2]
    found = Instrument(name, shift, shift**2 / max(parts.variance(parts.shift), 1e-300))
    if variable.numeric:
        usual = float(np.average(success[known], weights=study.rows(None).weights[known]))
        most = 1 / float(np.diff(np.unique(given[known])).min())
        estimates = parts.compliers(usual, (parts.on[0] + parts.off[0]) / 2, most)
    else:
        estimates = parts.compliers(*parts.untreated(), 1.0)
        ends = (whole.highest[0] - whole.lowest[0]) * parts.bounds() + np.diff(whole.value)
        inner, outer = ((low, high) for low, high in ends.tolist())
        found = replace(found, bounds=inner, outer_bounds=outer)
    return study.in_units(estimates, actions), found, means[:2]


class _Parts:
    """The means of the success, of the lever and of the success of the untreated, each under the
    instrument's two values. A quantity is a vector of weights on those; ``on`` and ``off`` pick
    each mean under the value that raises the lever, and under the other."""

    def __init__(self, estimates: Estimates) -> None:
        self.estimates, picks = estimates, np.eye(len(estimates.value))
        first = int(estimates.value[3] < estimates.value[2])
        self.off, self.on = picks[first::2], picks[1 - first :: 2]
        self.gain, self.shift = (self.on - self.off)[:2]
        self._unseen = float(np.abs(self.gain) @ np.maximum(estimates.below, estimates.above))

    def value(self, quantity: Floats) -> float:
        return float(quantity @ self.estimates.value)

    def variance(self, quantity: Floats) -> float:
        return max(float(quantity @ self.estimates.covariance @ quantity), 0.0)

    def per_complier(self, quantity: Floats) -> tuple[float, Floats]:
        """A quantity over the shift, and the quantity that its error is, by the delta method."""
        value = self.value(quantity) / self.value(self.shift)
        return value, (quantity - value * self.shift) / self.value(self.shift)

    def untreated(self) -> tuple[float, Floats]:
        """The same for the compliers' success without treatment (Abadie 2002)."""
        return self.per_complier(self.off[2] - self.on[2])

    def compliers(self, start: float, error: Floats, most: float) -> Estimates:
        """A ``start``, and that plus the effect, whose size is at ``most`` a given one.

        Their difference has Anderson and Rubin's (1949) interval, which holds at any strength.
        """
        effect, slope = self.per_complier(self.gain)
        margin, most = (
            float(normal_margin(np.sqrt([self.variance(slope)]))[0]),
            max(most, abs(effect)),
        )
        reach = []
        for sign in (-1, 1):
            pair = np.array([sign * self.gain, self.shift])
            top, covariance = (
                self.value(pair[0]) + self._unseen,
                pair @ self.estimates.covariance @ pair.T,
            )
            end = min(largest_ratio(top, self.value(self.shift), covariance), most)
            reach.append(np.array([0, end - sign * effect - margin]))
        value = np.array([start, start + effect])
        return Estimates.of(
            value,
            np.array([error, error + slope]) @ self.estimates.sketch,
            extra=np.array([0, slope**2 @ self.estimates.extra]),
            below=reach[0],
            above=reach[1],
            lowest=np.minimum(value, 0),
            highest=np.maximum(value, 1),
        )

    def bounds(self) -> Floats:
        """The least and the most effect for everyone, and then those with their margins.

        Those whom the instrument does not move may have any outcome under the action that they
        never take (Manski 1990).
        """
        seen = self.on[0] - self.on[2] - self.off[2]
        ends = seen - self.off[1], seen - self.on[1]
        inner = np.array([self.value(ends[0]), self.value(ends[1]) + 1])
        margins = normal_margin(np.sqrt(list(map(self.variance, ends)))) + self._unseen
        return np.array([inner, inner + margins * [-1, 1]], float).clip(-1, 1)
