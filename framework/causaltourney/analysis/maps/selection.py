"""Which cells and which entrants a map is of."""

from collections.abc import Iterator, Mapping, Sequence

from causaltourney.analysis.maps.axes import Axis, ordered, parameters
from causaltourney.contracts.parameters import TRUTH, Value, show
from causaltourney.errors import InputError, unknown
from causaltourney.tournament.lookup import listed
from causaltourney.tournament.outcomes import NOT_PLAYED
from causaltourney.tournament.trials import Trials

Variants = dict[str, dict[str, dict[str, Value]]]
"""By a strategy's name on the map, the labels of its entrants, each with its settings."""


def chosen_cells(trials: Trials, where: Mapping[str, object]) -> list[int]:
    """The cells that have one of the given values of each parameter."""
    tables = dict(enumerate(map(parameters, trials.description.cells)))
    for key, given in where.items():
        known = dict.fromkeys(name for table in tables.values() for name in table)
        if (name := key.replace("-", "_")) not in known:
            raise unknown("parameter of the scenario", key, known)
        taken = ordered(table[name] for table in tables.values() if name in table)
        wanted = [_among(name, value, taken) for value in listed(given)]
        tables = {cell: table for cell, table in tables.items() if table.get(name) in wanted}
    if not tables:
        raise InputError("no cell has those values")
    return list(tables)


def _among(name: str, given: object, taken: Sequence[Value]) -> Value:
    text = show(given)
    for value in taken:
        try:
            if isinstance(value, bool | str):
                same = text == value or TRUTH.get(text.casefold()) is value
            else:
                same = float(text) == value
        except ValueError:
            break
        if same:
            return value
    raise unknown(f"value of {name}", text, map(show, taken))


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


def entrants_at(
    variants: Variants, levels: Sequence[tuple[Axis, object]]
) -> Iterator[tuple[str, list[str]]]:
    """Each strategy's entrants at some levels. One without an axis's parameter is at them all."""
    for name, entrants in variants.items():
        labels = list(entrants)
        for axis, level in levels:
            if axis.kind == "setting":
                labels = [one for one in labels if entrants[one].get(axis.key, level) == level]
        if labels:
            yield name, labels
