"""A run's single trials, a block at a time, whether they are saved or kept in memory."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from causaltourney.errors import InputError
from causaltourney.tournament.description import Description
from causaltourney.tournament.outcomes import Played
from causaltourney.tournament.results import Results


@dataclass(frozen=True)
class Trials:
    """``blocks`` gives those of one cell. ``declined`` has the reasons, by cell and label.

    ``properties`` are the names in any block's ``world_numbers``.
    """

    description: Description
    blocks: Callable[[int], Iterable[Played]]
    declined: Mapping[tuple[int, str], str]
    properties: tuple[str, ...]
    notes: tuple[str, ...]

    @classmethod
    def kept(cls, results: Results) -> Trials:
        """The trials that some results hold."""
        if not results.blocks:
            raise InputError("these results lack their trials; give the folder of a saved run")
        labels, blocks = results.tallies.labels, results.blocks
        declined = {(c, labels[s]): why for (c, s), why in results.tallies.declined.items()}
        names = (name for some in blocks.values() for one in some for name in one.world_numbers)
        properties = tuple(dict.fromkeys(names))
        return cls(results.description, blocks.__getitem__, declined, properties, results.notes)
