"""Counterfactuals on a twin network: the world as it was, beside the world as it would have been.

Both worlds share their chance events. A noisy-OR, a gate and a deterministic table say what those
are. Any other table fixes each row's distribution but not how the rows' outcomes go together, its
*coupling*. The answer is affine in each coupling, so it is the same for all couplings exactly if
its derivative along them vanishes at a random one. One backward sweep tests that.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from causaltourney.arrays import Floats, Ints, ratio
from causaltourney.errors import InputError, TooLarge
from causaltourney.model.actions import Action
from causaltourney.model.elimination import evaluate
from causaltourney.model.graphs import ancestors
from causaltourney.model.inference import joint, product
from causaltourney.model.mechanisms import Fold, Gate, NoisyOr, Table
from causaltourney.model.network import Network, Node, auxiliary
from causaltourney.model.noisy_max import NoisyMax
from causaltourney.model.seeing import conditional
from causaltourney.model.surgery import intervene
from causaltourney.model.variables import Setting

MAX_COUPLING = 2**23
"""The most entries of the table that ties one variable to its twin."""
_ROUNDING = 1e-12


class Undetermined(InputError):
    """The network's mechanisms allow more than one answer to a counterfactual question."""


@dataclass(frozen=True, eq=False)
class _Coupling:
    """The pairs of a table's rows that can apply in the two worlds.

    ``rows`` has axes (worlds, rows, states). For each pair, ``actual`` and ``imagined`` are its
    rows, and ``mirror`` is the pair that has them the other way round.
    """

    rows: Floats
    actual: Ints
    imagined: Ints
    mirror: Ints

    def draw(self, rng: np.random.Generator) -> Floats:
        """P(imagined | actual) under a random coupling: (worlds, pairs, actual, imagined)."""
        tilt = rng.standard_normal(self.rows.shape[1:])
        tilt = (tilt - (tilt * self.rows).sum(axis=-1, keepdims=True)) * (self.rows > 0)
        tilt = ratio(tilt, np.abs(tilt).max(axis=-1, keepdims=True), undefined=0)
        tilt *= rng.uniform(0.85, 0.95, (tilt.shape[1], 1))
        together = 1 + tilt[:, self.actual, :, None] * tilt[:, self.imagined, None, :]
        table = self.rows[:, self.imagined, None, :] * together
        table[:, self.actual == self.imagined] = np.eye(table.shape[-1])
        return table

    def leeway(self, gradient: Floats) -> Floats:
        """About how far other couplings could move a sum whose derivative by ``draw`` is given."""
        p, q = self.rows[:, self.actual, :, None], self.rows[:, self.imagined, None, :]
        slope = ratio(gradient.reshape(len(gradient), -1, p.shape[2], q.shape[3]), p, undefined=0)
        slope = slope + slope[:, self.mirror].swapaxes(2, 3)
        # A change of coupling keeps both margins, so only the slope's interaction term counts.
        slope -= (slope * p).sum(axis=2, keepdims=True)
        slope -= (slope * q).sum(axis=3, keepdims=True)
        moved = np.abs(slope) * np.minimum(p, q)
        return np.asarray(moved[:, self.actual != self.imagined].sum(axis=(1, 2, 3)))


def counterfactual_chance(
    network: Network, target: Setting, seen: Sequence[Setting], action: Action
) -> Floats:
    """Given ``seen``, the chance of ``target`` had ``action`` been taken: (worlds or 1)."""
    witnessed = ancestors(network.parents, [setting.variable for setting in seen])
    reshaped = [s.variable for s in action.settings if s.variable in witnessed]
    if reshaped and not action.forces:
        raise Undetermined(
            f"the answer is not determined: an additive action, or one with a table, does not say "
            f"how {reshaped[0]} under it goes together with {reshaped[0]} as it was"
        )
    explicit = [
        part for name in network.nodes if name in witnessed for part in _split(network, name)
    ]
    twin, imagined, couplings = _twin(network.replace(*explicit), target, seen, action)
    chance = conditional(twin, imagined, seen)
    if couplings:
        _check_determined(twin, imagined, seen, couplings)
    return chance


