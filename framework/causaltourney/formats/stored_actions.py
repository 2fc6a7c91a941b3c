"""An action as strategies are told it, as plain data for a JSON file."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from causaltourney.errors import InputError
from causaltourney.model.actions import Action
from causaltourney.model.mechanisms import Table
from causaltourney.model.variables import Setting


@dataclass(frozen=True)
class StoredAction:
    """The fields of an ``Action``."""

    label: str
    settings: tuple[Setting, ...]
    strength: float
    reliability: float
    additive: bool
    uncertain: bool
    table: list[Any] | None

    @classmethod
    def of(cls, a: Action) -> StoredAction:
        """What is to be stored of an action."""
        table = None if a.table is None else a.table.probabilities.tolist()
        return cls(a.label, a.settings, a.strength, a.reliability, a.additive, a.uncertain, table)

    def action(self) -> Action:
        """The action again, if it is the same in every world."""
        table = None if self.table is None else Table(np.array(self.table))
        if table and table.worlds > 1:
            raise InputError(f"action {self.label} differs by world; use replay")
        fields: dict[str, Any] = vars(self) | {"table": table}
        return Action(**fields)
