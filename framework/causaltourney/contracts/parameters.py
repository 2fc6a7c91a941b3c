"""Typed parameters of scenarios and strategies."""

import inspect
import math
from annotationlib import Format, ForwardRef
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args, get_origin

from causaltourney.errors import InputError, unknown

Value = bool | int | float | str
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """A parameter's meaning and range: ``causes: Annotated[int, Parameter("...", 1, 20)] = 4``.

    ``fit`` estimates a strategy's numeric parameters in their range, but not ``technical`` ones.
    """

    doc: str = ""
    low: float = -math.inf
    high: float = math.inf
    default: Value = 0
    choices: tuple[Value, ...] = ()
    technical: bool = False

    @property
    def domain(self) -> str:
        """The allowed values, in words."""
        if self.choices:
            return " or ".join(map(show, self.choices))
        if isinstance(self.default, bool | str):
            return "true or false" if isinstance(self.default, bool) else "text"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        low = f" from {self.low:,.10g}" if self.low > -math.inf else ""
        high = f" {'to' if low else 'up to'} {self.high:,.10g}" if self.high < math.inf else ""
        return kind + low + high

    def parse(self, name: str, given: object) -> Value:
        """The value, from text or from Python, checked against the range."""
        text = str(given).strip()
        refusal = InputError(f"{name} must be {self.domain}, not {text!r}")
        named: Mapping[str, Value] = {show(choice).casefold(): choice for choice in self.choices}
        if named or isinstance(self.default, bool):
            value = (named or TRUTH).get(text.casefold())
            if value is None:
                raise refusal
            return value
        if isinstance(self.default, str):
            return text
        try:
            number = float(text)
        except ValueError:
            raise refusal from None
        whole = isinstance(self.default, int)
        if not (math.isfinite(number) and self.low <= number <= self.high) or (
            whole and number % 1
        ):
            raise refusal
        return int(number) if whole else number


def show(value: object) -> str:
    """A value as it is typed on the command line."""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return str(value).lower() if isinstance(value, bool) else str(value)


def set_arguments(values: Mapping[str, Value], prefix: str = "") -> list[str]:
    """The command-line words that set some parameters."""
    return [word for key, v in values.items() for word in ("--set", f"{prefix}{key}={show(v)}")]


def parse_all(parameters: Mapping[str, Parameter], given: Mapping[str, object]) -> dict[str, Value]:
    """Check a value for each of some parameters."""
    for name in given.keys() - parameters.keys():
        raise unknown("parameter", name, parameters)
    return {name: parameters[name].parse(name, value) for name, value in given.items()}


def name_of(function: Callable[..., Any]) -> str:
    """A function's name, with hyphens."""
    named = getattr(function, "func", function)
    return str(getattr(named, "__name__", type(named).__name__)).strip("_").replace("_", "-")


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """A function's signature, whose annotations may name types that only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def parameters_of(function: Callable[..., Any]) -> dict[str, Parameter]:
    """A function's arguments after the first, if their defaults are bool, int, float or str."""
    declared = {}
    for argument in list(signature_of(function).parameters.values())[1:]:
        hint, default, parameter = argument.annotation, argument.default, Parameter()
        variadic = argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
        if default is argument.empty and not variadic:
            raise InputError(f"parameter {argument.name} of {name_of(function)} needs a default")
        if not isinstance(default, Value):
            continue
        if isinstance(hint, str):
            hint = ForwardRef(hint)
        if isinstance(hint, ForwardRef):
            scope = getattr(inspect.unwrap(getattr(function, "func", function)), "__globals__", {})
            hint = hint.evaluate(globals=scope)
        if get_origin(hint) is Annotated:
            hint, *notes = get_args(hint)
            parameter = next((note for note in notes if isinstance(note, Parameter)), parameter)
        declared[argument.name] = replace(
            parameter,
            default=float(default) if hint is float else default,
            choices=get_args(hint) if get_origin(hint) is Literal else parameter.choices,
        )
    return declared
