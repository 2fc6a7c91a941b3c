"""Reading the parts of a question: a network, and settings as people write them."""

import os
from collections.abc import Iterable, Mapping

from causaltourney.errors import InputError
from causaltourney.model.ensemble import Ensemble
from causaltourney.model.network import Network
from causaltourney.model.variables import Setting
from causaltourney.tournament.lookup import find_network
from causaltourney.worlds.world import World

Source = Network | str | os.PathLike[str]
"""A network, a network file, or a scenario's name or file, which stands for its first world."""
Settings = str | Setting | Mapping[str, object] | Iterable[str | Setting]
"""``"X=x"``, several of those, or a mapping from variables to the labels of their states."""


def one_world(source: Source | Ensemble | World) -> Network:
    """The network that a question is about."""
    if isinstance(source, Ensemble | World):
        raise InputError("a question is about one network; pick one with find_world")
    network = find_network(source)
    if network.worlds != 1:
        raise InputError(f"a question is about one world, not {network.worlds}; pick one with take")
    return network


def _read_setting(network: Network, given: str | Setting) -> Setting:
    """One variable in one of its states."""
    if isinstance(given, str):
        return network.setting(given)
    if not isinstance(given, Setting):
        raise InputError(f"expected VARIABLE=STATE, got {given!r}")
    if given.state not in range(len(network[given.variable].states)):
        raise InputError(f"{given.variable} has no state number {given.state}")
    return given


def read_settings(network: Network, given: Settings) -> tuple[Setting, ...]:
    """Any number of settings, each once."""
    if isinstance(given, Mapping):
        return tuple(network[name].variable.setting(str(state)) for name, state in given.items())
    listed = [given] if isinstance(given, str | Setting) else given
    return tuple(dict.fromkeys(_read_setting(network, each) for each in listed))
