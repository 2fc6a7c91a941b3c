"""Stimuli from a plain table: 2×2 counts, rival graphs, questions about a network, or rows."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, takewhile
from typing import cast, get_args

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.errors import InputError, TooLarge, at
from causaltourney.formats.people.notation import Names, read_graph, read_nodes, read_question
from causaltourney.formats.people.stimuli import (
    MAX_OPTIONS,
    MAX_STIMULI,
    Stimuli,
    Task,
    choice_places,
)
from causaltourney.formats.tables import DataTable
from causaltourney.formats.tables.table import find
from causaltourney.model.actions import Action
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.goal import Goal
from causaltourney.problems.hypotheses import Hypotheses
from causaltourney.problems.inquiries import Framing, Question, Questions, Strength, WhichGraph
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.problem import Problem

_COUNTS = ("n00", "n01", "n10", "n11")
_MOST_CASES = 10**9
_LAYOUTS = (
    "stimuli need the columns n11, n10, n01 and n00; or graph1, graph2, strength and background; "
    "or graph, query and given; or, with a goal such as --target E=1, one for each variable"
)


def table_stimuli(table: DataTable, goal: str | Goal | None, levers: Sequence[str]) -> Stimuli:
    """The stimuli of a table, whose columns tell its layout. With a goal, its rows are cases."""
    column = table[
        "stimulus_id" if "stimulus_id" in table and "stimulus" not in table else "stimulus"
    ]
    names, first = _texts(table, column.name), dict[str, int]()
    for row, name in enumerate(names):
        if first.setdefault(name, row) != row and goal is None:
            hint = "" if _layout(table) else f"; {_LAYOUTS}"
            raise InputError(f"{table.place(row)}: stimulus {name!r} is listed twice{hint}")
    if len(first) > MAX_STIMULI:
        raise TooLarge(f"{table.source}: {len(first):,} stimuli; the limit is {MAX_STIMULI:,}")
    if goal is not None:
        tasks = tuple(_cases(table, names, column.name, goal, levers))
        listed = replace(table, columns=(column,)).take(np.array([*first.values()]))
        return Stimuli(listed, tuple(first), tasks)
    if not (layout := _layout(table)):
        raise InputError(f"{table.source}: {_LAYOUTS}")
    read = {"counts": _counts, "graph1": _rivals, "graph": _networks}[layout]
    return Stimuli(table, tuple(names), tuple(read(table)))


def _layout(table: DataTable) -> str | None:
    if any(name in table for name in _COUNTS):
        return "counts"
    return next((name for name in ("graph1", "graph") if name in table), None)


def _counts(table: DataTable) -> Iterator[Task]:
    cells = np.column_stack([_numbers(table, name, _MOST_CASES, whole=True) for name in _COUNTS])
    variables, asked = (Variable("C"), Variable("E")), "query" in table
    if asked:
        spellings = Names({"C": "C", "cause": "C", "E": "E", "effect": "E"})
        keys: list[Hashable] = [*_questions(table, [spellings] * len(table))]
    else:
        framings = (
            _texts(table, "framing") if "framing" in table else ["bidirectional"] * len(table)
        )
        keys = []
        for row, text in enumerate(framings):
            with at(table.place(row)):
                keys.append(find("framing", text, get_args(Framing)))
    told = Knowledge.from_edges(("C", "E"), "E", possible=[("C", "E")])
    for (key, _), rows in _grouped(zip(keys, cells.sum(axis=1).tolist(), strict=True)).items():
        goal: Goal = Strength(Setting("E"), cast(Framing, key)).posed(variables)
        if isinstance(key, Question):
            goal = Questions([key])
        cases = cells[rows].reshape(-1, 2, 2).astype(np.int64)
        yield Task(variables, goal, (Action.do("C"),), told, cases, choice_places(rows, 1), True)


def _rivals(table: DataTable) -> Iterator[Task]:
    columns = ["graph1", "graph2", *takewhile(table.__contains__, (f"graph{n}" for n in count(3)))]
    texts = [_texts(table, name, required=name in columns[:2]) for name in columns]
    strengths, backgrounds = _numbers(table, "strength"), _numbers(table, "background")
    nodes, spellings, graphs, keys = _texts(table, "nodes", required=False), Names(), [], []
    for row, written in enumerate(zip(*texts, strict=True)):
        with at(table.place(row)):
            rivals = [read_graph(text, spellings) for text in written if text]
            names = read_nodes(nodes[row], rivals, spellings)
        graphs.append([graph.edges(names) for graph in rivals])
        keys.append((names, len(rivals)))
    for (names, rivals_count), rows in _grouped(keys).items():
        edges = np.array([graphs[row] for row in rows])
        leaks = np.broadcast_to(
            backgrounds[rows, None, None], (len(rows), rivals_count, len(names))
        )
        hypotheses = Hypotheses(edges * strengths[rows, None, None, None], leaks)
        actions = tuple(Action.do(name) for name in names)
        yield _told(names, WhichGraph(), actions, hypotheses, choice_places(rows, len(names)))


def _networks(table: DataTable) -> Iterator[Task]:
    numbers = [_numbers(table, n, required=False) for n in ("base_rate", "strength", "background")]
    nodes, spellings, graphs, names = _texts(table, "nodes", required=False), Names(), [], []
    for row, text in enumerate(_texts(table, "graph")):
        with at(table.place(row)):
            graphs.append(read_graph(text, spellings))
            names.append(read_nodes(nodes[row], graphs[-1:], spellings))
    questions = _questions(table, [Names({name: name for name in some}) for some in names])
    keys = zip(graphs, names, map(str, np.column_stack(numbers).tolist()), strict=True)
    for (graph, own, _), rows in _grouped(keys).items():
        base_rate, strength, background = (column[rows[0]] for column in numbers)
        edges = graph.edges(own)[None, None]
        leaks = np.where(edges.any(axis=-2), background, base_rate)
        hypotheses = Hypotheses(np.where(edges, strength, 0), leaks)
        goal = Questions([questions[row] for row in rows])
        actions = tuple(Action(f"question {place + 1}") for place in range(len(rows)))
        yield _told(own, goal, actions, hypotheses, np.array([rows]))


def _cases(
    table: DataTable, names: Sequence[str], key: str, goal: str | Goal, levers: Sequence[str]
) -> Iterator[Task]:
    columns = tuple(c for c in table.columns if c.name != key and c.name.casefold() != "row")
    with at(table.source):
        whole = Problem.from_rows(replace(table, columns=columns), goal, levers)
    if len(whole.actions) > MAX_OPTIONS:
        raise TooLarge(f"{table.source}: over {MAX_OPTIONS} options; name some with --lever")
    data, values, members = whole.data, whole.data.values, list(_grouped(names).values())
    for stimuli in _grouped(map(len, members)).values():
        cases = values[np.array([members[one] for one in stimuli])]
        places = choice_places(stimuli, len(whole.actions))
        question = (data.variables, whole.goal, whole.actions, whole.as_batch().knowledge)
        yield Task(*question, cases, places, incomplete=data.incomplete)


def _told(
    names: Sequence[str],
    goal: Goal,
    actions: tuple[Action, ...],
    hypotheses: Hypotheses,
    places: Ints,
) -> Task:
    """A task without cases, in which the networks are told."""
    told = replace(Knowledge.of(names, names, hypotheses.edges.max(axis=1)), hypotheses=hypotheses)
    cases = np.zeros((len(places), 0, len(names)))
    return Task(tuple(map(Variable, names)), goal, actions, told, cases, places)


def _questions(table: DataTable, spellings: Sequence[Names]) -> list[Question]:
    asked = zip(_texts(table, "query"), table["given"].texts(), spellings, strict=True)
    questions = []
    for row, (query, given, names) in enumerate(asked):
        with at(table.place(row)):
            questions.append(read_question(query, given or "", names))
    return questions


def _texts(table: DataTable, name: str, required: bool = True) -> list[str]:
    if not required and name not in table:
        return [""] * len(table)
    column = table[name].checked(labels=False)
    if required and column.missing.any():
        hint = "; write none for a graph without edges" if name.startswith("graph") else ""
        raise InputError(f"{table.place(int(column.missing.argmax()))}: {name} is empty{hint}")
    return [text or "" for text in column.texts()]


def _numbers(
    table: DataTable, name: str, most: float = 1, whole: bool = False, required: bool = True
) -> Floats:
    if not required and name not in table:
        return np.full(len(table), np.nan)
    column = table[name].checked(labels=False)
    numbers = column.readable_numbers()
    right = (numbers >= 0) & (numbers <= most) & ((numbers % 1 == 0) | (not whole))
    for row in np.flatnonzero(~right & (required | ~column.missing))[:1].tolist():
        kind, text = "a whole number" if whole else "a number", column.texts()[row] or ""
        raise InputError(
            f"{table.place(row)}: {name} must be {kind} from 0 to {most:,}, not {text!r}"
        )
    return numbers


def _grouped[Key: Hashable](keys: Iterable[Key]) -> dict[Key, list[int]]:
    """The positions of each key."""
    groups = defaultdict(list)
    for position, key in enumerate(keys):
        groups[key].append(position)
    return groups
