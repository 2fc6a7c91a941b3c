"""A block as two Parquet tables: its trials, and their diagnostics."""

import json
from collections.abc import Iterator
from dataclasses import astuple
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from causaltourney.arrays import Array
from causaltourney.tournament.outcomes import WORLD, Baselines, Failure, Outcome, Played, Witness

_KEY = b"causaltourney"
_PLACE = [("cell", pa.int32()), ("strategy", pa.string()), ("trial", pa.int64())]
_TRIALS = pa.schema(
    [
        ("scenario", pa.string()),
        *_PLACE,
        ("choice", pa.int32()),
        *((name, pa.float64()) for name in ("accuracy", "regret", "guess_regret", "worst_regret")),
        ("failed", pa.bool_()),
        ("top_score", pa.float64()),
    ]
)
_DIAGNOSTICS = pa.schema(
    [
        *_PLACE,
        ("name", pa.string()),
        ("number", pa.float64()),
        ("text", pa.string()),
        ("values", pa.list_(pa.float64())),
        ("shape", pa.list_(pa.int32())),
    ]
)
NUMERIC = ["strategy", "trial", "name", "number"]
"""The columns of the diagnostics that a leaderboard needs."""
_BASELINES = [f"referee.{name}" for name in Baselines._fields]


def trials_table(played: Played, cell: int, scenario: str) -> pa.Table:
    """A row for each trial that a strategy played. What has no row is in the table's metadata."""
    parts, notes = [_TRIALS.empty_table()], {}
    for label, outcome in played.outcomes.items():
        count = len(outcome.choice)
        notes[label] = {
            "trials": count,
            "seconds": outcome.seconds,
            "declined": outcome.declined,
            "failures": [astuple(failure) for failure in outcome.failures],
            "diagnostics": list(outcome.diagnostics),
        }
        if outcome.declined is None:
            columns = [pa.repeat(scenario, count), *_place(cell, label, played.start, count)]
            columns += [outcome.choice, outcome.accuracy, outcome.regret]
            columns += [
                played.baselines.guess_regret[:count],
                played.baselines.worst_regret[:count],
            ]
            columns += [outcome.failed, outcome.top_score]
            parts.append(pa.table(columns, schema=_TRIALS))
    about = {"start": played.start, "diagnostics": list(played.diagnostics), "strategies": notes}
    about |= {"witness": played.witness, "properties": list(played.properties)}
    return pa.concat_tables(parts).replace_schema_metadata({_KEY: json.dumps(about)})


def diagnostics_table(played: Played, cell: int) -> pa.Table:
    """A row for each diagnostic of each trial. The scenario's have no strategy."""
    parts = [_DIAGNOSTICS.empty_table()]
    for label, name, values in _diagnostics(played):
        columns = [*_place(cell, label, played.start, len(values)), pa.repeat(name, len(values))]
        parts.append(pa.table([*columns, *_encoded(values)], schema=_DIAGNOSTICS))
    return pa.concat_tables(parts)


class Saved(NamedTuple):
    """How many of a block's trials a strategy has, with their failures and their time."""

    trials: int
    failures: tuple[Failure, ...]
    seconds: float
    declined: str | None


class Contents(NamedTuple):
    """What a block holds of each strategy, and the names of the numbers that its worlds have."""

    strategies: dict[str, Saved]
    diagnostics: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()

    @property
    def trials(self) -> int:
        """The most trials that any strategy has."""
        return max((saved.trials for saved in self.strategies.values()), default=0)


def contents(schema: pa.Schema) -> Contents:
    """What a block holds, from the schema of its trials' table."""
    about, strategies = json.loads(schema.metadata[_KEY]), {}
    for label, note in about["strategies"].items():
        failures = tuple(Failure(*failure) for failure in note["failures"])
        strategies[label] = Saved(note["trials"], failures, note["seconds"], note["declined"])
    names = (tuple(about.get(kind, ())) for kind in ("diagnostics", "properties"))
    return Contents(strategies, *names)


