import networkx as nx
import numpy as np
import pytest

from causaltourney import Goal, InputError, Problem, graph_learner, run
from causaltourney.contracts.strategy import MalformedDecision

PROBLEM = Problem.from_rows({"A": [0, 0, 1, 1, 1], "B": [0, 1, 1, 1, 0]}, "B=1", ["A=1"])


@pytest.mark.parametrize(
    "graph",
    [[("A", "B")], {"B": ["A"]}, {"B": "A"}, nx.DiGraph([("A", "B")]), np.array([[0, 1], [0, 0]])],
)
def test_a_graph_may_come_in_any_usual_form(graph):
    assert graph_learner(lambda data: graph)(PROBLEM) == pytest.approx([2 / 3])


@pytest.mark.parametrize(
    ("graph", "error", "words"),
    [
        (None, MalformedDecision, "pairs"),
        ([("A", "Bb")], InputError, "did you mean B"),
        ([("A", "B"), ("B", "B")], InputError, "cycle"),
    ],
)
def test_a_bad_graph_is_named(graph, error, words):
    with pytest.raises(error, match=words):
        graph_learner(lambda data: graph)(PROBLEM)


def test_a_tournament_reports_the_hamming_distance():
    @graph_learner(pseudo_count=1)
    def told(data, knowledge, everything: bool = True):
        return knowledge.possible if everything else knowledge.required

    @graph_learner(batched=True)
    def empty(data):
        return [[]] * data.trials

    roster = [told, told.using(everything=False), empty]
    cells = run("confounder", roster, trials=20, jobs=0).to_dict()["cells"]
    distances = {cell["strategy"]: cell["diagnostics"]["hamming_distance"] for cell in cells}
    assert distances == {"told": 0, "told[everything=false]": 2, "empty": 4}


def chain():
    """Numeric rows of X2 → X1 → X3, whose names are causal-learn's own in another order."""
    first, second, third = np.random.default_rng(0).normal(size=(3, 400)).cumsum(axis=0)
    return Problem.from_rows({"X2": first, "X1": second, "X3": third}, Goal(maximize="X3"))


def decide(graph, problem=None, **options):
    return graph_learner(**options)(lambda data: graph).decide(problem or chain())


@pytest.mark.parametrize("ida", [False, True])
def test_a_class_is_averaged_in_any_usual_form(ida):
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.ScoreBased.GES import ges
    from pgmpy.base import PDAG

    pairs = [("X2", "X1"), ("X1", "X3")]
    turned = [pair[::-1] for pair in pairs]
    members = [pairs, turned, [turned[0], pairs[1]]]
    expected = np.mean([decide(member, ida=ida).scores for member in members], axis=0)
    rows = chain().data.values
    found = pc(rows, show_progress=False)
    named = pc(rows[:, [1, 2, 0]], node_names=["X1", "X3", "X2"], show_progress=False)
    forms = [pairs + turned, nx.Graph(pairs), PDAG([], pairs), found, found.G, found.G.graph]
    forms += [named, ges(rows), fci(rows, show_progress=False), -found.G.graph]
    for form in forms:
        np.testing.assert_allclose(decide(form, ida=ida).scores, expected)


def test_a_discrete_class_is_averaged():
    assert decide([("A", "B"), ("B", "A")], PROBLEM).scores == pytest.approx([(2 / 3 + 3 / 5) / 2])


def test_marks_are_read_as_the_directions_that_they_leave_open():
    marks = np.array([[0, 2, 1], [1, 0, 1], [1, -1, 0]])  # 0 o→ 1, 0 ↔ 2, 2 → 1
    assert np.argwhere(decide(marks).diagnostics["graph"]).tolist() == [[0, 1], [2, 1]]
    weights = np.array([[0, -1, 0], [0, 0, 2], [0, 0, 0]])
    assert np.argwhere(decide(weights).diagnostics["graph"]).tolist() == [[0, 1], [1, 2]]


def test_only_a_class_may_have_a_cycle():
    from pgmpy.base import PDAG

    cycle = [("X1", "X2"), ("X2", "X3"), ("X3", "X1")]
    with pytest.raises(InputError, match="cycle"):
        decide(cycle)
    scores = decide(PDAG(cycle, [])).scores
    turned = [decide([*cycle[:at], *cycle[at + 1 :], cycle[at][::-1]]).scores for at in range(3)]
    assert (np.min(turned, axis=0) - 1e-9 <= scores).all()
    assert (scores <= np.max(turned, axis=0) + 1e-9).all()


def test_precision_and_recall_are_of_pairs_and_an_undirected_edge_is_half_wrong():
    @graph_learner
    def fixed(data, kind: str = "undirected"):
        return {
            "undirected": [("H", "C1"), ("C1", "H"), ("C1", "C2"), ("C2", "C1")],
            "reversed": [("C1", "H")],
            "empty": [],
        }[kind]

    roster = [fixed, fixed.using(kind="reversed"), fixed.using(kind="empty")]
    cells = run("confounder", roster, trials=5, jobs=0).to_dict()["cells"]
    names = ("hamming_distance", "precision", "recall")
    found = {cell["strategy"]: [cell["diagnostics"].get(name) for name in names] for cell in cells}
    assert found == {
        "fixed": [4.5, 0.5, 0.25],
        "fixed[kind=reversed]": [4, 1, 0.25],
        "fixed[kind=empty]": [4, None, 0],
    }
