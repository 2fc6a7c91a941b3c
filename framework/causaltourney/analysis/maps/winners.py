"""A map of who wins where."""

import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from causaltourney.analysis.maps.axes import (
    SCENARIO,
    Axis,
    find_axes,
    offered_axes,
    ordered,
    parameters,
)
from causaltourney.analysis.maps.bins import BINS, Binner, Bins
from causaltourney.analysis.maps.places import Places
from causaltourney.analysis.maps.selection import (
    Variants,
    chosen_cells,
    chosen_strategies,
    entrants_at,
)
from causaltourney.contracts.parameters import Value
from causaltourney.display import shown
from causaltourney.errors import InputError, at, unknown
from causaltourney.tournament.lookup import listed
from causaltourney.tournament.numbers import counted
from causaltourney.tournament.outcomes import NOT_PLAYED
from causaltourney.tournament.ranking import rank
from causaltourney.tournament.results import Results
from causaltourney.tournament.statistics import LEVEL, Estimate
from causaltourney.tournament.trials import Trials
from causaltourney.tournament.tuning import Halves

MEASURES = ("score", "accuracy", "regret")
FEWEST_WORLDS = 20
"""A place with fewer is not tested."""


@dataclass(frozen=True)
class Entry:
    """A strategy in one place: the ``label`` and ``settings`` of the entrant that stands for it.

    ``lead`` is how much better it is than the best of the others, in the map's measure.
    """

    label: str
    settings: Mapping[str, Value]
    score: Estimate | None
    accuracy: Estimate
    regret: Estimate
    lead: Estimate | None


