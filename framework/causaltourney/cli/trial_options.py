"""The options that make a scenario of a randomised trial's table."""

import functools
from collections.abc import Callable
from typing import Any

from typer import Option

from causaltourney.cli.goal_options import with_options
from causaltourney.cli.table_options import READING
from causaltourney.errors import InputError

_HELP = {
    "randomized": ("COL", "The column of arms that were assigned at random."),
    "before": ("COLS", "Columns that were settled before that, with commas. Repeatable."),
    "numeric": ("COLS", "Columns to take as numeric variables, however few their values."),
    **READING,
}
_OPTIONS = {
    name: Option(f"--{name}", metavar=metavar, help=text, rich_help_panel="For a trial's table")
    for name, (metavar, text) in _HELP.items()
}


def with_trial(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options. It goes below ``with_goal``.

    If they are used, the table in the command's argument ``scenario`` or ``name`` becomes a
    ``Scenario``, which takes the goal with it.
    """

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {f"--{name}": values for name in _OPTIONS if (values := arguments.pop(name))}
        if given:
            if arguments.get("lever"):
                raise InputError("--lever does not apply to a trial: its arms are the actions")
            key = "scenario" if "scenario" in arguments else "name"
            arguments[key] = _with_scenario(arguments[key], arguments["goal"], given)
            arguments["goal"] = None
        command(**arguments)

    return with_options(wrapper, command, _OPTIONS, "goal", keep=True)


def _with_scenario(sources: str | list[str], goal: Any, given: dict[str, list[str]]) -> Any:
    """One source or several, with the table replaced by its scenario."""
    from causaltourney.formats.trials.scenario import trial_from_options
    from causaltourney.tournament.lookup import is_table, listed

    if "--randomized" not in given:
        raise InputError(f"{next(iter(given))} applies to a trial's table, with --randomized COL")
    tables = set(filter(is_table, listed(sources)))
    if len(tables) != 1:
        raise InputError(f"--randomized needs one table as the scenario, not {len(tables)}")
    trial = trial_from_options(table := tables.pop(), goal, given)
    return trial if isinstance(sources, str) else [trial if s == table else s for s in sources]
