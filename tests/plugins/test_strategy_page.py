"""The manual's table of strategies keeps up with the code."""

from pathlib import Path

from causaltourney.contracts.catalog import installed
from causaltourney.contracts.parameters import show

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "strategies.md"


def test_every_built_in_strategy_has_a_row_with_its_defaults():
    lines = PAGE.read_text(encoding="utf-8").partition("\n## ")[0].splitlines()
    rows = {line.split("`")[1]: line for line in lines if line.startswith("| `")}
    built_in = [one for one in installed().strategies.entries if one.origin == "causaltourney"]
    assert set(rows) == {one.name for one in built_in}
    for one in built_in:
        assert one.citation
        for name, parameter in one.parameters.items():
            assert f"`{name}={show(parameter.default)}`" in rows[one.name], one.name