def _split(network: Network, name: str) -> list[Node]:
    """A noisy-OR or noisy-MAX as its chance events and a deterministic function of them."""
    node, shape = network[name], network.shape(name)
    mechanism, size = node.mechanism, shape[-1]
    if not isinstance(mechanism, NoisyOr | NoisyMax):
        return []
    inputs = [Node(auxiliary(name, "leak"), Table(mechanism.start()), (), node.states)]
    events = []
    combined: Fold
    if isinstance(mechanism, NoisyOr):
        for parent, strength in zip(node.parents, mechanism.strengths.T, strict=True):
            events.append(Node(auxiliary(name, f"open {parent}"), Table.binary(strength)))
            both = (parent, events[-1].name)
            inputs.append(Node(auxiliary(name, f"from {parent}"), Gate("and"), both))
        preventive = tuple(position + 1 for position in mechanism.preventive)
        combined = NoisyOr(np.ones(len(inputs)), preventive=preventive)
    else:
        for parent, rows in zip(node.parents, mechanism.by_parent(shape), strict=True):
            proposal = auxiliary(name, f"from {parent}")
            inputs.append(Node(proposal, Table(rows), (parent,), node.states))
        combined = NoisyMax(np.eye(size)[None, [*range(size)] * len(inputs) + [-1]])
    parents = tuple(source.name for source in inputs)
    return [*events, *inputs, replace(node, mechanism=combined, parents=parents)]


def _twin(
    network: Network, target: Setting, seen: Sequence[Setting], action: Action
) -> tuple[Network, Setting, dict[str, _Coupling]]:
    """Both worlds in one network, the target in the imagined world, and the unknown couplings."""
    witnessed = ancestors(network.parents, [setting.variable for setting in seen])
    after = intervene(network, action)
    needed = ancestors(after.parents, [target.variable])
    repeats = {name: name for name, node in network.nodes.items() if after[name] is node}
    repeats |= {auxiliary(s.variable, "natural"): s.variable for s in action.settings}
    rng = np.random.default_rng(0)
    names: dict[str, str] = {}
    nodes, couplings = [], {}
    for name in filter(needed.__contains__, after.order):
        original = repeats.get(name)
        parents = tuple(names[parent] for parent in after.parents[name])
        if original is not None and parents == network.parents[original]:
            names[name] = original
            continue
        names[name] = auxiliary(name, "imagined")
        node = replace(after[name], name=names[name], parents=parents)
        if original in witnessed and not _deterministic(network, original):
            node, couplings[node.name] = _coupled(network, original, node, rng)
        nodes.append(node)
    return network.replace(*nodes), replace(target, variable=names[target.variable]), couplings


def _deterministic(network: Network, name: str) -> bool:
    mechanism = network[name].mechanism
    if isinstance(mechanism, Fold):
        tables = [mechanism.start(), *(link for _, link in mechanism.links(network.shape(name)))]
    else:
        tables = [network.table(name)]
    return all(((table == 0) | (table == 1)).all() for table in tables)


def _coupled(
    network: Network, name: str, twin: Node, rng: np.random.Generator
) -> tuple[Node, _Coupling]:
    """A variable's twin, made to depend on the variable and on its parents in both worlds."""
    parents, (*above, size) = network.parents[name], network.shape(name)
    changed = [at for at, parent in enumerate(parents) if twin.parents[at] != parent]
    shape = (*above, *(above[at] for at in changed))
    if math.prod(shape) * size**2 * network.worlds > MAX_COUPLING:
        raise TooLarge(f"the table of {_plain(name)} is too large for a counterfactual")
    axes = list(range(len(shape)))
    for extra, at in enumerate(changed, start=len(above)):
        axes[at], axes[extra] = extra, at
    pairs = np.arange(math.prod(shape))
    mirror = pairs.reshape(shape).transpose(axes).ravel()
    actual = pairs // math.prod(shape[len(above) :])
    table = network.table(name)
    coupling = _Coupling(table.reshape(len(table), -1, size), actual, actual[mirror], mirror)
    mechanism = Table(coupling.draw(rng).reshape(-1, *shape, size, size))
    both = (*parents, *(twin.parents[at] for at in changed), name)
    return replace(twin, mechanism=mechanism, parents=both), coupling


def _check_determined(
    twin: Network, target: Setting, seen: Sequence[Setting], couplings: dict[str, _Coupling]
) -> None:
    fixed = {setting.variable: setting.state for setting in (*seen, target)}
    plan, factors = product(twin, [*seen, target])
    gradients = evaluate(plan, list(factors.values()), derivatives=True)[1]
    evidence = joint(twin, [], seen)
    loose = []
    for name, gradient in zip(factors, gradients, strict=True):
        if name in couplings:
            whole = np.zeros((len(gradient), *twin.shape(name)))
            whole[:, *(fixed.get(v, slice(None)) for v in (*twin.parents[name], name))] = gradient
            if (couplings[name].leeway(whole) >= _ROUNDING * evidence).any():
                loose.append(_plain(name))
    if loose:
        listed = ", ".join(list(dict.fromkeys(loose))[:5])
        raise Undetermined(
            f"the answer is not determined: the probabilities of {listed} do not say how the same "
            "case would have turned out with its parents in other states. That takes a noisy-OR, "
            "a gate or a deterministic table"
        )


def _plain(name: str) -> str:
    """The user's variable behind an auxiliary name."""
    return name.partition(auxiliary("", ""))[0]
