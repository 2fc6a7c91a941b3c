"""People's answers, from the tables that experiment software writes."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.errors import InputError, TooLarge, at, unknown
from causaltourney.formats.people.stimuli import Stimuli, Task
from causaltourney.formats.tables import Column, DataTable, TableSource, read_table
from causaltourney.formats.tables.spelling import GAPS, fold, read_number
from causaltourney.formats.tables.table import split_lists

MAX_ANSWERS = 5 * 10**6
MAX_PEOPLE = 20_000
NO_TRIAL, TIMED_OUT, NOT_WANTED = "no_trial", "timed_out", "not_wanted"
_NO_ANSWER = GAPS | {"none", "[]", "timeout"}
_LISTED = re.compile(r"""\[\s*(['"]?)([^'",]*)\1\s*\]""")
_SUFFIXES = (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Columns:
    """Which columns hold what, and how to read them. A name that is None is the usual one.

    ``options`` are the keys or words that stand for the first option, the second and so on.
    ``where`` keeps the rows with ``COL=VALUE`` or ``COL!=VALUE``, in the answers or the stimuli.
    """

    participant: str | None = None
    stimulus: str | None = None
    answer: str | None = None
    options: Sequence[str] = ()
    where: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Answers:
    """An entry for each answer: its ``person`` and ``stimulus`` by position, and its ``value``, a
    rating or an option's position. ``left_out`` counts the other rows, by their reason."""

    people: tuple[str, ...]
    person: Ints
    stimulus: Ints
    value: Floats
    left_out: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    tables: tuple[DataTable, ...] = ()

    def place(self, answer: int) -> str:
        """The file and the row of an answer."""
        starts = np.cumsum([0, *map(len, self.tables)])
        index = int(starts.searchsorted(answer, side="right")) - 1
        return self.tables[index].place(answer - starts[index])


def read_answers(
    sources: Sequence[TableSource], stimuli: Stimuli, columns: Columns, **reading: Any
) -> Answers:
    """The answers in some tables or folders of them. ``reading`` is as for ``read_table``."""
    tables = [read_table(source, **reading) for source in _files(sources)]
    if (rows := sum(map(len, tables))) > MAX_ANSWERS:
        raise TooLarge(f"{rows:,} rows of answers; the limit is {MAX_ANSWERS:,}")
    reader = _Reader(stimuli, columns, tables)
    kept = [part for table in tables if len((part := reader.trials(table))[0])]
    if not kept:
        found = ", ".join(
            f"{n:,} {why.replace('_', ' ')}" for why, n in reader.left_out.items() if n
        )
        raise InputError(f"{tables[0].source}: no answer is left ({found})")
    person = np.concatenate([reader.persons(table) for table, _ in kept])
    if len(reader.people) > MAX_PEOPLE:
        raise TooLarge(f"{len(reader.people):,} participants; the limit is {MAX_PEOPLE:,}")
    value = reader.ratings(kept) if stimuli.rated else reader.choices(kept)
    used = [table.source + ": " + note for table in tables for note in reader.bearing(table)]
    notes = tuple(dict.fromkeys([*used[:5], *reader.notes]))
    shown = np.concatenate([some for _, some in kept])
    trials = tuple(table for table, _ in kept)
    return Answers(tuple(reader.people), person, shown, value, reader.left_out, notes, trials)


def _files(sources: Sequence[TableSource]) -> Iterator[TableSource]:
    if not sources:
        raise InputError("name at least one table of answers")
    for source in sources:
        if not (isinstance(source, str | os.PathLike) and os.path.isdir(source)):
            yield source
        elif files := [f for f in Path(source).glob("[!.~]*") if f.suffix.lower() in _SUFFIXES]:
            yield from sorted(files)
        else:
            raise InputError(f"{source} holds no file that ends in {', '.join(_SUFFIXES)}")


class _Reader:
    def __init__(self, stimuli: Stimuli, columns: Columns, tables: Sequence[DataTable]) -> None:
        self._stimuli, self._columns, self._tables = stimuli, columns, tables
        self._stimulus, self._answer = columns.stimulus or "stimulus", columns.answer or "response"
        self._keys = [fold(key) for key in split_lists(columns.options, ())]
        self._positions = _positions(stimuli.names)
        self._aliases = {task: _aliases(task) for task in stimuli.tasks}
        words = {word for aliases in self._aliases.values() for word in aliases}
        self._silent = _NO_ANSWER - words - set(self._keys)
        self._wanted = self._conditions()
        self.people: dict[str, int] = {}
        self.left_out = Counter({NO_TRIAL: 0, NOT_WANTED: 0, TIMED_OUT: 0})
        self.notes: list[str] = []

    def bearing(self, table: DataTable) -> list[str]:
        """A table's notes, but for those on columns that are not read."""
        read = (self._columns.participant or "participant", self._stimulus, self._answer)
        unread = set(table.names) - {table[name].name for name in read if name in table}
        return [n for n in table.notes if not n.startswith(tuple(f"In {u}, " for u in unread))]

    def trials(self, table: DataTable) -> tuple[DataTable, Ints]:
        """The rows with an answer, and their stimuli."""
        with _option("--stimulus"):
            shown = table[self._stimulus]
        with _option("--answer"):
            answers = table[self._answer]
        positions = np.array([*map(self._position, shown.labels), -1])[shown.codes]
        silent = np.array([*(fold(text) in self._silent for text in answers.labels), True])
        dropped = {
            NO_TRIAL: shown.missing,
            NOT_WANTED: ~self._meets(table, positions),
            TIMED_OUT: silent[answers.codes],
        }
        kept = np.ones(len(table), bool)
        for reason, rows in dropped.items():
            # A screen that is no known stimulus, and took no answer, is no trial.
            unknown_screens = kept & rows & (positions < 0) & (reason == TIMED_OUT)
            self.left_out[NO_TRIAL] += int(unknown_screens.sum())
            self.left_out[reason] += int((kept & rows & ~unknown_screens).sum())
            kept &= ~rows
        for row in np.flatnonzero(kept & (positions < 0))[:1].tolist():
            error = unknown("stimulus", shown.texts()[row] or "", self._stimuli.names[:1000])
            holders = (c.name for c in table.columns if not c.numeric and self._holds_stimuli(c))
            hint = next((f"; or add --stimulus {name}" for name in holders), "")
            raise InputError(f"{table.place(row)}: {error}{hint}")
        return table.take(kept), positions[kept]

    def persons(self, table: DataTable) -> Ints:
        """Each row's person. Of several files without the column, each is one person."""
        name = self._columns.participant
        if name is None and "participant" not in table and len(self._tables) > 1:
            self.notes.append("There is no column participant, so each file is one person.")
            return np.full(len(table), self.people.setdefault(table.source, len(self.people)))
        with _option("--participant"):
            column = table[name or "participant"].checked()
        if column.missing.any():
            raise InputError(f"{table.place(int(column.missing.argmax()))}: {column.name} is empty")
        known = [self.people.setdefault(label, len(self.people)) for label in column.labels]
        return np.array(known)[column.codes]

    def ratings(self, kept: Sequence[tuple[DataTable, Ints]]) -> Floats:
        parts = []
        for table, _ in kept:
            column = table[self._answer].checked(labels=False)
            parts.append(column.readable_numbers())
            for row in np.flatnonzero(~np.isfinite(parts[-1]))[:1].tolist():
                text = column.texts()[row]
                raise InputError(f"{table.place(row)}: a rating is a number, not {text!r:.40}")
        return np.concatenate(parts)

    def choices(self, kept: Sequence[tuple[DataTable, Ints]]) -> Floats:
        first, parts = self._first_number(kept), []
        for table, shown in kept:
            column = table[self._answer]
            pairs = shown * len(column.labels) + column.codes
            _, rows, which = np.unique(pairs, return_index=True, return_inverse=True)
            found = np.empty(len(rows))
            for pair in rows.argsort().tolist():
                row = int(rows[pair])
                with at(table.place(row)):
                    found[pair] = self._choice(column.labels[column.codes[row]], shown[row], first)
            parts.append(found[which])
        return np.concatenate(parts)

    def _choice(self, text: str, stimulus: int, first: int | None) -> int:
        task, word = self._stimuli.task_of[stimulus], _word(text)
        if self._keys:
            found = self._keys.index(word) if word in self._keys else -1
        elif word.isdecimal() and first is not None:
            found = int(word) - first
        else:
            found = self._aliases[task].get(word, -1)
        if not 0 <= found < len(task.actions):
            offered = self._keys[: len(task.actions)] or self._stimuli.options(stimulus)
            hint = "" if self._keys else "; --options names the keys that stand for them"
            raise InputError(
                f"{text!r:.40} is no answer to stimulus {self._stimuli.names[stimulus]}, whose "
                f"options are {', '.join(offered[:12])}{hint}"
            )
        return found

    def _first_number(self, kept: Sequence[tuple[DataTable, Ints]]) -> int | None:
        """The number of the first option, if answers are numbers and are not the options' names."""
        words = {_word(label) for table, _ in kept for label in table[self._answer].labels}
        numbers = {int(word) for word in words if word.isdecimal() and len(word) < 10}
        named = any(word.isdecimal() for aliases in self._aliases.values() for word in aliases)
        if self._keys or named or not numbers:
            return None
        options = self._stimuli.offered.sum(axis=1)
        if 0 in numbers or "trial_type" in kept[0][0]:  # jsPsych counts its buttons from 0.
            first = 0
        elif any((t[self._answer].readable_numbers() >= options[s]).any() for t, s in kept):
            first = 1
        else:
            hints = (",".join(map(str, range(n, n + options.max()))) for n in (0, 1))
            raise InputError(
                f"{kept[0][0].source}: the answers may count the options from 0 or from 1; add "
                f"--options {' or --options '.join(hints)}"
            )
        self.notes.append(f"The answers are read as the options' positions, from {first}.")
        return first

    def _position(self, label: str) -> int:
        keys = (label, fold(label), read_number(fold(label)).get("."))
        return next((self._positions[key] for key in keys if key in self._positions), -1)

    def _holds_stimuli(self, column: Column) -> bool:
        return all(self._position(label) >= 0 for label in column.labels[:20])

    def _conditions(self) -> dict[tuple[str, bool], list[str]]:
        """The values of each column that are wanted, or that are not."""
        wanted: dict[tuple[str, bool], list[str]] = {}
        for text in self._columns.where:
            if not (parts := re.fullmatch(r"\s*(.+?)\s*(!?)=\s*(.*?)\s*", text, re.DOTALL)):
                raise InputError(f"--where needs COL=VALUE or COL!=VALUE, not {text!r}")
            name, negated, value = parts.groups()
            holders = [t[name] for t in self._tables if name in t]
            holders = holders or [
                (self._stimuli.table if name in self._stimuli.table else self._tables[0])[name]
            ]
            if not any(_holding(column, [value]).any() for column in holders):
                raise unknown(f"value of {name}", value, holders[0].labels[:1000])
            wanted.setdefault((fold(name), bool(negated)), []).append(value)
        return wanted

    def _meets(self, table: DataTable, positions: Ints) -> Bools:
        kept = np.ones(len(table), bool)
        for (name, negated), values in self._wanted.items():
            if name in table or name not in self._stimuli.table:
                kept &= _holding(table[name], values) != negated
            else:
                wanted = _holding(self._stimuli.table[name], values) != negated
                kept &= np.append(wanted, True)[positions]
        return kept


@contextmanager
def _option(flag: str) -> Iterator[None]:
    """Name the option that picks another column, if the one that is asked for is not there."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{error} ({flag} COL names the column)") from None


def _holding(column: Column, values: Sequence[str]) -> Bools:
    codes = []
    for value in values:
        with suppress(InputError):
            codes.append(column.state(value))
    return np.isin(column.codes, codes)


def _word(text: str) -> str:
    """An answer's key. PsychoPy writes a click as a list of one name."""
    return fold(listed[2] if (listed := _LISTED.fullmatch(text.strip())) else text)


def _positions(names: Sequence[str]) -> dict[object, int]:
    """Each name's position, also under another spelling or as a number where that is clear."""
    found: dict[object, int] = {}
    for keys in ([read_number(fold(n)).get(".") for n in names], [*map(fold, names)], names):
        counts = Counter(keys)
        found |= {key: at for at, key in enumerate(keys) if key is not None and counts[key] == 1}
    return found


def _aliases(task: Task) -> dict[str, int]:
    """The option that a word stands for: by its label or, if that is clear, variable or state."""
    labels = [fold(action.label) for action in task.actions]
    sides = [label.partition("=") for label in labels]
    states = [state if not read_number(state) else "" for _, _, state in sides]
    found: dict[str, int] = {}
    for words in (states, [name for name, _, _ in sides], labels):
        found |= {word: at for at, word in enumerate(words) if word and words.count(word) == 1}
    return found
