"""The manifest: what a folder's run consists of, and what made it."""

import json
import platform
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from causaltourney.contracts.parameters import Value
from causaltourney.contracts.scenario import COMMON
from causaltourney.errors import InputError
from causaltourney.tournament.description import CellNote, Description
from causaltourney.tournament.plan import Plan
from causaltourney.tournament.saved.fingerprints import fingerprint

NAME = "manifest.json"
FORMAT = 2
KIND = "causaltourney run"
_PACKAGES = ("causaltourney", "numpy", "scipy", "numba", "pyarrow")
ELSEWHERE = "save to another folder"


@dataclass(frozen=True)
class Manifest:
    """A saved run. A cell's position in the description is its number in the files."""

    kind: str
    format: int
    versions: dict[str, str]
    scenario_fingerprints: dict[str, str]
    strategy_fingerprints: dict[str, str]
    description: Description

    @classmethod
    def of(cls, plan: Plan) -> Manifest:
        """The manifest of a new run."""
        return cls(
            KIND,
            FORMAT,
            {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
            {s.name: fingerprint(s) for s in dict.fromkeys(cell.scenario for cell in plan.cells)},
            {entrant.label: fingerprint(entrant) for entrant in plan.entrants},
            plan.description,
        )

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        """The manifest in a folder."""
        path = folder / NAME
        try:
            content = json.loads(path.read_bytes())
        except FileNotFoundError, NotADirectoryError:
            raise InputError(f"{folder} holds no saved run: it has no {NAME}") from None
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{path} cannot be read: {error}") from None
        if not isinstance(content, dict) or content.get("kind") != KIND:
            raise InputError(f"{folder} holds no saved run: its {NAME} is another program's")
        if content.get("format") not in range(1, FORMAT + 1):
            found = content.get("format")
            raise InputError(f"{path} has format {found}, which needs a later causaltourney")
        try:
            manifest = TypeAdapter(cls).validate_python(content)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(
                f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}"
            ) from None
        strategies = tuple(note.completed() for note in manifest.description.strategies)
        return replace(manifest, description=replace(manifest.description, strategies=strategies))

    def to_json(self) -> bytes:
        """The content of the manifest's file."""
        return TypeAdapter(Manifest).dump_json(self, indent=1)

    def position(self, cell: CellNote) -> int | None:
        """The number of the saved cell that has this cell's scenario and parameters."""
        cells = enumerate(self.description.cells)
        wanted = cell.scenario, cell.params
        same = (index for index, c in cells if (c.scenario, _all_params(c)) == wanted)
        return next(same, None)

    def extended(self, new: Manifest) -> Manifest:
        """This run with another's cells, trials and strategies added, unless they would clash."""
        self._check(new)
        old, added = self.description, new.description
        cells = [replace(cell, params=_all_params(cell)) for cell in old.cells]
        for cell in added.cells:
            if (at := self.position(cell)) is None:
                cells.append(cell)
            else:
                cells[at] = replace(cell, trials=max(cell.trials, cells[at].trials))
        scenarios = {note.name: note for note in (*old.scenarios, *added.scenarios)}
        strategies = {note.label: note for note in (*old.strategies, *added.strategies)}
        description = Description(
            old.seed, tuple(scenarios.values()), tuple(cells), tuple(strategies.values()), None
        )
        whole = (one.command for one in (added, old) if _covers(one, description))
        return replace(
            self,
            format=new.format,
            versions=self.versions | new.versions,
            scenario_fingerprints=self.scenario_fingerprints | new.scenario_fingerprints,
            strategy_fingerprints=self.strategy_fingerprints | new.strategy_fingerprints,
            description=replace(description, command=next(whole, None)),
        )

    def _check(self, new: Manifest) -> None:
        """Refuse code that was edited. After an upgrade, only a replay can tell what changed."""
        if new.description.seed != (seed := self.description.seed):
            raise InputError(f"it was run with --seed {seed}; use that seed, or {ELSEWHERE}")
        for label, digest in new.strategy_fingerprints.items():
            if _edited(self.strategy_fingerprints.get(label), digest):
                raise InputError(f"strategy {label} has changed since; rename it, or {ELSEWHERE}")
        for name, digest in new.scenario_fingerprints.items():
            if _edited(self.scenario_fingerprints.get(name), digest):
                raise InputError(f"scenario {name} has changed since; {ELSEWHERE}")


def _all_params(cell: CellNote) -> dict[str, Value]:
    """A saved cell's parameters, with the defaults of the common ones that it does not list."""
    absent = {name: one.default for name, one in COMMON.items() if name not in cell.params}
    return cell.params | absent


def _edited(before: str | None, now: str) -> bool:
    """Whether two fingerprints differ, although the versions that they were taken under agree."""
    return before is not None and before != now and before.split()[1:] == now.split()[1:]


def _covers(part: Description, whole: Description) -> bool:
    same_cells = len(part.cells) == len(whole.cells) and all(
        replace(cell, params=_all_params(cell)) in whole.cells for cell in part.cells
    )
    return same_cells and len(part.strategies) == len(whole.strategies)
