"""Writing one world as the text of a scenario file, with all the digits of each number."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tomli_w

from causaltourney.arrays import Array, Floats
from causaltourney.contracts.scenario import Worlds
from causaltourney.errors import InputError
from causaltourney.formats.scenarios.document import FORMAT
from causaltourney.formats.scenarios.tables import is_backwards
from causaltourney.model.actions import Action
from causaltourney.model.events import Events
from causaltourney.model.mechanisms import Gate, Logistic, NoisyOr
from causaltourney.model.network import Network, Node
from causaltourney.model.noisy_max import NoisyMax
from causaltourney.model.variables import BINARY, Setting
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge
from causaltourney.worlds.change import Change
from causaltourney.worlds.recording import Recording

Entry = dict[str, Any]


def scenario_text(heading: Mapping[str, Any], worlds: Worlds) -> str:
    """The file of a batch of one. ``heading`` holds the keys that describe no part of the world."""
    network, knowledge, onsets = _one_network(worlds.network), worlds.knowledge, worlds.onsets
    goal = Goal.of(worlds.target).posed(network.variables, worlds.actions)
    names = tuple(variable.name for variable in network.observed)
    content = {"format": FORMAT, **_given(heading), **_goal(network, goal)}
    content["actions"] = [_action(network, action, goal) for action in worlds.actions]
    if isinstance(knowledge, Knowledge):
        if knowledge.names != names:
            raise InputError("the knowledge must list the network's observed variables, in order")
        content["knowledge"] = _knowledge(knowledge, goal)
        onsets = knowledge.onsets if onsets is None else onsets
    else:
        content["knowledge"] = knowledge
    if onsets is not None:
        content["onsets"] = dict(zip(names, _only(onsets, "onsets").tolist(), strict=True))
    content["variables"] = {name: _variable(network, node) for name, node in network.nodes.items()}
    if recording := _recording(network, worlds.recording):
        content["recording"] = recording
    if worlds.change:
        content["change"] = _change(worlds.change, content["variables"])
    return tomli_w.dumps(content)


def _one_network(source: object) -> Network:
    if not isinstance(source, Network):
        raise InputError(f"only a Network can be saved, not {type(source).__name__}")
    if source.worlds != 1:
        raise InputError(f"only one world can be saved, not {source.worlds}; pick one with take")
    return source


def _goal(network: Network, goal: Goal) -> Entry:
    if isinstance(target := goal.simplest(), Setting):
        return {"target": _settings(network, [target])}
    return goal.stated()


def _recording(network: Network, recording: Recording) -> Entry:
    def texts(events: Events) -> list[str]:
        listed = [events] if isinstance(events, str | Setting) else events
        return [event if isinstance(event, str) else network.label(event) for event in listed]

    losses = {name: texts(events) for name, events in recording.missing_if.items()}
    return _given({"missing_if": losses, "selection": texts(recording.selection)})


def _change(change: Change, present: Mapping[str, Entry]) -> Entry:
    network, before = _one_network(change.before), {}
    if network.nodes.keys() != present.keys():
        raise InputError("a change can be saved only if the hidden variables stay the same")
    for name, node in network.nodes.items():
        if _variable(network, node) != present[name]:
            before[name] = {"parents": node.parents, **_mechanism(network, node)}
    end = change.start if change.end is None else change.end
    return {"start": float(change.start), "end": float(end), "before": before}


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


def _action(network: Network, action: Action, goal: Goal) -> str | Entry:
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
    if perfect and action.variable not in goal.variables and action.label not in network.nodes:
        return action.label
    return entry


def _settings(network: Network, settings: Sequence[Setting]) -> str | Entry:
    """``NAME=STATE`` where that cannot be misread, and otherwise a table."""
    named = {s.variable: network[s.variable].states[s.state] for s in settings}
    words = [word for pair in named.items() for word in pair]
    if len(named) == 1 and all("=" not in word and word == word.strip() for word in words):
        return network.label(settings[0])
    return named


def _knowledge(knowledge: Knowledge, goal: Goal) -> Entry:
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
    implied = Knowledge.of(names, goal.variables, possible, required).causes[0]
    return _given(entry) | ({} if np.array_equal(causes, implied) else {"causes": marked(causes)})


def _rows(table: Floats) -> Any:
    return (table if table.ndim == 1 else table.reshape(-1, table.shape[-1])).astype(float).tolist()


def _only(batch: Array, what: str) -> Array:
    if len(batch) != 1:
        raise InputError(f"{what} must be a batch of one, not {len(batch)}; pick one with take")
    return np.asarray(batch[0])


def _given(entry: Mapping[str, Any]) -> Entry:
    return {key: value for key, value in entry.items() if value}
