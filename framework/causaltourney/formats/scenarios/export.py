"""Writing one world as the text of a scenario file, with all the digits of each number."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tomli_w

from causaltourney.arrays import Array, Floats
from causaltourney.errors import InputError
from causaltourney.formats.scenarios.document import FORMAT
from causaltourney.formats.scenarios.tables import is_backwards
from causaltourney.model.actions import Action
from causaltourney.model.mechanisms import Gate, Logistic, NoisyOr
from causaltourney.model.network import Network, Node
from causaltourney.model.noisy_max import NoisyMax
from causaltourney.model.variables import BINARY, Setting
from causaltourney.problems.knowledge import Knowledge, Level

Entry = dict[str, Any]


def scenario_text(
    heading: Mapping[str, Any],
    network: Network,
    target: Setting,
    actions: Sequence[Action],
    knowledge: Knowledge | Level,
    onsets: Floats | None,
) -> str:
    """The file of a batch of one. ``heading`` holds the keys that describe no part of the world."""
    if network.worlds != 1:
        raise InputError(f"only one world can be saved, not {network.worlds}; pick one with take")
    names = tuple(variable.name for variable in network.observed)
    content = {"format": FORMAT, **_given(heading), "target": _settings(network, [target])}
    content["actions"] = [_action(network, action, target) for action in actions]
    if isinstance(knowledge, Knowledge):
        if knowledge.names != names:
            raise InputError("the knowledge must list the network's observed variables, in order")
        content["knowledge"] = _knowledge(knowledge, target)
        onsets = knowledge.onsets if onsets is None else onsets
    else:
        content["knowledge"] = knowledge
    if onsets is not None:
        content["onsets"] = dict(zip(names, _only(onsets, "onsets").tolist(), strict=True))
    content["variables"] = {name: _variable(network, node) for name, node in network.nodes.items()}
    return tomli_w.dumps(content)


def _variable(network: Network, node: Node) -> Entry:
    states = None if node.states == BINARY else node.states
    entry = _given({"states": states, "hidden": node.hidden, "parents": node.parents})
    return entry | _mechanism(network, node)


def _mechanism(network: Network, node: Node) -> Entry:
    def named(values: Array) -> Entry:
        return dict(zip(node.parents, values[0].astype(float).tolist(), strict=True))

    mechanism = node.mechanism
    plain = not any(is_backwards(network[name].variable) for name in (node.name, *node.parents))
    match mechanism:
        case NoisyMax():
            return {"mechanism": "noisy-max", "proposals": mechanism.proposals[0].tolist()}
        case NoisyOr() if plain:
            return {
                "mechanism": "noisy-or",
                "strengths": named(mechanism.strengths),
                "leak": np.asarray(mechanism.leak).item(),
                **_given({"preventive": [node.parents[at] for at in mechanism.preventive]}),
            }
        case Logistic() if plain:
            bias = np.asarray(mechanism.bias).item()
            return {"mechanism": "logistic", "weights": named(mechanism.weights), "bias": bias}
        case Gate() if plain:
            wiring = {} if mechanism.inputs is None else {"present": named(mechanism.inputs)}
            return {"mechanism": mechanism.kind, **wiring}
    table = network.table(node.name)[0]
    if plain and len(node.states) == 2 and (table[..., 0] == 1 - table[..., 1]).all():
        return {"p": table[..., 1].ravel().tolist() if node.parents else float(table[1])}
    return {"table": _rows(table)}


def _action(network: Network, action: Action, target: Setting) -> str | Entry:
    table, reach, where = action.table, action.reach, f"action {action}"
    entry = {
        "label": action.label,
        "set": _settings(network, action.settings),
        **({"strength": float(action.strength)} if action.strength < 1 else {}),
        **({"reliability": float(action.reliability)} if action.reliability < 1 else {}),
        **_given({"additive": action.additive, "uncertain": action.uncertain}),
        **({} if table is None else {"table": _rows(_only(table.probabilities, where))}),
        **({} if reach is None else {"reach": _only(reach, where).astype(float).tolist()}),
    }
    perfect = entry == {"label": action.label, "set": action.label}
    if perfect and action.variable != target.variable and action.label not in network.nodes:
        return action.label
    return entry


def _settings(network: Network, settings: Sequence[Setting]) -> str | Entry:
    """``NAME=STATE`` where that cannot be misread, and otherwise a table."""
    named = {s.variable: network[s.variable].states[s.state] for s in settings}
    words = [word for pair in named.items() for word in pair]
    if len(named) == 1 and all("=" not in word and word == word.strip() for word in words):
        return network.label(settings[0])
    return named


def _knowledge(knowledge: Knowledge, target: Setting) -> Entry:
    names = knowledge.names

    def marked(flags: Array) -> list[str]:
        return [names[position] for position in np.flatnonzero(flags)]

    def columns(pairs: Array) -> Entry:
        return _given(dict(zip(names, map(marked, pairs.T), strict=True)))

    possible, required, least, confounded, causes = (
        _only(getattr(knowledge, field), "knowledge")
        for field in ("possible", "required", "min_parents", "confounded", "causes")
    )
    entry = {
        "required_parents": columns(required),
        "possible_parents": columns(possible & ~required),
        "min_parents": _given(dict(zip(names, least.tolist(), strict=True))),
        "confounded": columns(np.tril(confounded | confounded.T)),
    }
    implied = Knowledge.of(names, target.variable, possible, required).causes[0]
    return _given(entry) | ({} if np.array_equal(causes, implied) else {"causes": marked(causes)})


def _rows(table: Floats) -> Any:
    return (table if table.ndim == 1 else table.reshape(-1, table.shape[-1])).astype(float).tolist()


def _only(batch: Array, what: str) -> Array:
    if len(batch) != 1:
        raise InputError(f"{what} must be a batch of one, not {len(batch)}; pick one with take")
    return np.asarray(batch[0])


def _given(entry: Mapping[str, Any]) -> Entry:
    return {key: value for key, value in entry.items() if value}