@dataclass(frozen=True)
class Place:
    """One level of each axis, by its position ``at``, with the strategies' entries, best first.

    ``leaders`` are the best and those that it does not beat significantly. There are none if it has
    only one entry, or too few ``worlds`` for a test.
    """

    at: tuple[int, ...]
    worlds: int
    entries: Mapping[str, Entry]
    leaders: tuple[str, ...]

    @property
    def winner(self) -> str | None:
        """The strategy that beats every other, if one does."""
        return self.leaders[0] if len(self.leaders) == 1 else None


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
    the worlds. ``where`` keeps the cells with some values of parameters. ``bins`` is a number or
    edges, for all properties or by name. The chance of any false win in the whole map is 5% at most.
    """
    from causaltourney.tournament.saved.loading import open_trials

    measure = "regret" if measure == "error" else measure
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    trials = Trials.kept(run) if isinstance(run, Results) else open_trials(run)
    chosen = chosen_cells(trials, where or {})
    variants = chosen_strategies(trials, chosen, listed(strategies))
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
    tables = [parameters(notes[cell]) for cell in cells]
    others = {
        name: ordered(table[name] for table in tables if name in table)
        for name in dict.fromkeys(name for table in tables for name in table if name not in needed)
    }
    if len(names := others.get(SCENARIO, ())) > 1:
        choice = f"--where scenario={names[0]}, or map --by scenario"
        raise InputError(f"this run has {len(names)} scenarios; choose one with {choice}")
    binners = _binners(trials, cells, axes, offered, bins)
    places = Places(trials, cells, labels, axes, binners)
    if measure == "accuracy" and np.isnan(places.tallies.accuracy[places.played]).any():
        raise InputError("this run lacks the accuracy of declined cells; add it with --resume")
    axes, rows = _with_bins(axes, binners, places)
    found, tuned = _judged(places, axes, rows, variants, measure)
    if not found:
        raise InputError("there is nothing to map: these strategies played too few of these trials")
    return WinnerMap(
        tuple(axes),
        measure,
        tuple(name for name in variants if any(name in place.entries for place in found)),
        tuple(found),
        {name: values[0] for name, values in others.items() if len(values) == 1},
        tuple(name for name, values in others.items() if len(values) > 1),
        tuned,
        bool(strategies),
        (*_notes(trials, cells, places, len(chosen), bool(strategies)), *trials.notes),
    )


def _binners(
    trials: Trials,
    cells: Sequence[int],
    axes: Sequence[Axis],
    offered: Mapping[str, Axis],
    bins: Bins | Mapping[str, Bins],
) -> dict[str, Binner]:
    binned = [axis for axis in axes if axis.kind == "property"]
    given = dict.fromkeys(binned, BINS if isinstance(bins, Mapping) else bins)
    if not (binned or isinstance(bins, Mapping) or np.array_equal(bins, BINS)):
        raise InputError("bins are for a property of the worlds, and this map has none")
    for name, own in bins.items() if isinstance(bins, Mapping) else ():
        if (axis := find_axes([name], offered)[0]) not in binned:
            raise InputError(f"bins are for a property that the map is by, and {name} is none")
        given[axis] = own
    binners = {}
    for axis, own in given.items():
        with at(axis.name):
            binners[axis.name] = Binner(axis.key, own, trials, cells)
    return binners


def _with_bins(
    axes: Sequence[Axis], binners: Mapping[str, Binner], places: Places
) -> tuple[list[Axis], dict[tuple[int, ...], int]]:
    """The axes with the bins that hold worlds, and the row of the tallies for each place."""
    whole, positions = [], []
    for axis in axes:
        if axis.kind == "property":
            with at(axis.name):
                bins = binners[axis.name].bins()
            whole.append(replace(axis, levels=tuple(bins.values())))
            positions.append(list(bins))
        else:
            whole.append(axis)
            positions.append([k * (axis.kind == "parameter") for k in range(len(axis.levels))])
    rows = np.arange(len(places.played)).reshape(places.shape)[np.ix_(*positions)]
    return whole, {position: int(row) for position, row in np.ndenumerate(rows)}


def _judged(
    places: Places,
    axes: Sequence[Axis],
    rows: Mapping[tuple[int, ...], int],
    variants: Variants,
    measure: str,
) -> tuple[list[Place], tuple[str, ...]]:
    """Each place's entries and leaders, and the strategies whose setting had to be picked."""
    tallies, fields = places.tallies, {}
    for position, row in rows.items():
        levels = [(axis, axis.levels[level]) for axis, level in zip(axes, position, strict=True)]
        fields[position] = {
            name: playing
            for name, labels in entrants_at(variants, levels)
            if (playing := [s for s in map(tallies.labels.index, labels) if places.played[row, s]])
        }
    tuned = [name for name in variants if any(len(f.get(name, ())) > 1 for f in fields.values())]
    if tuned:
        halves = Halves(places.description, tallies)
        fields = {place: some for place, some in fields.items() if halves.cover(rows[place])}
        tallies = halves.fresh
    worlds = {place: max(1, round(tallies.trials[rows[place]].sum())) for place in fields}
    tested = {p for p, some in fields.items() if len(some) > 1 and worlds[p] >= FEWEST_WORLDS}
    found = []
    for position, entrants in fields.items():
        row = [rows[position]]
        picked = {n: halves.pick(row, s, measure) if s[1:] else s[0] for n, s in entrants.items()}
        board = rank(places.description, tallies, row, list(picked.values()), measure)
        entries: dict[str, Entry] = {}
        for k, one in enumerate(board.standings):
            # A tuned strategy may stand at a setting that was also named.
            name = next(
                n
                for n, s in picked.items()
                if tallies.labels[s] == one.strategy and n not in entries
            )
            lead = board.difference(k, int(k == 0)) if len(picked) > 1 else None
            numbers = one.score, one.accuracy, one.regret, lead
            entries[name] = Entry(one.strategy, variants[name][one.strategy], *numbers)
        if entries:
            unbeaten = board.p_value[0] * len(tested) >= LEVEL if position in tested else ()
            leaders = tuple(itertools.compress(entries, unbeaten))
            found.append(Place(position, worlds[position], entries, leaders))
    return found, tuple(tuned)


def _notes(
    trials: Trials, cells: Sequence[int], places: Places, chosen: int, named: bool
) -> Iterator[str]:
    labels = places.tallies.labels
    if chosen > len(cells):
        lost = counted(chosen - len(cells), "cell")
        yield f"Left out: {lost} that a strategy has not finished, or that lack a parameter."
    absent = [note.label for note in trials.description.strategies if note.label not in labels]
    if absent and not named:
        yield f"Left out: {', '.join(absent)} ({NOT_PLAYED})."
    if places.unplaced:
        yield f"Left out: {counted(places.unplaced, 'trial')} whose worlds fall in no bin."
    for label in labels:
        if count := sum((cell, label) in trials.declined for cell in cells):
            yield (
                f"{label} declined {count} of {counted(len(cells), 'cell')}. "
                "They count as a guess in a place where it played others."
            )
        if count := places.failures[label]:
            yield f"{label} failed in {counted(count, 'trial')}, which count as the worst action."
