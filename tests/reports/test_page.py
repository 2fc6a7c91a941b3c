"""A run's page, as a browser shows it, and its exported figures."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import hostile
from causaltourney import Declined, InputError, find_strategy, plot, run, strategy
from causaltourney.formats.outputs import check_output, unused_path
from causaltourney.reports.figures.export import write_figures
from causaltourney.reports.figures.graphs import graph_chart
from causaltourney.reports.html.page import results_page, write_results_page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
)
# The page runs in a frame as wide as a phone, under its own security policy, and is used from here.
DRIVER = """<!doctype html><meta charset="utf-8"><pre id="seen"></pre>
<script>
onerror = (message) => { document.getElementById("seen").textContent = message; };
function look(frame) {
  const page = frame.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  for (const part of all("details")) part.open = true;
  const table = page.querySelector(".sortable"), heads = table.querySelectorAll("button");
  const names = () => [...table.tBodies[0].rows].map((row) => row.cells[0].textContent);
  const regret = [...heads].find((head) => head.textContent === "Regret");
  const found = { ranked: names() };
  regret.click(); found.rising = names();
  regret.click(); found.falling = names();
  const picker = page.getElementById("highlight"), faint = page.querySelector(".faint > path");
  const stroke = () => frame.contentWindow.getComputedStyle(faint).stroke;
  found.strokes = [stroke()];
  picker.value = faint.parentNode.classList[2];
  picker.dispatchEvent(new Event("change"));
  found.strokes.push(stroke());
  found.chosen = [...new Set(all("tr.chosen > th").map((cell) => cell.textContent))];
  found.picked = picker.selectedOptions[0].textContent;
  found.width = page.documentElement.scrollWidth;
  found.scripts = page.scripts.length;
  found.ids = all("[id]").map((part) => part.id);
  found.loaded = frame.contentWindow.performance.getEntriesByType("resource").length;
  found.smallest = Math.min(...all("svg text").map((text) =>
    parseFloat(frame.contentWindow.getComputedStyle(text).fontSize)
    * text.ownerSVGElement.getScreenCTM().a));
  found.broken = all("tbody .token").filter((part) => part.offsetHeight > 30).length;
  found.text = page.body.textContent;
  document.getElementById("seen").textContent = JSON.stringify(found);
}
</script>
<iframe src="page.html" width="360" height="640" onload="look(this)"></iframe>"""


@pytest.fixture(scope="module")
def browsed(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    folder = tmp_path_factory.mktemp("browser")
    write_results_page(hostile.as_default_roster(), folder / "page.html")
    (folder / "driver.html").write_text(DRIVER)
    root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    profile, driver = f"--user-data-dir={folder / 'profile'}", (folder / "driver.html").as_uri()
    command = [CHROMIUM, *FLAGS.split(), *root, profile, driver]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True).stdout
    return json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', dom, re.DOTALL)[1]))


def test_the_leaderboard_sorts_by_number_both_ways(browsed):
    board = hostile.results().leaderboard
    assert browsed["ranked"] == [standing.strategy for standing in board.standings]
    regrets = sorted(standing.regret.value for standing in board.standings)
    assert [board[name].regret.value for name in browsed["rising"]] == regrets
    assert [board[name].regret.value for name in browsed["falling"]] == regrets[::-1]


def test_a_strategy_can_be_picked_out_of_the_grey_ones(browsed):
    assert browsed["chosen"] == [browsed["picked"]]
    assert len(set(browsed["strokes"])) == 2


def test_the_page_fits_a_phone_and_needs_nothing_else(browsed):
    assert browsed["width"] <= 360
    assert browsed["smallest"] >= 8
    assert browsed["loaded"] == browsed["broken"] == 0
    assert len(browsed["ids"]) == len(set(browsed["ids"]))


def test_names_and_failures_are_shown_as_text(browsed):
    assert browsed["scripts"] == 1
    for text in (*hostile.NAMES, hostile.SCENARIO.story, f"ValueError: {hostile.NAMES[0]}"):
        assert text in browsed["text"]


def test_several_scenarios_declines_and_single_trials_make_a_page():
    @strategy
    def never(problem):
        raise Declined("not today")

    names = ["confounder", "markov-equivalent"]
    page = results_page(run(names, ["random", never], settings={"budget": 0}, trials=1, jobs=0))
    assert "Score by scenario" in page
    assert "Declined by never: not today" in page
    assert not re.search(r"\bnan\b", page)
    assert "never: not today" in results_page(run("confounder", never, trials=1, jobs=0))


def test_the_page_marks_a_strategy_that_ignored_what_it_was_told():
    page = results_page(run("confounder", ["bayesian", "random"], trials=5, jobs=0))
    assert re.findall(r"(\w+)</span>\s†</th>", page) == ["random"]


def test_figures_are_written_in_three_formats_inside_the_folder(tmp_path):
    pair = [replace(find_strategy("correlation"), name=name) for name in hostile.NAMES[2:6:3]]
    results = run(hostile.SCENARIO, pair, settings={"kind": "a"}, jobs=0)
    paths = write_figures(results, tmp_path / "figures")
    assert sorted(paths) == sorted(path for path in tmp_path.rglob("*") if path.is_file())
    starts = {".svg": b"<?xml", ".png": b"\x89PNG", ".pdf": b"%PDF"}
    assert [path.suffix for path in paths] == [*starts] * 5
    assert all(path.read_bytes().startswith(starts[path.suffix]) for path in paths)
    for path in (path for path in paths[::3] if not path.stem.endswith("graph")):
        assert set(hostile.NAMES[2:6:3]) <= set(ElementTree.parse(path).getroot().itertext())
    with pytest.raises(InputError, match="already holds figures"):
        write_figures(results, tmp_path / "figures")


def test_a_large_network_is_cut_to_the_part_around_its_target(tmp_path):
    from oracles import example_network

    network = example_network("alarm", tmp_path)
    results = run(network, "random", target="BP=LOW", trials=1, jobs=0)
    graph, figure = graph_chart(results.description.scenarios[0]), plot(results, "graph")
    places = {text.get_text(): text.get_position() for text in figure.axes[0].texts}
    assert "16 of 37" in graph.caption
    assert len(np.unique(list(places.values()), axis=0)) == 16
    assert places["HR"][1] < places["CO"][1] < places["BP"][1]


def test_no_existing_file_is_replaced(tmp_path):
    mine = tmp_path / "page.html"
    mine.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        write_results_page(hostile.results(), mine)
    with pytest.raises(InputError, match="not a folder"):
        check_output(mine / "deeper" / "page.html")
    check_output(tmp_path / "new" / "page.html")
    assert unused_path(mine) == tmp_path / "page-2.html"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_checking_outputs_and_finding_plugins_import_nothing_heavy():
    script = (
        "import sys, causaltourney.reports.figures.export, causaltourney.reports.html.page\n"
        "import causaltourney_scenarios.reproduce as plugin; plugin.causaltourney_commands()\n"
        "print({'matplotlib', 'typer', 'scipy', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_frugality_is_plotted_by_the_numbers_read():
    figure = plot(run("confounder", ["bayesian", "correlation"], trials=50, jobs=0), "reading")
    points = [line.get_xdata()[0] for line in figure.axes[0].lines if line.get_marker() in "oD"]
    assert sorted(10 ** np.array(points)) == pytest.approx([8, 16])
