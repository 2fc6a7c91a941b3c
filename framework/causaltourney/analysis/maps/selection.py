"""Which cells and which entrants a map is of."""

import contextlib
from collections.abc import Mapping, Sequence

from causaltourney.analysis.maps.axes import Axis, Bin, find_axis, offered_axes, parameters
from causaltourney.contracts.parameters import Parameter, Value, show
from causaltourney.errors import InputError, unknown
from causaltourney.tournament.lookup import listed
from causaltourney.tournament.outcomes import NOT_PLAYED
from causaltourney.tournament.trials import Trials

Variants = dict[str, dict[str, dict[str, Value]]]
"""By a strategy's name on the map, the labels of its entrants, each with its settings."""
Wanted = dict[Axis, list[Value]]


def wanted_values(trials: Trials, where: Mapping[str, object]) -> Wanted:
    """The values of scenarios' and strategies' parameters that ``where`` names."""
    whole, wanted = trials.description, {}
    offered = offered_axes(whole.cells, whole.variants(), trials.properties)
    for key, given in where.items():
        if (axis := find_axis(key, offered)).kind == "property":
            cure = f"map by it, with edges as in --bins {axis.name}=0.2,0.5"
            raise InputError(f"--where takes parameters; to keep a range of {axis.name}, {cure}")
        wanted[axis] = [_among(axis, value) for value in listed(given)]
    return wanted


def chosen_cells(trials: Trials, wanted: Wanted) -> list[int]:
    """The cells that have one of the wanted values of each parameter."""
    asked = {axis.key: values for axis, values in wanted.items() if axis.kind == "parameter"}
    cells = [
        at
        for at, cell in enumerate(trials.description.cells)
        if all(parameters(cell).get(key) in values for key, values in asked.items())
    ]
    if not cells:
        raise InputError("no cell has those values")
    return cells


def narrowed(variants: Variants, wanted: Wanted) -> Variants:
    """Without the entrants that have another value of a setting than those wanted."""
    asked = {axis.key: values for axis, values in wanted.items() if axis.kind == "setting"}
    kept: Variants = {}
    for name, entrants in variants.items():
        for label, settings in entrants.items():
            if all(settings[key] in asked[key] for key in settings.keys() & asked.keys()):
                kept.setdefault(name, {})[label] = settings
    if not kept:
        raise InputError("none of these strategies has those settings")
    return kept


def _among(axis: Axis, given: object) -> Value:
    """The value that is meant, as ``--set`` would read it."""
    for value in (one for one in axis.levels if not isinstance(one, Bin)):
        with contextlib.suppress(InputError):
            if Parameter(default=value).parse(axis.name, given) == value:
                return value
    raise unknown(f"value of {axis.name}", show(given), axis.labels)


def chosen_strategies(trials: Trials, cells: Sequence[int], names: Sequence[str]) -> Variants:
    """Those named, where a bare name stands for all its settings and a label for one.

    By default, all that the run holds in full.
    """
    variants = trials.description.variants()
    if names:
        labels = {k: {k: own} for some in variants.values() for k, own in some.items()}
        known: Variants = labels | variants
        for name in names:
            if name not in known:
                raise unknown("strategy", name, known)
        return {name: known[name] for name in names}
    lacking = {
        label
        for (cell, label), why in trials.declined.items()
        if why == NOT_PLAYED and cell in cells
    }
    whole = {
        name: kept
        for name, some in variants.items()
        if (kept := {label: settings for label, settings in some.items() if label not in lacking})
    }
    return whole or variants
