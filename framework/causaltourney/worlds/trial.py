"""A randomised trial's own rows as worlds, confounded by rejection sampling (Keith et al. 2023).

A policy q(arm | baseline) is imposed by keeping each row with a chance in proportion to q over its
arm's share of the trial. That leaves the distribution of the baseline columns as it is, and that of
the outcomes given them and the arm, so each arm's true value stays its mean in the whole trial.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Floats, Ints
from causaltourney.errors import TooLarge
from causaltourney.model.actions import Action
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Setting, Variable
from causaltourney.worlds.recording import Recording
from causaltourney.worlds.survey import Survey
from causaltourney.worlds.world import Truth, World

_MOST_ATTEMPTS = 20
_SPARE = 4
"""The standard deviations by which the rows that pass are expected to exceed those needed."""


@dataclass(frozen=True, eq=False)
class RandomizedTrial:
    """The rows of a trial. Only its ``baseline`` columns may have NaN, for a missing value.

    The baseline runs from the column that says most about the outcome to the one that says least.
    ``prospects`` (rows), from −1 to 1, is the outlook that those columns alone give a row.
    """

    baseline: tuple[Variable, ...]
    arm: Variable
    outcomes: tuple[Variable, ...]
    columns: Mapping[str, Floats]
    prospects: Floats

    @cached_property
    def arms(self) -> Ints:
        """Each row's arm."""
        return self.columns[self.arm.name].astype(np.int64)

    @cached_property
    def members(self) -> list[Ints]:
        """The rows of each arm."""
        return [np.flatnonzero(self.arms == arm) for arm in range(self.arm.size)]

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows in each arm."""
        return np.bincount(self.arms, minlength=self.arm.size)

    @cached_property
    def incomplete(self) -> tuple[str, ...]:
        """The names of the baseline columns that lack a value."""
        return tuple(v.name for v in self.baseline if np.isnan(self.columns[v.name]).any())

    def means(self, utility: Utility) -> tuple[Floats, Floats]:
        """Each arm's mean utility, and its standard error."""
        utilities = utility(self.columns.__getitem__)
        means = np.array([utilities[rows].mean() for rows in self.members])
        variances = np.array([utilities[rows].var(ddof=1) for rows in self.members])
        return means, np.sqrt(variances / self.sizes)

    def supply(self, confounding: float) -> int:
        """The most rows that a sample can have: nearly always, more than that pass."""
        tilt = math.tanh(confounding)
        # Chance leaves one arm with better prospects than another, so the worst case is taken.
        gap = np.ptp([self.prospects[rows].mean() for rows in self.members])
        expected = self.arm.size * self.sizes.min() * (1 - tilt * gap / 2) / (1 + tilt)
        spread = math.sqrt(expected * (1 - expected / len(self.arms)))
        return max(int(expected - _SPARE * spread), 0)


