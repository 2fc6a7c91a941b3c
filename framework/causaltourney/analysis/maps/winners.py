"""A map of who wins where."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.analysis.maps.axes import (
    ADD_PROPERTIES,
    SCENARIO,
    Axis,
    find_axes,
    find_axis,
    offered_axes,
    parameters,
    taken,
)
from causaltourney.analysis.maps.bins import BINS, Bins
from causaltourney.analysis.maps.judging import Place, judged
from causaltourney.analysis.maps.places import Places
from causaltourney.analysis.maps.selection import (
    Variants,
    chosen_cells,
    chosen_strategies,
    narrowed,
    wanted_values,
)
from causaltourney.contracts.parameters import Value
from causaltourney.display import shown
from causaltourney.errors import InputError, unknown
from causaltourney.tournament.description import Description
from causaltourney.tournament.lookup import listed
from causaltourney.tournament.numbers import counted
from causaltourney.tournament.outcomes import NOT_PLAYED
from causaltourney.tournament.results import Results
from causaltourney.tournament.trials import Trials

MEASURES = ("score", "accuracy", "regret")


@shown("measure", "strategies", "places")
@dataclass(frozen=True)
class WinnerMap:
    """Some ``strategies`` of a run in each place that has trials.

    Of the parameters that are no axis, ``fixed`` have one value, and ``pooled`` have several. The
    ``tuned`` strategies stand in each place at the setting that did best in half of its trials;
    every number is then from the other half. ``named`` says that the strategies were asked for.
    """

    axes: tuple[Axis, ...]
    measure: str
    strategies: tuple[str, ...]
    places: tuple[Place, ...]
    fixed: Mapping[str, Value]
    pooled: tuple[str, ...]
    tuned: tuple[str, ...]
    named: bool
    notes: tuple[str, ...]


def map_winners(
    run: Results | str | os.PathLike[str],
    by: str | Sequence[str],
    strategies: str | Sequence[str] = (),
    *,
    where: Mapping[str, object] | None = None,
    bins: Bins | Mapping[str, Bins] = BINS,
    measure: str = "score",
) -> WinnerMap:
    """Split a saved run, or results that kept their trials, ``by`` one or two things.

    Each is a scenario's parameter, ``"scenario"``, a strategy's swept parameter, or a property of
    the worlds. ``where`` keeps some values of parameters. ``bins`` is a number or edges, for
    all properties or by name. Ties are judged by paired tests, at 5% for the whole map.
    """
    from causaltourney.tournament.saved.loading import open_trials

    measure = "regret" if measure == "error" else measure
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    trials = Trials.kept(run) if isinstance(run, Results) else open_trials(run)
    wanted = wanted_values(trials, where or {})
    chosen = chosen_cells(trials, wanted)
    roster = chosen_strategies(trials, chosen, listed(strategies))
    variants = narrowed(roster, wanted)
    labels = list(dict.fromkeys(label for entrants in variants.values() for label in entrants))
    cells = [c for c in chosen if NOT_PLAYED not in (trials.declined.get((c, s)) for s in labels)]
    if not cells:
        raise InputError("these strategies have finished no cell together; name them with --resume")
    notes = trials.description.cells
    offered = offered_axes([notes[cell] for cell in cells], variants, trials.properties)
    axes = find_axes(listed(by), offered)
    needed = {axis.name for axis in axes if axis.kind == "parameter"}
    cells = [cell for cell in cells if needed <= parameters(notes[cell]).keys()]
    if not cells:
        raise InputError(f"no scenario of this run has both {' and '.join(sorted(needed))}")
    _check_scenarios(trials.description, cells, SCENARIO in needed, measure)
    places = Places(trials, cells, labels, axes, _bins_of(axes, offered, bins))
    if measure == "accuracy" and np.isnan(places.tallies.accuracy[places.played]).any():
        raise InputError("this run lacks the accuracy of declined cells; add it with --resume")
    found, tuned = judged(places, variants, measure)
    if not found:
        raise InputError("there is nothing to map: these strategies played too few of these trials")
    others = {k: v for k, v in taken(notes[cell] for cell in cells).items() if k not in needed}
    others |= {a.name: tuple(v) for a, v in wanted.items() if a.kind == "setting" and len(v) == 1}
    unfinished = [] if strategies else _unfinished(trials, roster)
    return WinnerMap(
        places.axes,
        measure,
        tuple(name for name in variants if any(name in place.entries for place in found)),
        tuple(found),
        {name: values[0] for name, values in others.items() if len(values) == 1},
        tuple(name for name, values in others.items() if len(values) > 1),
        tuned,
        bool(strategies),
        (*unfinished, *_notes(trials, cells, places, len(chosen)), *trials.notes),
    )


def _bins_of(
    axes: Sequence[Axis], offered: Mapping[str, Axis], bins: Bins | Mapping[str, Bins]
) -> dict[Axis, Bins]:
    """The bins of each axis that is a property."""
    binned = [axis for axis in axes if axis.kind == "property"]
    if not isinstance(bins, Mapping):
        if not (binned or np.array_equal(bins, BINS)):
            raise InputError("bins are for a property of the worlds, and this map has none")
        return dict.fromkeys(binned, bins)
    given: dict[Axis, Bins] = dict.fromkeys(binned, BINS)
    for name, own in bins.items():
        if (axis := find_axis(name, offered)) not in binned:
            raise InputError(f"bins are for a property that the map is by, and {name} is none")
        given[axis] = own
    return given


def _check_scenarios(
    description: Description, cells: Sequence[int], apart: bool, measure: str
) -> None:
    """Refuse to pool scenarios, or to set regrets in different units side by side."""
    names = list(dict.fromkeys(description.cells[cell].scenario for cell in cells))
    if len(names) > 1 and not apart:
        choice = f"--where scenario={names[0]}, or map --by scenario"
        raise InputError(f"this run has {len(names)} scenarios; choose one with {choice}")
    if measure == "regret" and len({description.scenario(name).unit for name in names}) > 1:
        raise InputError("these goals have different units; map their score or accuracy")


def _unfinished(trials: Trials, roster: Variants) -> list[str]:
    """A note on the entrants that the default roster leaves out."""
    kept = {label for entrants in roster.values() for label in entrants}
    absent = [note.label for note in trials.description.strategies if note.label not in kept]
    return [f"Left out: {', '.join(absent)} ({NOT_PLAYED})."] if absent else []


def _notes(trials: Trials, cells: Sequence[int], places: Places, chosen: int) -> Iterator[str]:
    if chosen > len(cells):
        lost = counted(chosen - len(cells), "cell")
        yield f"Left out: {lost} that a strategy has not finished, or that lack a parameter."
    if places.unsurveyed:
        lost = counted(places.unsurveyed, "trial")
        yield f"Left out: {lost} that were saved without the standard properties; {ADD_PROPERTIES}."
    if places.unplaced:
        lost = counted(places.unplaced, "trial")
        yield f"Left out: {lost} where a property is not defined, or lies outside its bins."
    declined = {
        label: sum((cell, label) in trials.declined for cell in cells)
        for label in places.tallies.labels
    }
    if partly := [f"{label} {n}" for label, n in declined.items() if 0 < n < len(cells)]:
        yield (
            f"Declined, of {counted(len(cells), 'cell')}: {', '.join(partly)}. A strategy is "
            "absent from a place where it played none; elsewhere they count as a guess."
        )
    for label, count in declined.items():
        if count == len(cells):
            yield f"Left out: {label}, which declined: {trials.declined[cells[0], label]}."
        if count := places.failures[label]:
            yield f"{label} failed in {counted(count, 'trial')}, which count as the worst action."
