"""The options that settle how a table is read."""

import functools
from collections.abc import Callable
from typing import Any

from typer import Option

from causaltourney.cli.goal_options import with_options

PANEL = "Reading the table"
READING = {
    "labels": ("COLS", "Columns to take exactly as written. Repeatable."),
    "numbers": ("COLS", "Columns in which 1, 1.0 and TRUE are the same. Repeatable."),
    "missing": ("TEXT", "A cell that stands for no value. Repeatable."),
    "skip": ("TEXT", "A cell whose rows are no data. Repeatable."),
    "sheet": ("NAME", "A spreadsheet's sheet."),
    "encoding": ("NAME", "The table's encoding, such as cp1250."),
    "decimal": ("MARK", "The decimal mark, . or , where it is in doubt."),
}
_SINGLE = ("sheet", "encoding", "decimal")


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options in place of its argument ``reading``, for ``read_table``."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {name: values for name in READING if (values := arguments.pop(name))}
        command(**arguments, reading={k: v[-1] if k in _SINGLE else v for k, v in given.items()})

    options = {
        name: Option(f"--{name}", metavar=metavar, help=text, rich_help_panel=PANEL)
        for name, (metavar, text) in READING.items()
    }
    return with_options(wrapper, command, options, "reading")
