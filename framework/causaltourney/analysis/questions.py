"""Reading the parts of a question: a network, and settings as people write them."""

import os
from collections.abc import Iterable, Mapping

from causaltourney.errors import InputError, unknown
from causaltourney.model.ensemble import Ensemble
from causaltourney.model.network import Network
from causaltourney.model.variables import Setting, Variable, parse_setting
from causaltourney.tournament.lookup import find_model
from causaltourney.worlds.models import Model, all_variables
from causaltourney.worlds.structural import StructuralWorld
from causaltourney.worlds.world import World

Source = Model | str | os.PathLike[str]
"""One world, a network file, or a scenario's name or file, which stands for its first world."""
Settings = str | Setting | Mapping[str, object] | Iterable[str | Setting]
"""``"X=x"``, several of those, or a mapping from variables to the labels of their states."""


def one_world(source: Source | Ensemble | World) -> Model:
    """The network or the equations that a question is about."""
    if isinstance(source, Ensemble | World) and not isinstance(source, StructuralWorld):
        raise InputError("a question is about one network; pick one with find_world")
    model = find_model(source)
    count, how = (model.worlds, "take") if isinstance(model, Network) else (model.size, "alone")
    if count != 1:
        raise InputError(f"a question is about one world, not {count}; pick one with {how}")
    return model


def variable_named(model: Model, name: str) -> Variable:
    """One of the variables."""
    named = {variable.name: variable for variable in all_variables(model)}
    if name not in named:
        raise unknown("variable", name, named)
    return named[name]


def _read_setting(model: Model, given: str | Setting) -> Setting:
    """One variable in one of its states, or at a dose."""
    if isinstance(given, str):
        return parse_setting(given, all_variables(model))
    if not isinstance(given, Setting):
        raise InputError(f"expected VARIABLE=STATE, got {given!r}")
    variable = variable_named(model, given.variable)
    if not variable.numeric and given.state not in range(variable.size):
        raise InputError(f"{given.variable} has no state number {given.state}")
    variable.check(given)
    return given


def read_settings(model: Model, given: Settings) -> tuple[Setting, ...]:
    """Any number of settings, each once."""
    if isinstance(given, Mapping):
        return tuple(variable_named(model, name).setting(str(one)) for name, one in given.items())
    listed = [given] if isinstance(given, str | Setting) else given
    return tuple(dict.fromkeys(_read_setting(model, each) for each in listed))
