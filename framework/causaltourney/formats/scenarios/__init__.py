"""Scenario files: worlds, a target, actions and knowledge in TOML."""

import os
from collections.abc import Mapping, Sequence

from causaltourney.arrays import Floats
from causaltourney.contracts.parameters import Value
from causaltourney.contracts.scenario import Scenario, Worlds
from causaltourney.formats.text import read_text
from causaltourney.formats.writing import write_new
from causaltourney.model.actions import Action
from causaltourney.model.network import Network
from causaltourney.model.variables import Setting
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge, Level
from causaltourney.worlds.change import Change
from causaltourney.worlds.recording import Recording


def read_scenario(path: str | os.PathLike[str]) -> Scenario:
    """The scenario in a TOML file. Some worlds are drawn at once, so that faults show here."""
    from causaltourney.formats.scenarios.reading import MAX_BYTES, scenario_from

    return scenario_from(read_text(path, MAX_BYTES), os.fspath(path))


def write_scenario(
    path: str | os.PathLike[str],
    network: Network,
    target: Setting | Goal,
    actions: Sequence[Action],
    knowledge: Knowledge | Level = "roles",
    *,
    name: str | None = None,
    story: str = "",
    grid: Mapping[str, Sequence[Value]] | None = None,
    onsets: Floats | None = None,
    recording: Recording | None = None,
    change: Change | None = None,
) -> None:
    """Save one world as a new scenario file, which ``read_scenario`` reads back exactly.

    The network, the actions, the knowledge and ``onsets`` (worlds, observed variables) are batches
    of one. ``onsets`` defaults to the knowledge's. ``grid`` sets the common parameters.
    """
    from causaltourney.formats.scenarios.export import scenario_text
    from causaltourney.formats.scenarios.reading import scenario_from

    heading = {"name": name, "story": story, "grid": dict(grid or {})}
    worlds = Worlds(
        network, target, actions, knowledge, onsets, {}, recording or Recording(), change
    )
    text = scenario_text(heading, worlds)
    scenario_from(text, os.fspath(path))
    write_new(path, text)
