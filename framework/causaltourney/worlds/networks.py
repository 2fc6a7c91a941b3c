"""Discrete networks as worlds, with exact truth."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Columns, Floats, Ints, Seeds, compact, ratio
from causaltourney.errors import InputError, TooLarge
from causaltourney.model.actions import Action
from causaltourney.model.ensemble import Ensemble
from causaltourney.model.inference import do_values, joint, product
from causaltourney.model.mechanisms import Gate, Logistic, NoisyOr
from causaltourney.model.network import Network, Node
from causaltourney.model.sampling import RowSampler, recorded_joint, sample_counts
from causaltourney.model.seeing import ImpossibleEvidence, conditional, weighted_margins
from causaltourney.model.surgery import augment, intervene
from causaltourney.model.utility import Factor, Term, Utility
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.problem import Laboratory
from causaltourney.problems.records import Counted, Listed, Patterns
from causaltourney.worlds.recording import SELECTED, Recorder, lost
from causaltourney.worlds.structural import StructuralWorld
from causaltourney.worlds.structure import Structure
from causaltourney.worlds.survey import Survey, mean_correlation
from causaltourney.worlds.world import World

_MANY_GRAPHS = 10
_MOST_SHOWN = 16
_SURVEY_PRODUCTS = 2**28
"""The multiplications that a block's exact survey may take."""


def as_world(source: Network | Ensemble | World, size: int) -> World:
    """What a scenario drew, as a batch of ``size`` worlds."""
    if isinstance(source, StructuralWorld) and source.size not in (1, size):
        raise InputError(f"expected 1 or {size} worlds, not {source.size}")
    if isinstance(source, World):
        return source
    if not isinstance(source, Network | Ensemble):
        raise InputError(f"expected a Network, an Ensemble or a World, not {type(source).__name__}")
    return NetworkWorld(Ensemble.of(source, size))


