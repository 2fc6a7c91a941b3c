"""The options with which ``effects`` and ``query`` name one world."""

from typing import Annotated

from typer import Argument, Option

World = Annotated[
    str,
    Argument(metavar="NETWORK", help="A network file, or a scenario's name or file."),
]
Trial = Annotated[
    int, Option("--trial", metavar="N", help="For a scenario: the trial whose world is meant.")
]
