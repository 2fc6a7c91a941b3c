"""The exceptions that callers are meant to catch."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator


class InputError(ValueError):
    """Bad input. The message names the place and the cause, and is shown without a traceback."""


class TooLarge(InputError):
    """Input past one of the stated limits."""


class Declined(Exception):
    """Raised by a strategy that does not play a cell. The message is the reason."""


@contextlib.contextmanager
def at(place: object) -> Iterator[None]:
    """Put a place, such as a file's name or a key, in front of the message of any bad input."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {str(error).removeprefix(f'{place}: ')}") from None


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among ``known``, with its near matches."""
    names = list(known)
    folded = {candidate.casefold(): candidate for candidate in names}
    near = [folded[match] for match in difflib.get_close_matches(name.casefold(), folded)]
    if near:
        hint = f"did you mean {' or '.join(near)}?"
    elif names:
        hint = f"choose from {', '.join(names[:12])}{', ...' if len(names) > 12 else ''}"
    else:
        hint = "there are none"
    return InputError(f"unknown {kind} {name!r}; {hint}")
