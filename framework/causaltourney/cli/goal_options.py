"""The options that state a goal, which every command that takes one shares."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from typer import Option

from causaltourney.contracts.parameters import signature_of

_OPTIONS = {
    "target": Option(
        "--target",
        metavar="EVENT",
        help="Raise the chance of VAR=STATE, VAR!=STATE or VAR>N. Repeats on one "
        "variable are a union, and on several a conjunction.",
    ),
    "maximize": Option(
        "--maximize", metavar="EVENT|VAR", help="Or raise this chance, or this variable's mean."
    ),
    "minimize": Option("--minimize", metavar="EVENT|VAR", help="Or lower it."),
    "utility": Option(
        "--utility", metavar="EVENT:VALUE", help="Or raise the expected sum of these. Repeatable."
    ),
    "costs": Option(
        "--cost", metavar="ACTION:VALUE", help="An action's cost, in the goal's unit. Repeatable."
    ),
}


def with_goal(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options in place of its argument ``goal``, a ``Goal`` or None."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        from causaltourney.problems.goal import Goal

        stated = {name: given for name in _OPTIONS if (given := arguments.pop(name))}
        command(**arguments, goal=Goal(**stated) if stated else None)

    return with_options(wrapper, command, _OPTIONS, "goal")


def with_options(
    wrapper: Callable[..., None],
    command: Callable[..., None],
    options: Mapping[str, Any],
    place: str,
    keep: bool = False,
) -> Callable[..., None]:
    """Declare a wrapper's arguments: its command's, with repeatable options for one of them."""
    parameters = []
    for own in signature_of(command).parameters.values():
        if own.name != place or keep:
            parameters.append(own)
        if own.name == place:
            parameters += [
                own.replace(name=name, annotation=Annotated[list[str] | None, option])
                for name, option in options.items()
            ]
    vars(wrapper)["__signature__"] = inspect.Signature(parameters)
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
