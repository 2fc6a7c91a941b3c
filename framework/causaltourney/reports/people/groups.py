"""The report of a group model selection."""

from typing import Any

import numpy as np

from causaltourney.analysis.people.group import GroupSelection
from causaltourney.contracts.report import Report, TextTable
from causaltourney.tournament.numbers import fixed

_TITLE = "Group model selection"
_MEASURES = ("frequency", "exceedance", "protected", "omnibus_risk")


def group_report(group: GroupSelection) -> Report:
    """A row for each model, which is named by its position."""
    data = vars(group) | {"omnibus_risk": np.asarray(group.omnibus_risk)[..., None]}
    columns = dict(zip(data, np.broadcast_arrays(*data.values()), strict=True))
    records: list[dict[str, Any]] = [
        {"model": ", ".join(map(str, at))} | {name: columns[name][at].item() for name in columns}
        for at in np.ndindex(group.alpha.shape)
    ]
    rows = [(one["model"], *(fixed(one[name], 3) for name in _MEASURES)) for one in records]
    heads = ("Model", "Frequency", "Exceedance", "Protected", "Omnibus risk")
    return Report(_TITLE, [TextTable(_TITLE, heads, rows)], {"models": records}, records)