class NetworkWorld(World):
    """The worlds of an ``Ensemble``. Small ones are observed as counts, whatever the rows."""

    def __init__(self, ensemble: Ensemble) -> None:
        self._ensemble, self.variables = ensemble, ensemble.observed
        first, *others = (network for network, _ in ensemble.groups)
        self.hidden = tuple(
            node.variable
            for name, node in first.nodes.items()
            if node.hidden and all(name in network.nodes for network in others)
        )
        self._latest: tuple[object, Floats] | None = None

    def rows(
        self, worlds: Ints, count: int, rng: np.random.Generator, action: Action | None
    ) -> Mapping[str, Array]:
        seeds = rng.bit_generator.random_raw(len(worlds))
        names = [variable.name for variable in (*self.variables, *self.hidden)]

        def draw(network: Network, at: Ints) -> Columns:
            acted = network if action is None else intervene(network, action.take(at))
            return RowSampler(acted, columns=names).draw(seeds[at], count)

        return dict(zip(names, self._ensemble.take(worlds).map(draw).swapaxes(0, 1), strict=True))

    def values(self, utility: Utility, actions: Sequence[Action]) -> Floats:
        return self._ensemble.map(
            lambda network, at: do_values(network, utility, [a.take(at) for a in actions])
        )

    @cached_property
    def structure(self) -> Structure:
        networks = [network for network, _ in self._ensemble.groups]
        nodes = {name: node for network in networks for name, node in network.nodes.items()}
        position = {name: index for index, name in enumerate(nodes)}

        def edges(network: Network, _: object) -> Array:
            if list(network.nodes) == list(nodes):
                return network.edges
            own = np.array([position[name] for name in network.nodes])
            whole = np.zeros((len(network.edges), len(nodes), len(nodes)), dtype=bool)
            whole[:, own[:, None], own] = network.edges
            return whole

        def ranks(network: Network, _: object) -> Array:
            places = {name: place for place, name in enumerate(network.order)}
            return np.array([[places.get(name, -1) for name in nodes]])

        hidden = np.array([node.hidden for node in nodes.values()])
        if len(networks) == 1:
            return Structure(tuple(nodes), hidden, networks[0].edges, ranks(networks[0], None))
        return Structure(tuple(nodes), hidden, self._ensemble.map(edges), self._ensemble.map(ranks))

    @property
    def block_size(self) -> int:
        return min(super().block_size, 100 if len(self._ensemble.networks) > _MANY_GRAPHS else 1000)

    def check(self, utility: Utility) -> None:
        for term in utility.terms:
            seen = [factor.setting for factor in term.factors if factor.setting]
            product(self._ensemble.networks[0], seen, include=term.variables)

    def table_cells(self, samples: int, recorder: Recorder) -> int:
        cells = math.prod(recorder.sizes)
        worthwhile = min(2**20, max(256, samples * len(self.variables) // 8))
        return cells if cells <= worthwhile else 0

    def footprint(self, samples: int, recorder: Recorder) -> int:
        if cells := self.table_cells(samples, recorder):
            return 32 * cells
        if recorder.loses_nothing:
            return samples * len(self.variables)
        return super().footprint(samples, recorder)

    def observe(
        self, worlds: slice, samples: int, recorder: Recorder, rng: np.random.Generator
    ) -> Data:
        counted = self.table_cells(samples, recorder)
        if not (counted or recorder.loses_nothing):
            return super().observe(worlds, samples, recorder, rng)
        seeds = rng.bit_generator.random_raw(worlds.stop - worlds.start)
        if counted:
            counts = sample_counts(self._joint(worlds, recorder), samples, rng)
            return Data(self.variables, [Counted(counts, seeds)])
        columns = self._ensemble.take(worlds).map(
            lambda network, at: RowSampler(network, recorder.noise).draw(seeds[at], samples)
        )
        return Data(self.variables, [Listed(recorder.sizes, Patterns.of(columns))])

    def laboratory(
        self, worlds: slice, actions: Sequence[Action], recorder: Recorder, seeds: Seeds
    ) -> Laboratory:
        groups, ranks = np.empty((2, len(self._ensemble)), np.int64)
        for group, (_, at) in enumerate(self._ensemble.groups):
            groups[at], ranks[at] = group, np.arange(len(at))
        samplers = {}
        for group in np.unique(groups[worlds]).tolist():
            network, at = self._ensemble.groups[group]
            network = augment(network, [action.take(at) for action in actions])
            if recorder.incomplete:
                samplers[group] = RowSampler(recorder.as_nodes(network))
            else:
                samplers[group] = RowSampler(network, recorder.noise)

        def record(trials: Ints, taken: Ints, first: Ints, count: int) -> Columns:
            columns = np.empty((len(trials), len(self.variables), count), np.uint8)
            for group in np.unique(groups[trials]).tolist():
                some = np.flatnonzero(groups[trials] == group)
                columns[some] = samplers[group].draw(
                    seeds[trials[some]], count, ranks[trials[some]], first[some], taken[some] + 1
                )
            return columns

        return record

    def natural(self, utility: Utility) -> Floats:
        return self.values(utility, [Action("")])[:, 0]

    def survey(
        self, size: int, utility: Utility, settings: Sequence[Setting], levers: Sequence[Variable]
    ) -> Survey:
        """Exact, unless the networks are so dense that rows are far quicker."""
        groups = self._ensemble.groups
        named = {setting.variable for setting in settings} - {lever.name for lever in levers}
        variables = [*levers, *(variable for variable in self.variables if variable.name in named)]
        states = [Setting(v.name, state) for v in variables for state in range(v.size)]
        own = states[: sum(lever.size for lever in levers)] if len(levers) > 1 else []
        terms = [Term(()), *utility.terms, *(Term((Factor.of(state),)) for state in own)]
        names = [v.name for v in variables] or [self.variables[0].name]
        try:
            margins = self._ensemble.map(
                lambda one, _: weighted_margins(one, terms, names, _SURVEY_PRODUCTS // len(groups))
            )
        except TooLarge:
            shared = len(groups) == groups[0][0].worlds == 1
            return super().survey(1 if shared else size, utility, settings, levers)
        margins = compact(margins)
        chances, pairs = margins[:, 0], margins[:, len(terms) - len(own) :, : len(own)]
        shares = margins[:, 1 : 1 + len(utility.terms)].sum(axis=1) + utility.constant * chances
        column = {state: at for at, state in enumerate(states)}
        seen = ratio(shares, chances)[:, [column[setting] for setting in settings]]
        means = chances[:, : len(own)]
        correlation = mean_correlation(levers, means, pairs - means[:, :, None] * means[:, None])
        return Survey(shares.sum(axis=1) / len(names), seen, correlation)

    def seen(
        self, world: int, utility: Utility, settings: Sequence[Setting], recorder: Recorder
    ) -> float | None:
        names = {*utility.variables, *(setting.variable for setting in settings)}
        kept = [lost(name, 0) for name in recorder.losses if name in names]
        kept += [SELECTED] if recorder.selection else []
        network = recorder.as_nodes(self.network(world)) if kept else self.network(world)
        try:
            return float(conditional(network, utility, [*settings, *kept])[0])
        except ImpossibleEvidence, TooLarge:
            return None

    def mechanisms(self, world: int) -> list[tuple[str, tuple[str, ...], str]]:
        network = self.network(world)
        return [(name, node.parents, _rule(network, node)) for name, node in network.nodes.items()]

    def network(self, world: int) -> Network:
        return self._ensemble.world(world)

    def _joint(self, worlds: slice, recorder: Recorder) -> Floats:
        """The distribution of a recorded row, kept for the next cell: (worlds, *variables)."""
        key = (worlds.start, worlds.stop, recorder.noise, recorder.missing)
        if self._latest is None or self._latest[0] != key:
            table = self._ensemble.take(worlds).map(lambda one, _: _row_chances(one, recorder))
            self._latest = key, np.ascontiguousarray(table)
        return self._latest[1]


def _row_chances(network: Network, recorder: Recorder) -> Floats:
    if recorder.loses_nothing:
        return recorded_joint(network, recorder.noise)
    network = recorder.as_nodes(network)
    records = [variable.name for variable in network.observed]
    table = joint(network, records, [SELECTED] if recorder.selection else [])
    totals = table.sum(axis=tuple(range(1, table.ndim)), keepdims=True)
    if not totals.all():
        raise InputError("its selection keeps no row")
    return np.asarray(table / totals)


def _rule(network: Network, node: Node) -> str:
    def numbers(values: np.typing.ArrayLike) -> str:
        flat = np.ravel(values)
        return " ".join(f"{v:.2f}" for v in flat[:_MOST_SHOWN]) + " ..." * (len(flat) > _MOST_SHOWN)

    match node.mechanism:
        case NoisyOr(_, leak) if not node.parents:
            return f"chance {numbers(leak)}"
        case NoisyOr(strengths, leak, preventive):
            blocks = ", ".join(node.parents[at] for at in preventive)
            return f"noisy-OR {numbers(strengths)}, leak {numbers(leak)}" + (
                f", prevented by {blocks}" if blocks else ""
            )
        case Logistic(weights, bias):
            return f"logistic {numbers(weights)}, bias {numbers(bias)}"
        case Gate(kind):
            return kind.upper()
    table = network.table(node.name)
    binary = len(node.states) == 2
    return f"P({node.states[1]}) {numbers(table[..., 1])}" if binary else f"table {numbers(table)}"
