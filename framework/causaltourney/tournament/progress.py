"""Who to tell how a run is going."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """Listeners, each of which may be left out.

    ``advance`` gets the trials done and the trials in all, and ``say`` a message. ``compiling``
    gets what the workers are compiling, whenever that changes. In a long run, ``interim`` now and
    then gets a text with the scores so far and the time that is left.
    """

    advance: Callable[[int, int], None] = lambda done, total: None
    say: Callable[[str], None] = lambda text: None
    compiling: Callable[[Sequence[str]], None] = lambda names: None
    interim: Callable[[str], None] = lambda text: None
