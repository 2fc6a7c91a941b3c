"""How a graph's nodes meet a table's columns, and what happens where the rows contradict it."""

import itertools
from pathlib import Path

import numpy as np
import pytest

from causaltourney import InputError, advise, read_network

TRUE = "age -> smoker, died; smoker -> died"


def ask(table, graph, levers="smoker", **options):
    return advise(table, "died=0", levers, graph=graph, **{"trials": 0} | options)


def coins(seed, rows):
    rng = np.random.default_rng(seed)
    return lambda chance: (rng.random(rows) < chance).astype(int)


def smokers(rows=5000):
    """The young smoke more and die less, so smoking looks healthy, although it kills."""
    coin = coins(0, rows)
    age = coin(0.5)
    smoker = coin(0.8 - 0.6 * age)
    return {"age": age, "smoker": smoker, "died": coin(0.1 + 0.5 * age + 0.1 * smoker)}


def named(advice):
    return [({one.first, one.second}, set(one.given)) for one in advice.contradictions]


def with_column(name):
    return smokers() | {name: coins(1, 5000)(0.5)}


@pytest.mark.parametrize(
    ("column", "node"),
    [
        *(("bmi", slip) for slip in ("bmii", "bm", "bim", "bni", "bmi2", "1. bmi", "bmi (kg)")),
        *(("education", slip) for slip in ("educaton", "eductaion", "educ", "aducation")),
        ("blood_pressure", "Blood pressure"),
        ("Größe", "Groesse"),
        ("Z", "ZZ"),
        ("Z", "Z smoker"),
    ],
)
def test_a_slip_for_a_column_stops_unless_it_is_declared_latent(column, node):
    graph = f"{TRUE}\n{node} -> smoker"
    with pytest.raises(InputError, match=rf"line 2: .* did you mean .*{column}.* \[latent\]"):
        ask(with_column(column), graph)
    assert ask(with_column(column), f'{graph}\n"{node}" [latent]').hidden == (node,)


@pytest.mark.parametrize(
    ("column", "node"),
    [("X", "U"), ("X1", "U1"), ("X1", "X3"), ("X1", "U_X1"), ("X", "UX"), ("week1", "week2")]
    + [("bmi", name) for name in ("U_age", "e_smoker", "genes", "stress", "income")],
)
def test_an_honest_hidden_node_passes(column, node):
    assert ask(with_column(column), f"{TRUE}; {node} -> died").hidden == (node,)


@pytest.mark.parametrize(("column", "node"), [("sex", "SES"), ("wealth", "health")])
def test_a_common_cause_needs_a_close_similarity(column, node):
    assert ask(with_column(column), f"{TRUE}; {node} -> age, died").hidden == (node,)
    with pytest.raises(InputError, match="did you mean age"):
        ask(smokers(), "agee -> smoker, died; smoker -> died")


def test_a_hidden_cause_is_not_split_by_its_spelling():
    assert ask(smokers(), f"{TRUE}; Genes -> smoker; genes -> died").reason == "unidentifiable"
    with pytest.raises(InputError, match="did you mean gnees"):
        ask(smokers(), f"{TRUE}; genes -> smoker; gnees -> died")
    assert ask(smokers(), f"{TRUE}; noise a -> smoker; noise b -> died").recommendation


@pytest.mark.parametrize(
    ("graph", "advice", "mended"),
    [
        (
            "dag { agee -> smoker -> died  }",
            '"agee" [latent]',
            "dag { HOW agee -> smoker -> died }",
        ),
        (
            "digraph { agee -> smoker -> died }",
            '"agee" [latent=true]',
            "digraph { HOW agee -> smoker -> died }",
        ),
        (
            "Graph Nodes:\nagee;smoker;died\nGraph Edges:\n1. smoker --> died",
            "(agee)",
            "Graph Nodes:\nHOW;smoker;died\nGraph Edges:\n1. smoker --> died",
        ),
    ],
)
def test_the_message_says_how_to_declare_a_node_latent(graph, advice, mended):
    with pytest.raises(InputError) as refusal:
        ask(smokers(), graph)
    assert advice in str(refusal.value)
    assert ask(smokers(), mended.replace("HOW", advice)).hidden == ("agee",)