def played_from(trials: pa.Table, diagnostics: pa.Table) -> Played:
    """The block that two tables hold. Diagnostics whose columns were not read are left out.

    What format 1 did not save is NaN: top scores, a guess's accuracy, and the baselines' regrets
    in trials that every strategy declined.
    """
    about, held = json.loads(trials.schema.metadata[_KEY]), contents(trials.schema)
    columns = {name: trials[name].to_numpy() for name in trials.column_names[4:]}
    found = dict(_decoded(diagnostics))

    def own(label: str | None, names: list[str], count: int) -> dict[str, Array]:
        return {name: found[label, name][:count] for name in names if (label, name) in found}

    size, witness = held.trials, about.get("witness")
    baselines = Baselines(*(found.get((None, n), np.full(size, np.nan))[:size] for n in _BASELINES))
    facts = own(None, about["diagnostics"], size)
    played = Played(about["start"], baselines, facts, {}, witness and Witness(*witness))
    played.properties = {name: found[None, WORLD + name][:size] for name in held.properties}
    row = 0
    for label, (count, failures, seconds, declined) in held.strategies.items():
        outcome = played.outcomes[label] = Outcome.blank(count)
        outcome.seconds, outcome.declined = seconds, declined
        if declined is None:
            rows, row = slice(row, row + count), row + count
            for name in ("choice", "accuracy", "regret"):
                getattr(outcome, name)[:] = columns[name][rows]
            if "top_score" in columns:
                outcome.top_score[:] = columns["top_score"][rows]
            for name in ("guess_regret", "worst_regret"):
                getattr(baselines, name)[:count] = columns[name][rows]
            outcome.failures = list(failures)
            outcome.diagnostics = own(label, about["strategies"][label]["diagnostics"], count)
    return played


def _place(cell: int, label: str | None, start: int, count: int) -> list[Any]:
    strategy = pa.repeat(pa.scalar(label, pa.string()), count)
    return [np.full(count, cell, np.int32), strategy, np.arange(start, start + count)]


def _diagnostics(played: Played) -> Iterator[tuple[str | None, str, Array]]:
    own = [*played.world_numbers.items(), *zip(_BASELINES, played.baselines, strict=True)]
    yield from ((None, name, values) for name, values in own)
    for label, outcome in played.outcomes.items():
        if outcome.declined is None:
            yield from ((label, name, values) for name, values in outcome.diagnostics.items())


def _encoded(values: Array) -> list[Any]:
    """The columns number, text, values and shape. A number that is missing is NaN, not null."""
    kinds = _DIAGNOSTICS.types[-4:]
    if values.dtype != object:
        return [values, *(pa.nulls(len(values), kind) for kind in kinds[1:])]
    arrays = [
        None if item is None or isinstance(item, str) else np.asarray(item) for item in values
    ]
    flat = [np.zeros(0) if array is None else array.ravel() for array in arrays]
    offsets = np.cumsum([0, *map(len, flat)], dtype=np.int32)
    return [
        pa.nulls(len(values), kinds[0]),
        pa.array([item if isinstance(item, str) else None for item in values], kinds[1]),
        pa.ListArray.from_arrays(offsets, np.concatenate(flat, dtype=float)),
        pa.array([None if array is None else array.shape for array in arrays], kinds[3]),
    ]


def _decoded(table: pa.Table) -> Iterator[tuple[tuple[str | None, str], Array]]:
    trial = table["trial"].to_numpy()
    starts = np.flatnonzero(trial == trial[:1]).tolist() if len(trial) else []
    for start, stop in zip(starts, [*starts[1:], len(trial)], strict=False):
        part = table.slice(start, stop - start)
        key = part["strategy"][0].as_py(), part["name"][0].as_py()
        if not part["number"].null_count:
            yield key, part["number"].to_numpy().copy()
        elif "text" in table.column_names:
            cells = zip(
                part["text"].to_pylist(),
                part["values"].to_numpy(),
                part["shape"].to_pylist(),
                strict=True,
            )
            items = (text if shape is None else flat.reshape(shape) for text, flat, shape in cells)
            yield key, np.fromiter(items, object, len(part))
