"""Which cells and which entrants a map is of."""

import contextlib
from collections.abc import Mapping, Sequence

from causaltourney.analysis.maps.axes import parameters, taken
from causaltourney.contracts.parameters import Parameter, Value, show
from causaltourney.errors import InputError, unknown
from causaltourney.tournament.lookup import listed
from causaltourney.tournament.outcomes import NOT_PLAYED
from causaltourney.tournament.trials import Trials

Variants = dict[str, dict[str, dict[str, Value]]]
"""By a strategy's name on the map, the labels of its entrants, each with its settings."""


def chosen_cells(trials: Trials, where: Mapping[str, object]) -> list[int]:
    """The cells that have one of the given values of each parameter."""
    cells = dict(enumerate(trials.description.cells))
    for key, given in where.items():
        known = taken(cells.values())
        if (name := key.replace("-", "_")) not in known:
            raise unknown("parameter of the scenario", key, known)
        wanted = [_among(name, value, known[name]) for value in listed(given)]
        cells = {at: cell for at, cell in cells.items() if parameters(cell).get(name) in wanted}
    if not cells:
        raise InputError("no cell has those values")
    return list(cells)


def _among(name: str, given: object, values: Sequence[Value]) -> Value:
    """The value that is meant, as ``--set`` would read it."""
    for value in values:
        with contextlib.suppress(InputError):
            if Parameter(default=value).parse(name, given) == value:
                return value
    raise unknown(f"value of {name}", show(given), map(show, values))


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
