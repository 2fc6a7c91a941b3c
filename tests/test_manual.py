"""Every example in the manual runs, and every link resolves.

A page's blocks run in order, in one folder. One with a title is a file, and one of text is output.
``bash`` runs as written, but without worker processes. ``console`` is for commands that take long:
tournaments are cut short, benchmarks are only loaded, and installs are left to ``.ci``.
"""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from oracles import example_network

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]
OUTPUT = ("text", "csv", "json", "latex")
SHORTER = {"run": ["--trials", "1"], "reproduce": ["--quick"]}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    """Each link within the project, as the file and the anchor."""
    for child in (child for token in tokens(page) for child in token.children or ()):
        if (link := child.attrs.get("href") or child.attrs.get("src")) and "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    parts = tokens(page)
    titles = [parts[at + 1].content for at, one in enumerate(parts) if one.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def is_left_to_ci(line):
    scripts = "".join(path.read_text("utf-8") for path in ROOT.glob(".ci/*"))
    if extra := re.fullmatch(r'pip install "\.(\[.+\])"', line):
        return extra[1] in scripts
    patterns = re.findall(r"grep -m1 -E '(.+)' README.md", scripts)
    return line in [re.search(f"(?m){one}.*", README.read_text("utf-8"))[0] for one in patterns]


@pytest.fixture
def shell(cli, monkeypatch):
    def call(line, shorten=False):
        match shlex.split(line, comments=True):
            case []:
                pass
            case ["causaltourney", command, *words]:
                words += SHORTER.get(command, []) * shorten
                words += ["--jobs", "0"] * ("--jobs" in cli(command, "--help").stdout)
                finished = cli(command, *words)
                assert finished.status == 0, f"{line}\n{finished.stderr}"
            case ["python", script, *_] if script.startswith("tests/benchmarks/"):
                monkeypatch.syspath_prepend((ROOT / script).parent)
                runpy.run_path(str(ROOT / script))
            case _:
                assert is_left_to_ci(line), f"nothing runs {line}"

    return call


@each_page
def test_examples_run(page, tmp_path, monkeypatch, shell):
    monkeypatch.chdir(tmp_path)
    for name in ("alarm", "asia"):
        example_network(name, tmp_path)
    namespace = {"__name__": "__main__"}
    for block in (token for token in tokens(page) if token.type in ("fence", "code_block")):
        kind, file = re.fullmatch(r'(\w*)(?: title="(.+)")?', block.info).groups()
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(block.content, encoding="utf-8")
            if kind == "toml":
                shell(f"causaltourney show {file}")
        elif kind == "python":
            exec(compile(block.content, str(page), "exec"), namespace)
        elif kind in ("bash", "console"):
            for line in block.content.replace("\\\n", " ").splitlines():
                shell(line, shorten=kind == "console")
        else:
            assert kind in OUTPUT, f"nothing runs the block at line {block.map[0] + 1}"


@each_page
def test_links_resolve(page):
    for file, anchor in links(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors(file), f"{file}#{anchor}"


def test_the_readme_and_the_site_list_every_page():
    listed = re.findall(r"\S+\.md", (ROOT / "mkdocs.yml").read_text("utf-8"))
    assert sorted(ROOT / "docs" / name for name in listed) == PAGES[1:]
    assert set(PAGES[1:]) <= {file for file, _ in links(README)}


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
