"""Results from a saved run. No plugin is needed, and no code is run."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from causaltourney.errors import InputError
from causaltourney.tournament.description import CellNote, Description
from causaltourney.tournament.outcomes import NOT_PLAYED, WORLD, Outcome, Played
from causaltourney.tournament.results import Results
from causaltourney.tournament.saved.folder import Folder
from causaltourney.tournament.saved.manifest import Manifest
from causaltourney.tournament.tallies import Tallies
from causaltourney.tournament.trials import Trials


def load_run(folder: str | os.PathLike[str], keep_trials: bool = False) -> Results:
    """The results in a folder. Of an unfinished run, those of the trials that were saved."""
    files = Folder(Path(folder))
    description = Manifest.read(files.path).description
    reached = _reached(files, description)
    results = read_results(files, description, reached, keep_trials)
    return replace(results, notes=(*_unfinished(description, reached), *results.notes))


def open_trials(folder: str | os.PathLike[str]) -> Trials:
    """The trials in a folder, of which none is read until it is asked for."""
    files = Folder(Path(folder))
    whole = Manifest.read(files.path).description
    reached = _reached(files, whole)
    description, numbers = _part(whole, reached), list(reached)
    declined: dict[tuple[int, str], str] = {}
    names: dict[str, None] = {}
    for position, cell in enumerate(description.cells):
        for block, count in enumerate(_counts(cell)):
            held = files.contents(numbers[position], block)
            names |= dict.fromkeys([*held.diagnostics, *(WORLD + n for n in held.properties)])
            for label in (note.label for note in description.strategies):
                saved = held.strategies.get(label)
                if saved and saved.declined is not None:
                    declined.setdefault((position, label), saved.declined)
                elif not saved or saved.trials < count:
                    declined.setdefault((position, label), NOT_PLAYED)

    def blocks(position: int) -> Iterator[Played]:
        return _blocks(files, numbers[position], description.cells[position], whole=False)

    return Trials(description, blocks, declined, tuple(names), _unfinished(whole, reached))


def read_results(
    folder: Folder, whole: Description, trials: Mapping[int, int], keep: bool
) -> Results:
    """The results of all saved strategies in the first ``trials`` of some cells."""
    description = _part(whole, trials)
    tallies, blocks = Tallies(description), defaultdict(list)
    for position, (index, cell) in enumerate(zip(trials, description.cells, strict=True)):
        for played in _blocks(folder, index, cell, keep):
            for label in tallies.labels:
                outcome, count = played.outcomes.get(label), played.trials
                if outcome is None or (len(outcome.choice) < count and outcome.declined is None):
                    played.outcomes[label] = replace(Outcome.blank(count), declined=NOT_PLAYED)
            tallies.add(position, played)
            if keep:
                blocks[position].append(played)
    return Results(description, tallies, dict(blocks), tuple(_gaps(tallies)))


def _reached(folder: Folder, description: Description) -> dict[int, int]:
    """How many trials are saved of each cell that has any."""
    reached = {}
    for index, cell in enumerate(description.cells):
        trials = 0
        while trials < cell.trials and trials % cell.block_size == 0:
            more = folder.contents(index, trials // cell.block_size).trials
            if not more:
                break
            trials += more
        if trials:
            reached[index] = min(trials, cell.trials)
    if not reached:
        raise InputError(f"{folder.path} holds no trials yet; finish the run with --resume")
    return reached


def _unfinished(whole: Description, reached: Mapping[int, int]) -> tuple[str, ...]:
    done, planned = sum(reached.values()), sum(cell.trials for cell in whole.cells)
    note = f"This run is unfinished: {done:,} of {planned:,} trials. Finish it with --resume."
    return (note,) if done < planned else ()


def _part(whole: Description, trials: Mapping[int, int]) -> Description:
    cells = tuple(replace(whole.cells[index], trials=count) for index, count in trials.items())
    scenarios = tuple(map(whole.scenario, dict.fromkeys(cell.scenario for cell in cells)))
    return replace(whole, scenarios=scenarios, cells=cells)


def _counts(cell: CellNote) -> Iterator[int]:
    """The trials in each block."""
    size = cell.block_size
    return (min(size, cell.trials - start) for start in range(0, cell.trials, size))


def _blocks(folder: Folder, index: int, cell: CellNote, whole: bool) -> Iterator[Played]:
    for block, count in enumerate(_counts(cell)):
        yield folder.read_block(index, block, whole).head(count)


def _gaps(tallies: Tallies) -> Iterator[str]:
    """What format 1 lacks to count a declined cell as a guess."""
    declined = {cell for (cell, _), reason in tallies.declined.items() if reason != NOT_PLAYED}
    cure = "Repeat the run's command with --out and --resume to fill that in."
    if lost := int(np.isnan(tallies.worst).sum()):
        yield f"Not ranked: {lost} of the cells, as a guess's regret was not saved there. {cure}"
    elif np.isnan(tallies.guess_accuracy[sorted(declined)]).any():
        yield f"A guess's accuracy was not saved, so strategies that declined have none. {cure}"
