"""A clock that stops while numba compiles or loads a kernel.

Strategies are timed and timed out by it, so a first run costs them nothing extra.
"""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

COMPILING = "Compiling numerical routines, once after an install."
"""What to tell a user who has to wait."""


@dataclass
class _State:
    depth: int = 0
    paused_at: float = 0.0
    lost: float = 0.0
    on_pause: Callable[[bool], None] = lambda paused: None
    on_compilation: Callable[[], None] = lambda: None


_state = _State()


def now() -> float:
    """Seconds since an arbitrary start, less the time spent paused."""
    return time.perf_counter() - _state.lost


def observe(on_pause: Callable[[bool], None], on_compilation: Callable[[], None]) -> None:
    """Have this process report when the clock stops or starts, and when compilation begins."""
    _state.on_pause, _state.on_compilation = on_pause, on_compilation


def pause() -> None:
    """Stop the clock. Pauses nest."""
    _state.depth += 1
    if _state.depth == 1:
        _state.paused_at = time.perf_counter()
        _state.on_pause(True)


def resume() -> None:
    """End the latest pause."""
    _state.depth -= 1
    if _state.depth == 0:
        _state.lost += time.perf_counter() - _state.paused_at
        _state.on_pause(False)


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Stop the clock for a while."""
    pause()
    try:
        yield
    finally:
        resume()


def note_compilation() -> None:
    """Report that a kernel was not on disk and is being compiled."""
    _state.on_compilation()