def test_a_network_with_any_ending_is_a_graph(tmp_path):
    (tmp_path / "saved").write_text(
        "".join(f"variable {n} {{ type discrete[1] {{a}}; }}" for n in ("ages", "smoker", "died"))
        + "probability (ages) { table 1; } probability (smoker) { table 1; }"
        + "probability (died | ages, smoker) { table 1; }"
    )
    for graph in (tmp_path / "saved", read_network(tmp_path / "saved")):
        with pytest.raises(InputError, match=r"did you mean age.*--ignore"):
            ask(smokers(), graph)
        assert ask(smokers(), graph, ignore="age").hidden == ("ages",)


def test_nodes_meet_columns_by_spelling_or_label():
    expected = ask(smokers(), TRUE).effects
    labelled = 'digraph { 0 [label=Age]; 1 [label="smoker"]; 0 -> {1 died}; 1 -> died }'
    for graph in ("Age -> smoker; AGE -> died; Smoker -> died", labelled):
        assert ask(smokers(), graph).effects == expected
    table = with_column("AGE")
    for label, effect in ask(table, f"{TRUE}; AGE -> died").effects.items():
        for name, value in vars(expected[label]).items():
            close = pytest.approx(value, rel=1e-5) if isinstance(value, float) else value
            assert getattr(effect, name) == close, name


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        ("digraph { age [label=smoker]; age -> died }", "by name and label"),
        ("digraph { a [label=smoker]; a -> smoker -> died }", "the same column"),
        (f"{TRUE}; Age [latent]", "Age is latent but age is not"),
        (f"{TRUE}; smoker [latent]", "makes latent the column smoker"),
        (f"{TRUE}; died -> Age", "cycle"),
    ],
)
def test_refusals(graph, cause):
    with pytest.raises(InputError, match=cause):
        ask(smokers(), graph)


@pytest.mark.parametrize(
    ("graph", "rejected"),
    [
        ("age -> died <- smoker", [({"age", "smoker"}, set())]),
        ("age -> smoker -> died", [({"age", "died"}, {"smoker"})]),
        ("age; smoker -> died", [({"age", "smoker"}, set()), ({"age", "died"}, {"smoker"})]),
        ("age -> smoker, died", [({"smoker", "died"}, {"age"})]),
        ("age <- U -> died <- smoker", [({"age", "smoker"}, set())]),
    ],
)
def test_a_forgotten_edge_withholds_the_advice(graph, rejected):
    assert ask(smokers(), TRUE).recommendation == "smoker=0"
    advice = ask(smokers(), graph, trials=5)
    assert (advice.recommendation, advice.reason, named(advice)) == (None, "contradicted", rejected)
    assert [effect.estimate for effect in advice.effects.values()] == [None, None]
    assert (advice.tournament, advice.confounder_strength) == (None, None)


