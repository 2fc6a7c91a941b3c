"""Whether the aim is to produce an outcome or to prevent one, which people judge differently."""

from typing import Annotated, Literal

from causaltourney import Parameter, Problem

Aim = Annotated[
    Literal["auto", "produce", "prevent"],
    Parameter("Produce the target, or prevent its opposite; auto goes by its label and sign."),
]


def prevents(problem: Problem, aim: str) -> bool:
    """Whether the outcome to reason about is the target's opposite, which is to be prevented."""
    if aim != "auto":
        return aim == "prevent"
    data, target = problem.data, problem.goal.target
    if target and (absent := data.variables[data.axis(target.variable)].absent) is not None:
        return absent == target.state
    return problem.goal.minimizes
