"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from causaltourney.errors import InputError


def option(flag: str, metavar: str, help: str) -> Any:
    """An option that takes a value."""
    return Option(flag, metavar=metavar, help=help)


def _known_format(name: str) -> str:
    from causaltourney.contracts.catalog import installed

    return installed().formats.get(name).name


Format = Annotated[
    str,
    Option(
        "--format",
        callback=_known_format,
        metavar="FORMAT",
        help="table, json, csv, markdown, latex, html, or a plugin's.",
    ),
]
Scenario = Annotated[
    str,
    Option(
        "--scenario",
        metavar="NAME|FILE",
        help="A name, or a scenario, network or trial file.",
    ),
]
Strategies = Annotated[
    list[str] | None,
    Option(
        "--strategy",
        metavar="NAME|FILE.py|all",
        help="Repeat to name the roster. If it names only files, the default strategies join them.",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="KEY=VALUE", help="Set a parameter; `show NAME` lists them. Repeatable."
    ),
]
Trials = Annotated[
    int | None,
    Option("--trials", metavar="N", help="Trials in each cell. [default: the scenario's own]"),
]
Seed = Annotated[int, Option("--seed", metavar="N", help="The same seed gives the same numbers.")]
Levers = Annotated[
    list[str] | None,
    Option(
        "--lever",
        metavar="VAR[=STATE]",
        help="What may be set, for a network file. Repeatable. [default: all but the target]",
    ),
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        metavar="N",
        help="Worker processes; 0 plays unguarded in this one. [default: all cores, if it pays]",
    ),
]
Timeout = Annotated[
    float, Option("--timeout", metavar="SECONDS", help="The limit on one call of a strategy.")
]
Details = Annotated[
    bool,
    Option("--details", help="Give each scenario's tables and figures, however many there are."),
]
Html = Annotated[
    Path | None, Option("--html", metavar="FILE", help="Also write a self-contained web page.")
]
Figures = Annotated[
    Path | None,
    Option("--figures", metavar="DIR", help="Also write the figures as SVG, PNG and PDF."),
]


def swept_settings(pairs: list[str] | None, flag: str = "--set") -> dict[str, list[str]]:
    """From ``KEY=V1,V2`` to the values of each key. A repeated key adds values."""
    settings: dict[str, list[str]] = {}
    for pair in pairs or []:
        key, _, text = pair.partition("=")
        values = [value.strip() for value in text.split(",")]
        if not key.strip() or not all(values):
            raise InputError(f"{flag} needs KEY=VALUE or KEY=V1,V2, not {pair!r}")
        settings.setdefault(key.strip(), []).extend(values)
    return settings


def single_settings(pairs: list[str] | None, flag: str = "--set") -> dict[str, str]:
    """From ``KEY=VALUE`` to the one value of each key."""
    settings = swept_settings(pairs, flag)
    for key, values in settings.items():
        if len(values) > 1:
            raise InputError(f"this command takes one value for {key}, not {len(values)}")
    return {key: values[0] for key, values in settings.items()}


def figure_size(text: str) -> tuple[float, float]:
    """Inches, from ``WxH``."""
    try:
        width, height = map(float, text.lower().replace(",", "x").split("x"))
    except ValueError:
        raise InputError(f"--size needs inches as WxH, such as 3.3x2.5, not {text!r}") from None
    return width, height


def named_label(pair: str, names: Sequence[str]) -> tuple[str, str]:
    """``NAME=TEXT``, where both may hold an equals sign."""
    if "=" not in pair:
        raise InputError(f"--label needs NAME=TEXT, not {pair!r}")
    fitting = (name for name in names if pair.startswith(f"{name}="))
    name = max(fitting, key=len, default=pair.rpartition("=")[0])
    return name, pair[len(name) + 1 :]
