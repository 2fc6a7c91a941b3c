"""Cells: scenarios with every parameter fixed, and the random streams that belong to them."""

import hashlib
import itertools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causaltourney.arrays import Seeds
from causaltourney.contracts.parameters import Value, parse_all
from causaltourney.contracts.scenario import COMMON, Scenario
from causaltourney.display import shown
from causaltourney.errors import InputError, TooLarge

MAX_CELLS = 2_000


@shown("scenario.name", "seed", prints=False)
@dataclass(frozen=True, eq=False)
class Cell:
    """A scenario, a value for each of its parameters, and the seed of the run."""

    scenario: Scenario
    params: Mapping[str, Value]
    seed: int = 0

    def __post_init__(self) -> None:
        check_seed(self.seed)

    @property
    def samples(self) -> int:
        """The observed rows in each data set."""
        return int(self.params["samples"])

    @property
    def noise(self) -> float:
        """The chance that a recorded value is wrong."""
        return float(self.params["noise"])

    @property
    def missing(self) -> float:
        """The chance that a value is not recorded."""
        return 0.0 if "missing" in self.scenario.parameters else float(self.params["missing"])

    @property
    def common_params(self) -> dict[str, Value]:
        """The values of the parameters that every scenario has."""
        return {name: self.params[name] for name in COMMON} | {"missing": self.missing}

    @property
    def knowledge(self) -> str:
        """The level of what strategies are told."""
        return str(self.params["knowledge"])

    @property
    def budget(self) -> int:
        """The experimental rows that a strategy may spend."""
        return int(self.params["budget"])

    @property
    def world_params(self) -> dict[str, Value]:
        """The values of the scenario's own parameters."""
        return {name: self.params[name] for name in self.scenario.parameters}

    @cached_property
    def worlds_key(self) -> str:
        """Equal for the cells of a run that share their worlds."""
        declared = self.scenario.parameters
        changed = {k: v for k, v in self.world_params.items() if v != declared[k].default}
        return json.dumps([self.scenario.name, changed], sort_keys=True)

    @cached_property
    def key(self) -> str:
        """A short name for this cell with this seed, the same in every run."""
        # Score sheets hold these names, so a cell without missing values does not mention them.
        common = [v for name, v in self.common_params.items() if v or name != "missing"]
        identity = [self.worlds_key, self.scenario.digest, self.seed, *common]
        return "cell-" + hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:10]

    def generator(self, block: int, *purpose: object) -> np.random.Generator:
        """The stream that these worlds have, in one block, for one purpose."""
        return _generator(self.seed, self.worlds_key, block, *purpose)


def check_seed(seed: int) -> None:
    """Refuse what cannot seed a stream."""
    if not 0 <= seed < 2**63:
        raise InputError(f"the seed must be a whole number from 0 to 2^63, not {seed}")


def _generator(seed: int, worlds_key: str, block: int, *purpose: object) -> np.random.Generator:
    """The stream that some worlds of a run have, in one block, for one purpose."""
    key = hashlib.blake2b(repr((worlds_key, purpose)).encode(), digest_size=16).digest()
    sequence = np.random.SeedSequence(seed, spawn_key=(block, int.from_bytes(key)))
    return np.random.Generator(np.random.PCG64(sequence))


def trial_seeds(seed: int, worlds_key: str, block: int, size: int, *purpose: str) -> Seeds:
    """A seed for each of a block's ``size`` trials, for one purpose."""
    return _generator(seed, worlds_key, block, *purpose).bit_generator.random_raw(size)


def grid_cells(
    scenario: Scenario, settings: Mapping[str, Sequence[object]], seed: int
) -> list[Cell]:
    """Every combination of the settings, with the scenario's own grid for what is not set."""
    axes = grid_axes(scenario, settings)
    if math.prod(map(len, axes.values())) > MAX_CELLS:
        raise TooLarge(f"scenario {scenario.name}: the grid has more than {MAX_CELLS:,} cells")
    combinations = itertools.product(*axes.values())
    return [Cell(scenario, dict(zip(axes, values, strict=True)), seed) for values in combinations]


def one_cell(scenario: Scenario, settings: Mapping[str, object], seed: int) -> Cell:
    """The cell with these settings, and with the last value of the grid for what is not set."""
    axes = grid_axes(scenario, {name: [value] for name, value in settings.items()})
    return Cell(scenario, {name: values[-1] for name, values in axes.items()}, seed)


def grid_axes(
    scenario: Scenario, settings: Mapping[str, Sequence[object]]
) -> dict[str, list[Value]]:
    """The checked values that each parameter takes."""
    declared = scenario.all_parameters
    given = {name: [parameter.default] for name, parameter in declared.items()}
    return {
        name: list(dict.fromkeys(parse_all(declared, {name: value})[name] for value in values))
        for name, values in {**given, **scenario.grid, **settings}.items()
    }
