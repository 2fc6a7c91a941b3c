"""Choosing and checking where output goes, before the work that produces it."""

import itertools
import os
from pathlib import Path

from causaltourney.errors import InputError


def check_output(path: str | os.PathLike[str]) -> None:
    """Refuse a file that ``write_new`` would refuse: one that exists, or cannot be created."""
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; remove it or choose another name")
    check_folder(Path(path).parent)


def check_new_folder(folder: str | os.PathLike[str]) -> None:
    """Refuse a folder that holds anything, or in which no file can be created."""
    if os.path.lexists(folder) and not (os.path.isdir(folder) and not os.listdir(folder)):
        raise InputError(f"{folder} already exists; choose a new or empty folder")
    check_folder(folder)


def check_folder(folder: str | os.PathLike[str]) -> None:
    """Refuse a folder, which need not exist yet, in which no file can be created."""
    place = Path(folder)
    nearest = next(p for p in (place, *place.absolute().parents) if os.path.lexists(p))
    if not os.path.isdir(nearest):
        raise InputError(f"{nearest} is not a folder, so nothing can be written in it")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest}: cannot be written: permission denied")


def unused_path(path: str | os.PathLike[str]) -> Path:
    """The path if nothing is there; otherwise the first free one with ``-2``, ``-3``, ... added."""
    first = Path(path)
    numbered = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
    return next(p for p in itertools.chain([first], numbered) if not os.path.lexists(p))
