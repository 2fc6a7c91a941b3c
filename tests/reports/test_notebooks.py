"""What the public functions return, as a notebook shows it; and the teaching notebook."""

import base64
import inspect
import pydoc
import re
import subprocess
import sys
import typing
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import causaltourney as ct
import hostile
from causaltourney import reporting
from causaltourney.reports.builders import BUILDERS

NOTEBOOK = Path(__file__).parents[2] / "docs" / "simpson.ipynb"
PLAIN = {None, bool, int, float, str, Path, np.ndarray, typing.Any, object, ct.Format}
"""Values that Python or numpy shows well enough."""
TAGS = {"div", "p", "img", "table", "caption", "thead", "tbody", "tr", "th", "td", "pre", "code"}


class Shown(HTMLParser):
    """The text of a notebook's output, and that of its pictures."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.text, self.drawn = set(), "", []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            svg = base64.b64decode(dict(attributes)["src"].partition(",")[2])
            self.drawn += ElementTree.fromstring(svg).itertext()

    def handle_data(self, data):
        self.text += f"{data} "


def kinds(hint):
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if isinstance(alias := origin or hint, typing.TypeAliasType):
        return kinds(alias.__value__)
    if origin is np.ndarray or not origin:
        return {origin or hint}
    return {kind for part in parts[-1:] + parts[:1] if part is not ... for kind in kinds(part)}


def test_whatever_a_public_function_returns_has_a_report():
    from matplotlib.figure import Figure

    names = {"Figure": Figure}
    returned = set()
    for function in filter(inspect.isfunction, (getattr(ct, name) for name in ct.__all__)):
        hint = function.__annotations__["return"]
        hint = eval(hint, function.__globals__ | names) if isinstance(hint, str) else hint
        decorates = "Callable" in str(hint)
        returned |= kinds(typing.get_args(hint)[0] if decorates else hint)
    assert [k for k in returned - PLAIN - {Figure} if not issubclass(k, (*BUILDERS,))] == []
    assert [kind for kind in BUILDERS if "_repr_html_" not in vars(kind)] == []


@pytest.mark.parametrize("module", [ct, reporting])
def test_every_public_name_gives_its_signature_and_its_help(module):
    """Since annotations are evaluated on request, one that only a type checker imports fails."""
    from IPython.core.oinspect import Inspector

    inspector = Inspector(theme_name="nocolor")
    for name in module.__all__:
        public = getattr(module, name)
        members = vars(public).values() if inspect.isclass(public) else ()
        for function in filter(inspect.isfunction, (getattr(m, "__func__", m) for m in members)):
            inspect.signature(function)
        if inspect.isfunction(public):
            arguments = inspect.signature(public).parameters
            for text in (pydoc.render_doc(public), inspector.info(public)["definition"]):
                assert all(argument in text for argument in arguments), name


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    scenario, results, (first, second, goal, *_) = (
        hostile.SCENARIO,
        hostile.results(),
        hostile.NAMES,
    )
    entrant, quick = hostile.entrant(first, 3), {"trials": 20, "jobs": 0}
    worlds = scenario.function(ct.Draw(np.random.default_rng(0), 1), first)
    rows = {first: [0, 1, 1, 0] * 10, "Won": [0, 1, 0, 0, 1] * 8}
    folder = tmp_path_factory.mktemp("shown") / "export"
    named = [
        *(results, results.leaderboard, results.leaderboard[first], ct.results_report(results)),
        *(scenario, ct.profiles(scenario), ct.profiles(scenario)[0], entrant),
        *(worlds, worlds.network, ct.Ensemble.of(worlds.network, 2)),
        ct.EquationWorld([ct.Equation(first, 0), ct.Equation(second, lambda x: x, (first,))]),
        ct.effects(worlds.network, f"{goal}=1"),
        *(results.cells, results.failures, ct.every_setting(worlds.network.observed)),
        ct.map_winners(ct.run(scenario, entrant, keep_trials=True, **quick), ["kind", "samples"]),
        ct.compare(results, first, second),
        ct.explain(entrant, scenario, large_sample=500, **quick),
        ct.challenge(entrant, scenario, **quick),
        ct.check(entrant),
        replayed := ct.replay(scenario, entrant),
        replayed.data,
        replayed.knowledge,
        ct.export(scenario, folder, trials=2),
        exported := ct.read_export(folder),
        exported.problem(1),
        ct.read_table(rows),
        ct.advise(rows, "Won=1", first, trials=0),
    ]
    pair = [entrant, hostile.entrant(second, 8)]
    designed = ct.design(scenario, pair, 4, settings={"samples": 10}, candidates=200, simulated=4)
    answers = ct.simulate_answers(designed.stimuli, pair, 2)
    named += [designed, answers, ct.fit(answers, designed.stimuli, pair)]
    return [*named, designed.stimuli, ct.group_selection([[0, 1], [2, 0]]), ct.available()]


def test_every_kind_shows_its_report_with_names_as_text_and_has_a_short_repr(examples):
    assert [kind for kind in BUILDERS if not any(isinstance(x, kind) for x in examples)] == []
    for example in examples:
        markup, report = example._repr_html_(), ct.to_report(example)
        shown = Shown(markup)
        assert shown.tags <= TAGS
        assert "mathjax_ignore" in markup
        assert hostile.NAMES[0] in shown.text or any(example is x for x in examples[-3:]), repr(
            example
        )
        assert Shown(ct.render(report, "html")).text.split()[-1] in shown.text
        assert markup.count("<img") == len(report.pictures)
        assert re.fullmatch(rf"{type(example).__name__}\(.{{1,130}}\)", repr(example))
        assert ct.render(report, "json")
        assert ct.render(report, "csv")


def test_a_network_shows_as_its_graph_and_effects_as_seeing_beside_doing():
    network = hostile.SCENARIO.function(ct.Draw(np.random.default_rng(0), 1), "").network
    assert set(hostile.NAMES[:3]) <= set(Shown(network._repr_html_()).drawn)
    found = ct.effects("confounder")
    assert re.search(r"setting +do +see", str(found))
    done, seen, _ = ct.plot(found).axes[0].lines
    assert list(done.get_xdata()) == list(found.do.values())
    assert list(seen.get_xdata()) == list(found.see.values())


def test_a_replay_shows_its_own_graph_among_the_hypotheses():
    for trial in range(5):
        replayed = ct.replay("two-hypotheses", "positive-test", trial=trial)
        true = {
            f"{parent} → {node.name}"
            for node in replayed.world.nodes.values()
            for parent, strength in zip(node.parents, node.mechanism.strengths[0], strict=True)
            if strength
        }
        (told,) = (
            part
            for part in ct.to_report(replayed).sections
            if getattr(part, "title", "") == "The hypotheses"
        )
        assert [set(edges.split(", ")) == true for _, edges in told.rows].count(True) == 1
        assert len(ct.plot(replayed).axes[0].patches) == len(true)


def test_a_goal_that_is_no_outcome_shows_or_is_refused_by_name():
    pair = ["expected-information", "positive-test"]
    results = ct.run("two-hypotheses", pair, trials=20, jobs=0)
    for result in (results, ct.profiles("two-hypotheses"), ct.compare(results, *pair)):
        assert "table" in Shown(result._repr_html_()).tags
    with pytest.raises(ct.InputError, match="outcome"):
        ct.challenge(pair[1], "two-hypotheses", jobs=0)


def test_a_plugin_shows_its_own_result():
    @reporting.shown("wins")
    class Match:
        wins = 3

        def report(self):
            return ct.Report("", [f"<{self.wins}> wins"], {}, [])

    assert (repr(Match()), str(Match())) == ("Match(wins=3)", "<3> wins")
    assert Shown(Match()._repr_html_()).text.strip() == "<3> wins"


def test_a_large_or_dense_network_shows_a_part():
    side, nodes = 40, []
    for row, column in np.ndindex(side, side):
        above = [f"V{row - 1}_{column}"] * (row > 0) + [f"V{row}_{column - 1}"] * (column > 0)
        mechanism = ct.NoisyOr([0.5] * len(above), 0.1) if above else ct.Table.binary(0.5)
        nodes.append(ct.Node(f"V{row}_{column}", mechanism, tuple(above)))
    grid = ct.Network(nodes)
    assert re.search("(?s)16 of 1,600 variables.*first 60 of 1,600", Shown(grid._repr_html_()).text)
    assert "Only doing is shown" in ct.effects(grid, "V1_1=1", ["V0_1", "V39_39"])._repr_html_()


def test_a_result_costs_no_import_until_it_is_shown():
    script = (
        "import sys, causaltourney as ct; ct.Network, ct.Results, ct.Strategy, ct.Effects\n"
        "print([name for name in sys.modules if name.startswith('causaltourney.reports')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_the_teaching_notebook_runs_and_its_lessons_hold(tmp_path, monkeypatch):
    import nbclient
    import nbformat

    for variable in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    notebook = nbformat.read(NOTEBOOK, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    lessons = """
def right(rule, **where):
    return results.ranking(results.select(**where))[rule].accuracy.value

assert right("totals", sorting=0.8, samples=3000) < right("totals", sorting=0.8, samples=30) < 0.5
assert right("like-with-like", sorting=0.8, samples=3000) > 0.95
assert abs(right("totals", sorting=0.5) - right("like-with-like", sorting=0.5)) < 0.03"""
    notebook.cells.append(nbformat.v4.new_code_cell(lessons))
    nbclient.NotebookClient(notebook, timeout=300).execute()
    outputs = [output.get("data", output) for cell in code for output in cell.outputs]
    assert [one["text/plain"][:6] for one in outputs if len(one) != 2] == ["0.8325"]
    assert sum("image/png" in one for one in outputs) == 2
    text = Shown("".join(one.get("text/html", "") for one in outputs)).text
    assert "Treatment=open 0.8325 0.7800" in text
    assert "cannot separate Treatment=open and Treatment=keyhole" in text
