"""Every example in the manual runs."""

import re
import shlex
from pathlib import Path

import pytest

from oracles import example_network

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(kind, file, text) for kind, file, text in blocks if file or kind in ("python", "bash")]


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if examples(page)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run(page, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    for name in ("alarm", "asia"):
        example_network(name, tmp_path)
    namespace = {"__name__": "__main__"}
    for kind, file, text in examples(page):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(compile(text, str(page), "exec"), namespace)
        else:
            for line in text.replace("\\\n", " ").splitlines():
                if line.startswith("causaltourney"):
                    finished = cli(*shlex.split(line, comments=True)[1:])
                    assert finished.status == 0, f"{line}\n{finished.stderr}"


def test_the_reference_names_everything_public():
    import causaltourney
    from causaltourney.cli.app import build_app

    def named(page):
        return set(re.findall(r"`([\w-]+)", (ROOT / "docs/reference" / page).read_text("utf-8")))

    assert [name for name in causaltourney.__all__ if not hasattr(causaltourney, name)] == []
    assert set(causaltourney.__all__) <= named("api.md")
    assert {command.name for command in build_app().registered_commands} <= named("cli.md")
    for kind, page in (("strategy", "strategies.md"), ("scenario", "scenarios.md")):
        assert {one.name for one in causaltourney.available() if one.kind == kind} <= named(page)