class TrialWorlds(World):
    """Worlds that differ in which arm each label stands for, and in whom each arm is given to.

    Labels are shuffled only among arms with equal ``costs`` (arms), so that a cost stays with its
    arm. The first ``hidden`` baseline columns are not recorded.
    """

    def __init__(
        self,
        trial: RandomizedTrial,
        size: int,
        rng: np.random.Generator,
        confounding: float,
        hidden: int,
        costs: Floats,
    ) -> None:
        self._trial, self._tilt, count = trial, math.tanh(confounding), trial.arm.size
        shown = trial.baseline[hidden:]
        # The order of the columns must not tell which one matters most.
        self.variables = (*sorted(shown, key=lambda v: v.name), trial.arm, *trial.outcomes)
        self._gaps = {v.name: f"({v.name} unrecorded)" for v in shown if v.name in trial.incomplete}
        self.hidden = (*trial.baseline[:hidden], *map(Variable, self._gaps.values()))
        self._arms = np.tile(np.arange(count), (size, 1))
        """The real arm behind each label, with axes (worlds, labels)."""
        for cost in np.unique(costs):
            self._arms[:, costs == cost] = rng.permuted(self._arms[:, costs == cost], axis=1)
        halves = np.resize([1.0, -1.0], count)
        halves = (halves - halves.mean()) / np.abs(halves - halves.mean()).max()
        signs = rng.choice([-1.0, 1.0], (size, 1))
        self._leanings = signs * rng.permuted(np.tile(halves, (size, 1)), axis=1)
        """How far each real arm goes to rows with good prospects. A world's add up to zero."""

    @property
    def recording(self) -> Recording:
        """The loss of the baseline values that the trial itself lacks."""
        return Recording({name: Setting(gap) for name, gap in self._gaps.items()})

    @property
    def block_size(self) -> int:
        return 20

    def rows(
        self, worlds: Ints, count: int, rng: np.random.Generator, action: Action | None
    ) -> Mapping[str, Array]:
        """No observed row occurs twice. An experiment draws any row of its arm, each time anew."""
        trial, picked = self._trial, np.empty((len(worlds), count), np.int64)
        for some, world in zip(picked, worlds, strict=True):
            if action is None:
                some[:] = self._confounded(world, count, rng)
            else:
                some[:] = rng.choice(trial.members[self._arms[world, action.state]], count)
        found: dict[str, Array] = {v.name: trial.columns[v.name][picked] for v in self.variables}
        labels = np.argsort(self._arms[worlds], axis=1)
        found[trial.arm.name] = np.take_along_axis(labels, trial.arms[picked], axis=1)
        return found | {gap: np.isnan(found[name]) for name, gap in self._gaps.items()}

    def values(self, utility: Utility, actions: Sequence[Action]) -> Truth:
        arms = self._arms[:, [action.state for action in actions]]
        means, errors = self._trial.means(utility)
        return Truth(means[arms], errors[arms])

    def survey(
        self, size: int, utility: Utility, settings: Sequence[Setting], levers: Sequence[Variable]
    ) -> Survey:
        """The trial's rows, each weighted by its chance to pass. The arm is the only lever."""
        trial, tilts = self._trial, self._tilt * self._leanings

        def passing(values: Floats) -> Floats:
            sums = (np.bincount(trial.arms, values * by) for by in (1, trial.prospects))
            plain, tilted = (total / trial.sizes for total in sums)
            return np.asarray(plain + tilts * tilted)

        totals, shares = (
            passing(utility(trial.columns.__getitem__)),
            passing(np.ones(len(trial.arms))),
        )
        arms = self._arms[:, [setting.state for setting in settings]]
        seen = np.take_along_axis(totals / shares, arms, axis=1)
        return Survey(totals.sum(axis=1) / shares.sum(axis=1), seen, np.full(1, np.nan))

    def deviations(self, worlds: Ints) -> Floats:
        own = [np.nanstd(self._trial.columns[variable.name]) for variable in self.variables]
        return np.tile(own, (len(worlds), 1))

    def mechanisms(self, world: int) -> list[tuple[str, tuple[str, ...], str]]:
        arm, baseline = self._trial.arm, tuple(v.name for v in self._trial.baseline)
        parents, said = baseline if self._tilt else (), []
        for label, real in enumerate(self._arms[world]):
            whom = "good" if self._leanings[world, real] > 0 else "poor"
            leaning = f", given more to rows with {whom} prospects" * bool(parents)
            said.append((arm.label(label), parents, f"the trial's arm {arm.states[real]}{leaning}"))
        return said

    def _confounded(self, world: int, count: int, rng: np.random.Generator) -> Ints:
        """The first rows to pass, in a random order. The policy is (1 + tilt) / arms at most."""
        trial, total = self._trial, len(self._trial.arms)
        base = trial.sizes.min() / trial.sizes / (1 + self._tilt)
        offered = math.ceil((count + _SPARE * math.sqrt(count) + 1) * total / (base @ trial.sizes))
        for _ in range(_MOST_ATTEMPTS):
            rows = rng.choice(total, min(offered, total), replace=False)
            arms = trial.arms[rows]
            policy = 1 + self._tilt * self._leanings[world, arms] * trial.prospects[rows]
            passed = rows[rng.random(len(rows)) < base[arms] * policy]
            if len(passed) >= count:
                return np.asarray(passed[:count])
            offered *= 2
        raise TooLarge(f"the trial cannot supply {count:,} rows")
