"""Gaussian networks, and the questions that can be asked of equations."""

import json

import numpy as np
import pytest

from causaltourney import Goal, InputError, effects, query_mean, read_model, read_network
from oracles import example_models

ECOLI = example_models() / "ecoli70.json"
SMALL = """{"nodes": ["Y", "X"], "arcs": [["X", "Y"]], "cpds": {
"X": {"coefficients": {"(Intercept)": [1]}, "variance": [4], "parents": []},
"Y": {"coefficients": {"(Intercept)": 0, "X": [3]}, "variance": [1], "parents": ["X"]}}}"""


def moments(file):
    """The names, the mean and the covariance, by inverting I − B."""
    cpds = json.loads(file.read_text())["cpds"]
    column = {
        name: [cpd["coefficients"].get(name, [0])[0] for cpd in cpds.values()]
        for name in [*cpds, "(Intercept)"]
    }
    inverse = np.linalg.inv(np.eye(len(cpds)) - [column[name] for name in cpds])
    variances = np.diag([cpd["variance"][0] for cpd in cpds.values()])
    return list(cpds), column["(Intercept)"] @ inverse, inverse.T @ variances @ inverse, inverse


@pytest.mark.parametrize("name", ["ecoli70", "magic-niab", "magic-irri", "arth150"])
def test_seeing_and_doing_two_deviations_from_the_mean(name):
    names, mean, covariance, inverse = moments(file := example_models() / f"{name}.json")
    target = np.count_nonzero(inverse.round(12), axis=0).argmax()
    found = effects(file, Goal(maximize=names[target]))
    assert len(found.do) == 2 * len(names) - 2
    for action in found.actions:
        at = names.index(action.variable)
        shift, variance = action.value - mean[at], covariance[at, at]
        assert abs(shift) == pytest.approx(2 * variance**0.5)
        seen = mean[target] + shift * covariance[at, target] / variance
        assert found.do[action.label] == pytest.approx(mean[target] + shift * inverse[at, target])
        assert found.see[action.label] == pytest.approx(seen)


def test_published_values(cli):
    asked = cli("query", ECOLI, "--mean", "lacZ", "--do", "lacA=5.030942", "--format", "json")
    assert asked.json["mean"] == pytest.approx(4.980114, abs=1e-6)
    niab = query_mean(example_models() / "magic-niab.json", "YR.FIELD")
    assert niab == pytest.approx(2.4449296, abs=1e-6)


def test_a_network_is_a_scenario(cli, tmp_path):
    (file := tmp_path / "small.json").write_text(SMALL)
    words = ["--strategy", "random", "--strategy", "correlation", "--jobs", 0, "--format", "json"]
    cells = cli("run", "--scenario", file, "--minimize", "Y", *words).json["cells"]
    assert sorted(cell["regret"] for cell in cells) == pytest.approx([0, 12])
    with pytest.raises(InputError, match="needs a discrete network"):
        read_network(file)


def test_the_mean_of_numbered_states(cli, tmp_path):
    (file := tmp_path / "n.bif").write_text("""network n {}
        variable C { type discrete [2] { a, b }; }
        variable N { type discrete [3] { -1, 2, 10 }; }
        probability (C) { table 0.5, 0.5; }
        probability (N | C) { (a) 0.5, 0.3, 0.2; (b) 1, 0, 0; }""")
    assert cli("query", file, "--mean", "N", "--see", "C=a").stdout.endswith("E[N | C=a] = 2.1\n")
    assert query_mean(file, "N", do="C=b") == -1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["query", ECOLI], "either --target EVENT or --mean"),
        (["query", ECOLI, "--mean", "lacZ", "--do", "lacA=high"], "needs a number"),
        (["query", ECOLI, "--mean", "lacZ", "--do", "lacA=1", "--see", "lacA=2"], "cannot happen"),
        (["query", ECOLI, "--mean", "lacZ", "--see", "lacA=1", "--see", "lacA=2"], "cannot happen"),
        (["query", ECOLI, "--target", "lacZ>0", "--counterfactual"], "discrete network"),
        (["query", "aglietti-toy", "--mean", "Y", "--see", "X=1"], "seeing needs linear"),
        (["challenge", "correlation", "--scenario", "dose-response"], "discrete network"),
    ],
)
def test_questions_without_an_answer_are_refused_in_a_line(cli, words, message):
    finished = cli(*words)
    assert (finished.status, finished.stderr.count("\n")) == (2, 1)
    assert message in finished.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"variance": [1],', '"variance": [1]', "line 3: not valid JSON"),
        (SMALL, "[]", "expected a JSON object"),
        (SMALL, "[" * 10**5, "nested too deeply"),
        ('"nodes"', '"knots"', "nodes: missing"),
        ('["Y", "X"]', '["Y", "X", "X"]', "nodes: 'X' is given 2 times"),
        ('["Y", "X"]', '["Y", "X", "Z"]', "cpds: Z: missing"),
        ("[4]", "[-4]", "cpds: X: variance: must be 0 or more"),
        ("[4]", "[4, 5]", "cpds: X: variance: expected one finite number"),
        ("[3]", "[NaN]", "cpds: Y: coefficients: X: expected one finite number"),
        ("[3]", "[1e200]", "Y overflows"),
        (', "X": [3]', "", "cpds: Y: coefficients: X: missing"),
        ('"parents": ["X"]', '"parents": []', "cpds: Y: coefficients: unknown parent 'X'"),
        ('[["X", "Y"]]', "[]", "cpds: X -> Y is not in arcs"),
        ('[["X", "Y"]]', '[["X"]]', "arcs: expected a pair"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_names_the_file_the_place_and_the_cause(tmp_path, old, new, message):
    (file := tmp_path / "bad.json").write_text(SMALL.replace(old, new))
    with pytest.raises(InputError, match=rf"bad\.json: .*{message}"):
        read_model(file)
