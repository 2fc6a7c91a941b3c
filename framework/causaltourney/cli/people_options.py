"""Options that ``design`` and ``fit`` share."""

from typing import Annotated

from typer import Option

Strategies = Annotated[
    list[str] | None,
    Option("--strategy", metavar="NAME|FILE.py", help="A model of people. Repeatable."),
]
Defaults = Annotated[
    bool,
    Option("--defaults", help="Keep the strategies' own parameters at their defaults, unfitted."),
]
Levers = Annotated[
    list[str] | None,
    Option(
        "--lever",
        metavar="VAR[=STATE]",
        help="With a goal, for a network file or a table of cases: the options. Repeatable.",
    ),
]
