"""Linear equations as worlds, with exact truth."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from causaltourney.arrays import Floats, Ints, ratio
from causaltourney.errors import InputError
from causaltourney.model.actions import Action
from causaltourney.model.linear import Affine, total_effects, wishart
from causaltourney.model.utility import Amount, Utility
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.moments import Scatter, Summarised
from causaltourney.worlds.additive import AdditiveWorld
from causaltourney.worlds.recording import Recorder
from causaltourney.worlds.structural import StructuralWorld, lotteries
from causaltourney.worlds.survey import Survey, mean_correlation
from causaltourney.worlds.world import Truth

NO_SEEING = "seeing needs linear equations, normal shocks, and a mean or a one-variable event"


class LinearWorld(AdditiveWorld):
    """Each variable is its intercept, plus its weighted parents, plus its scale times a shock.

    Means are exact. So are the chances of one variable's thresholds if all shocks are normal.
    """

    @cached_property
    def effects(self) -> Floats:
        """What a unit of each variable adds to each other one: (worlds, cause, effect)."""
        with np.errstate(all="ignore"):
            return total_effects(self.weights)

    @cached_property
    def distribution(self) -> Affine:
        """The variables if nothing is done."""
        with np.errstate(all="ignore"):
            mean = (self.intercepts[:, None] @ self.effects)[:, 0]
            found = Affine(mean, self.scales[:, :, None] * self.effects)
            sizes = np.abs(mean) + found.deviations
        self.check_sizes(sizes.T[:, :, None], np.arange(self.size))
        return found

    @cached_property
    def is_gaussian(self) -> bool:
        """Whether all shocks are normal."""
        used = self.scales.max(axis=0) > 0
        return all(kind == "normal" for kind, on in zip(self.shocks, used, strict=True) if on)

    @property
    def block_size(self) -> int:
        return super(StructuralWorld, self).block_size

    def after(self, settings: Sequence[Setting], names: Sequence[str]) -> Affine:
        """Some variables after a perfect intervention."""
        wanted, axes = self._axes(names), self._axes([one.variable for one in settings])
        outcome, reach = self.distribution.among(wanted), self.effects[:, axes]
        slopes = reach[:, :, wanted]
        if len(axes) > 1:  # A path through another set variable is cut.
            slopes = np.asarray(np.linalg.solve(reach[:, :, axes], slopes))
        doses = {one.variable: one.value for one in settings}
        moved = outcome.moved(self.distribution.among(axes), slopes, np.array([*doses.values()]))
        own = [at for at, name in enumerate(names) if name in doses]
        return moved.fixed(own, np.array([doses[names[at]] for at in own])) if own else moved

    def is_exact(self, utility: Utility) -> bool:
        """Whether a utility's mean has a closed form."""
        return all(
            len(term.factors) == 1 and (self.is_gaussian or isinstance(term.factors[0], Amount))
            for term in utility.terms
        )

    def values(self, utility: Utility, actions: Sequence[Action]) -> Floats | Truth:
        if not self.is_exact(utility):
            return super().values(utility, actions)
        outcomes, chances = lotteries(actions)
        names = utility.variables
        found = [_expected(utility, self.after(settings, names), names) for settings in outcomes]
        return np.array([sum(p * found[at] for at, p in one.items()) for one in chances]).T

    def natural(self, utility: Utility) -> Floats | None:
        return self.conditional(utility) if self.is_exact(utility) else super().natural(utility)

    def conditional(
        self, utility: Utility, see: Sequence[Setting] = (), do: Sequence[Setting] = ()
    ) -> Floats:
        """The expected utility in each world, given what is seen after a perfect intervention."""
        if not self.is_exact(utility) or (see and not self.is_gaussian):
            raise InputError(NO_SEEING)
        names = list(dict.fromkeys([*utility.variables, *(one.variable for one in see)]))
        axes, values = [names.index(one.variable) for one in see], [one.value for one in see]
        before = self.after(do, names)
        return _expected(utility, before.given(axes, np.array(values)) if see else before, names)

    def seen(
        self, world: int, utility: Utility, settings: Sequence[Setting], recorder: Recorder
    ) -> float | None:
        if recorder.selection or recorder.losses:
            return None
        try:
            return float(self.alone(world).conditional(utility, settings)[0])
        except InputError:
            return None

    def survey(
        self, size: int, utility: Utility, settings: Sequence[Setting], levers: Sequence[Variable]
    ) -> Survey:
        """Seeing a dose follows the regression line, which is exact if the shocks are normal."""
        means, loadings = self.distribution.among(self._axes([lever.name for lever in levers]))
        correlation = mean_correlation(levers, means, loadings.swapaxes(1, 2) @ loadings)
        if not self.is_exact(utility):
            return super().survey(size, utility, settings, ())._replace(correlation=correlation)
        names, seen = utility.variables, np.empty((self.size, len(settings)))
        outcome = self.distribution.among(self._axes(names))
        for position, setting in enumerate(settings):
            lever = self.distribution.among(self._axes([setting.variable]))
            covariance = lever.loadings.swapaxes(1, 2) @ outcome.loadings
            slopes = ratio(covariance, lever.deviations[:, :, None] ** 2)
            given = outcome.moved(lever, slopes, np.array([setting.value]))
            seen[:, position] = _expected(utility, given, names)
        return Survey(self.conditional(utility), seen, correlation)

    def alone(self, world: int) -> LinearWorld:
        at, hidden = world % self.size, [variable.name for variable in self.hidden]
        parts = self.weights[at], self.intercepts[at], self.scales[at]
        return LinearWorld(self.names, *parts, self.shocks, hidden, self.order[at, None])

    def deviations(self, worlds: Ints) -> Floats:
        return self.distribution.deviations[worlds % self.size, : len(self.variables)]

    def table_cells(self, samples: int, recorder: Recorder) -> int:
        width = len(self.variables)
        return width**2 if self.is_gaussian and recorder.loses_nothing and samples > width else 0

    def footprint(self, samples: int, recorder: Recorder) -> int:
        if self.table_cells(samples, recorder):
            return 40 * len(self.names) ** 2
        return super().footprint(samples, recorder)

    def observe(
        self, worlds: slice, samples: int, recorder: Recorder, rng: np.random.Generator
    ) -> Data:
        if not self.table_cells(samples, recorder):
            return super().observe(worlds, samples, recorder, rng)
        at, width = np.arange(worlds.start, worlds.stop) % self.size, len(self.variables)
        mean, root = (part[at, ..., :width] for part in self.distribution)
        if recorder.noise:
            errors = recorder.noise * self.deviations(at)[:, None] * np.eye(width)
            root = np.concatenate([root, errors], axis=1)
        if root.shape[1] > width:
            root = np.asarray(np.linalg.qr(root, mode="r"))
        mean = mean + (rng.standard_normal((len(at), 1, width)) @ root)[:, 0] / np.sqrt(samples)
        scatter = Scatter(np.full(len(at), float(samples)), mean, wishart(root, samples - 1, rng))
        return Data(self.variables, [Summarised(scatter, rng.bit_generator.random_raw(len(at)))])

    def _axes(self, names: Sequence[str]) -> list[int]:
        return [self.names.index(name) for name in names]


def _expected(utility: Utility, distribution: Affine, names: Sequence[str]) -> Floats:
    means = (
        term.weight * distribution.expected(term.factors[0], names.index(term.variables[0]))
        for term in utility.terms
    )
    return np.asarray(sum(means, utility.constant))