def test_every_format_names_the_independence(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "old,1,1,70\nold,1,0,30\nold,0,1,240\nold,0,0,160\nyoung,1,1,80\nyoung,1,0,320\n"
    Path("t.csv").write_text(f"[b]age,smoker,died,n\n{rows}young,0,1,10\nyoung,0,0,90\n")
    command = ("advise", "t.csv", "--target", "died=0", "--lever", "smoker", "--count", "n")
    command += ("--graph", "[b]age -> died <- smoker", "--format")
    for name in ("table", "csv", "markdown", "latex", "html"):
        assert "age is independent of smoker (p" in " ".join(cli(*command, name).stdout.split())
    assert "[b]age" in cli(*command, "table").stdout
    (found,) = cli(*command, "json").json["contradictions"]
    assert (found["first"], found["second"], found["given"]) == ("[b]age", "smoker", [])


def test_only_an_edge_that_bears_on_the_answer_is_missed():
    coin = coins(2, 30_000)
    age = coin(0.5)
    city, diet = coin(0.3 + 0.4 * age), coin(0.3 + 0.4 * age)
    price = coin(0.3 + 0.4 * city)
    smoker = coin(0.1 + 0.2 * age + 0.2 * city + 0.3 * price)
    died = coin(0.1 + 0.2 * age + 0.2 * city + 0.2 * diet + 0.2 * smoker)
    table = {"age": age, "city": city, "diet": diet, "price": price, "smoker": smoker, "died": died}
    table["claim"] = coin(0.1 + 0.4 * died + 0.3 * smoker)
    needed = ["age -> smoker", "age -> died", "city -> smoker", "city -> died"]
    idle = ["age -> city", "age -> diet", "city -> price", "smoker -> claim", "diet -> died"]
    rest = ["price -> smoker -> died -> claim"]
    for forgotten in [*itertools.combinations(idle, 2), idle]:
        graph = "; ".join(edge for edge in needed + idle + rest if edge not in forgotten)
        assert ask(table, graph).recommendation == "smoker=0", forgotten
    for forgotten in needed:
        graph = "; ".join(edge for edge in needed + idle[3:] + rest if edge != forgotten)
        assert ask(table, graph).reason == "contradicted", forgotten


def test_a_front_door_is_tested_too():
    coin = coins(3, 30_000)
    hidden, age = coin(0.5), coin(0.5)
    smoker = coin(0.1 + 0.8 * hidden)
    tar = coin(0.1 + 0.5 * smoker + 0.3 * age)
    died = coin(0.05 + 0.4 * hidden + 0.2 * tar + 0.3 * age)
    table = {"age": age, "smoker": smoker, "tar": tar, "died": died}
    table["claim"] = coin(0.1 + 0.4 * died + 0.4 * tar)
    chain = "smoker -> tar -> died -> claim; age -> died"
    assert ask(table, f"{chain}; age -> tar; smoker <-> died").recommendation == "smoker=0"
    assert named(ask(table, f"{chain}; smoker <-> died"))[0] == ({"age", "tar"}, {"smoker"})
    assert named(ask(table, f"{chain}; age -> tar")) == [({"smoker", "died"}, {"age", "tar"})]


def test_gaps_and_experiments_are_no_contradiction():
    coin = coins(4, 20_000)
    age, tried = coin(0.5), coin(0.3)
    price = np.where(tried, age, coin(0.5))  # The experimenters went by age.
    smoker = coin(0.1 + 0.4 * age + 0.4 * price)
    diet = coin(0.1 + 0.8 * age)
    table = {"age": np.where(coin(0.4), np.nan, age), "price": price, "diet": diet}
    table |= {"smoker": smoker, "died": coin(0.1 + 0.2 * age + 0.3 * diet + 0.2 * smoker)}
    graph = f"{TRUE}; age -> diet -> died; price -> smoker"
    assert ask(table, graph).recommendation == "smoker=0"
    # Here the graph needs price and diet to be unrelated, as they are unless price was set.
    table["smoker"] = coin(0.1 + 0.8 * price)
    table["died"] = coin(0.1 + 0.4 * diet + 0.2 * table["smoker"])
    del table["age"]
    graph = "price -> smoker -> died <- diet"
    assert ask(table, graph).reason == "contradicted"
    table["set"] = np.where(tried, "price", "none")
    assert ask(table, graph, experiment="set").recommendation == "smoker=0"


@pytest.mark.parametrize(("effect", "reason"), [(0.3, None), (0, "contradicted")])
def test_a_slight_dependence_matters_only_beside_a_slight_effect(effect, reason):
    cells = list(itertools.product((0, 1), repeat=3))
    table = dict(zip(("age", "smoker", "died"), zip(*cells, strict=True), strict=True))
    table["n"] = [
        round(1e7 * abs(1 - smoker - (0.5 + 0.01 * age)) * abs(1 - died - chance))
        for age, smoker, died in cells
        for chance in [0.1 + 0.5 * age + effect * smoker]
    ]
    assert ask(table, "age -> died <- smoker", count="n").reason == reason


def test_an_infinite_number_stands_at_its_end_of_the_scale():
    rng = np.random.default_rng(0)
    z, w = rng.normal(size=(2, 3000))
    x, y = rng.random((2, 3000)) < 1 / (1 + np.exp(-z))
    z[z.argmax()] = np.inf
    table = {"Z": z, "W": w, "X": x * 1, "Y": y * 1}
    true, forgetful = (
        advise(table, "Y=1", "X", graph=f"Z -> Y; X -> Y; W -> Y{more}", trials=0)
        for more in ("; Z -> X", "")
    )
    assert (true.reason, forgetful.reason) == ("too close", "contradicted")
