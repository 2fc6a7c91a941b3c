"""The report of what a decision maker is told about a world's graph."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from causaltourney.arrays import Bools
from causaltourney.contracts.report import Report, TextTable
from causaltourney.problems.knowledge import Knowledge
from causaltourney.reports.catalog import first_names
from causaltourney.tournament.numbers import MISSING


def knowledge_report(knowledge: Knowledge) -> Report:
    """What is told of each variable in one trial, which of a batch is the first."""
    batched = knowledge.possible.ndim == 3
    told = knowledge.trial(0) if batched else knowledge
    columns = {
        "Variable": list(told.names),
        "Known causes": _causes(told.names, told.required),
        "Possible causes": _causes(told.names, told.possible & ~told.required),
    }
    if told.confounded.any():
        columns["May share a hidden cause with"] = _causes(told.names, told.confounded)
    if told.onsets is not None:
        columns["Onset"] = [f"{onset:.3g}" for onset in told.onsets]
    rows = list(zip(*columns.values(), strict=True))
    title = "What strategies are told" + ", in the first trial" * batched
    table = TextTable(title, list(columns), rows, left=range(len(columns)))
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    return Report(title, [table, *hypotheses_tables(told)], {"knowledge": records}, records)


def hypotheses_tables(knowledge: Knowledge) -> Iterator[TextTable]:
    """The graphs of which one is true, in one trial, if any are told."""
    if knowledge.hypotheses is not None:
        names, rows = knowledge.names, []
        for number, edges in enumerate(knowledge.hypotheses.edges, 1):
            links = ", ".join(f"{names[a]} → {names[b]}" for a, b in np.argwhere(edges))
            rows.append((str(number), links or MISSING))
        yield TextTable("The hypotheses", ("Graph", "Edges"), rows, left=(1,))


def _causes(names: Sequence[str], edges: Bools) -> list[str]:
    """Each variable's parents, from edges with axes (parent, child)."""
    parents = (list(compress(names, column)) for column in edges.T)
    return [first_names(some) or MISSING for some in parents]
