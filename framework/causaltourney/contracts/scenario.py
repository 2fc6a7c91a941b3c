"""Scenarios: families of worlds, each with a target, actions and what a decision maker knows."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args, overload

import numpy as np

from causaltourney.arrays import Array, Floats
from causaltourney.contracts.parameters import Parameter, Value, name_of, parameters_of, parse_all
from causaltourney.contracts.portable import Portable
from causaltourney.display import shown
from causaltourney.errors import InputError
from causaltourney.model.actions import Action
from causaltourney.model.ensemble import Ensemble
from causaltourney.model.network import Network
from causaltourney.model.variables import Setting
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge, Level
from causaltourney.worlds.change import Change
from causaltourney.worlds.recording import Recording
from causaltourney.worlds.world import World

COMMON = {
    "samples": Parameter("Observed rows in each data set.", 0, 10**9, default=1000),
    "noise": Parameter(
        "The chance that a state is recorded wrongly; a number's error in SDs.", 0, 1, default=0.0
    ),
    "missing": Parameter("The chance that a value is not recorded.", 0, 1, default=0.0),
    "knowledge": Parameter(
        "What strategies are told about the structure.",
        default="own",
        choices=("own", *get_args(Level)),
    ),
    "budget": Parameter("Experimental rows that a strategy may spend.", 0, 10**6, default=0),
}
"""The parameters of every scenario. They shape the data and the problem, but not the worlds."""
RESERVED = COMMON.keys() - {"missing"}
"""The names that no scenario may give to a parameter of its own. Its own ``missing`` replaces
the common one, since scenario files of format 1 may have one."""


@dataclass(frozen=True)
class Draw:
    """A request for ``size`` worlds: those of the trials from ``start`` on."""

    rng: np.random.Generator
    size: int
    start: int = 0


@shown("network", "actions", prints=False)
@dataclass(frozen=True, eq=False)
class Worlds:
    """A scenario's answer to a ``Draw``. A network that is a batch of one serves all trials.

    ``network`` may be any kind of ``World``, and ``target`` any ``Goal``. ``knowledge`` is a level,
    or batched ``Knowledge``. ``onsets`` (worlds, observed variables) joins it at any level but
    ``none``. ``diagnostics`` are the scenario's own properties of its worlds, each with a number
    for each world, by which a saved run can be mapped. The variables, the goal and the actions'
    labels must be the same in every draw. A cell with more than ``most_samples`` rows is refused.
    """

    network: Network | Ensemble | World
    target: Setting | Goal
    actions: Sequence[Action]
    knowledge: Knowledge | Level = "roles"
    onsets: Floats | None = None
    diagnostics: Mapping[str, Array] = field(default_factory=dict)
    recording: Recording = field(default_factory=Recording)
    change: Change | None = None
    most_samples: int | None = None


@shown("name", prints=False)
@dataclass(frozen=True, eq=False)
class Scenario(Portable):
    """A named ``function`` from a ``Draw`` and its own ``parameters`` to ``Worlds``.

    ``grid`` gives the values that a run covers unless told otherwise, and ``trials`` how many
    trials each cell then gets. ``origin`` is the distribution or file that it came from, and
    ``arguments`` are the command-line words that select it. A scenario that is built from data
    has a ``digest`` of that data. Each of its ``tags`` names a suite that it belongs to. Its
    ``notes`` are printed below its leaderboard.
    """

    name: str
    function: Callable[..., Worlds]
    story: str = ""
    citation: str = ""
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    grid: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    trials: int = 1000
    origin: str = ""
    arguments: tuple[str, ...] = ()
    digest: str = ""
    tags: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in self.parameters.keys() & RESERVED:
            raise InputError(f"scenario {self.name}: every scenario has {name}; set it in the grid")
        for name, values in self.grid.items():
            for value in values:
                parse_all(self.all_parameters, {name: value})

    @property
    def all_parameters(self) -> dict[str, Parameter]:
        """Its own parameters, then the common ones."""
        return {**self.parameters, **COMMON, **self.parameters}


@overload
def scenario(function: Callable[..., Worlds], /) -> Scenario: ...
@overload
def scenario(
    *,
    name: str | None = None,
    citation: str = "",
    grid: Mapping[str, Sequence[Value]] | None = None,
    trials: int = 1000,
    tags: Iterable[str] = (),
) -> Callable[[Callable[..., Worlds]], Scenario]: ...
def scenario(
    function: Callable[..., Worlds] | None = None,
    /,
    *,
    name: str | None = None,
    citation: str = "",
    grid: Mapping[str, Sequence[Value]] | None = None,
    trials: int = 1000,
    tags: Iterable[str] = (),
) -> Scenario | Callable[[Callable[..., Worlds]], Scenario]:
    """Make a scenario of a function from a ``Draw`` to ``Worlds``.

    Its name is the function's, with hyphens, and its story is the docstring. Its further arguments
    become its parameters.
    """

    def make(draw: Callable[..., Any]) -> Scenario:
        return Scenario(
            name or name_of(draw),
            draw,
            inspect.getdoc(draw) or "",
            citation,
            parameters_of(draw),
            dict(grid or {}),
            trials,
            tags=(tags,) if isinstance(tags, str) else tuple(tags),
        )

    return make if function is None else make(function)
