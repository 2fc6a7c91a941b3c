"""Each scenario teaches what its story says."""

from pathlib import Path

import numpy as np
import pytest

import causaltourney_scenarios
from causaltourney import Action, Ensemble, Setting, do_values, joint, read_scenario, run
from causaltourney.model.graphs import reachable
from causaltourney.model.seeing import conditional
from causaltourney.tournament.blocks import Block
from causaltourney.tournament.lookup import find_cell, find_scenarios
from oracles import enumerate_do

FILES = sorted(Path(causaltourney_scenarios.__file__).parent.glob("*.toml"))
FILES = [file for file in FILES if "numeric" not in read_scenario(file).tags]
IN_PYTHON = ["independent-causes", "reverse-cause", "fallible-cues", "random-dag"]
IN_PYTHON += ["missing-data", "logistic-causes"]


def dealt(name, worlds=2000, **settings):
    return Block(find_cell(name, settings), 0, worlds)


def see(block, *texts):
    """P(target | the settings), for each world."""
    return Ensemble.of(block.drawn.network, block.size).map(
        lambda network, _: conditional(network, block.goal.target, [*map(network.setting, texts)])
    )


def do(block, label):
    return block.truth[:, [action.label for action in block.told].index(label)]


def accuracies(name, strategy="intervention-finder", trials=1000, **settings):
    results = run(name, strategy, settings=settings, trials=trials, jobs=0)
    return [cell["accuracy"] for cell in results.to_dict()["cells"]]


@pytest.mark.parametrize("name", [*(file.stem for file in FILES), *IN_PYTHON])
def test_it_is_documented_has_a_true_truth_and_a_choice_that_matters(name):
    (scenario,) = find_scenarios(name)
    assert scenario.story.splitlines()[1] == ""
    assert scenario.citation
    assert all(parameter.doc for parameter in scenario.parameters.values())
    block = dealt(name, 20)
    network, actions = block.world.network(7), [a.take(np.array([7])) for a in block.actions[:6]]
    worth = block.goal.target or (lambda at: 10 * at["Recovery"] - 10 * at["Harm"])
    expected = [enumerate_do(network, worth, action) for action in actions]
    assert (block.truth + block.goal.costs(block.actions))[7, :6] == pytest.approx(expected)
    assert np.ptp(block.truth, axis=1).mean() > 0.03
    results = run(name, "random", trials=2, jobs=0)
    assert {cell["trials"] for cell in results.to_dict()["cells"]} == {2}


def test_a_built_in_file_plays_the_same_by_name_and_by_path():
    file = next(file for file in FILES if file.stem == "pirates")
    assert read_scenario(file).name == "pirates"
    assert accuracies(file, trials=50) == accuracies("pirates", trials=50)


def test_independent_causes_make_seeing_equal_to_doing():
    block = dealt("independent-causes")
    for action in block.told:
        assert see(block, action.label) == pytest.approx(do(block, action.label))


@pytest.mark.parametrize(("structure", "useful"), [("both", 2), ("one", 1), ("reversed", 1)])
def test_reverse_cause_has_levers_that_all_predict_but_do_not_all_help(structure, useful):
    block = dealt("reverse-cause", structure=structure)
    assert (see(block, "C1=1") > see(block)).all()
    assert (see(block, "C2=1") > see(block)).all()
    assert ((block.truth > see(block)[:, None] + 1e-12).sum(axis=1) == useful).all()
    assert block.truth.argmax(axis=1).mean() == pytest.approx(0.5, abs=0.04)


def test_reverse_cause_fools_association_but_not_one_who_knows_the_effects():
    cell = {"structure": "reversed", "samples": 1000}
    assert accuracies("reverse-cause", **cell)[0] > 0.98
    assert accuracies("reverse-cause", "association", **cell)[0] < 0.6
    told = dealt("reverse-cause", structure="any").knowledge("own")
    assert (~told.may_cause("C1")).mean() == pytest.approx(1 / 6, abs=0.03)


def test_a_hidden_confounder_flatters_one_cause_however_many_rows_there_are():
    block = dealt("hidden-confounder")
    bias = np.column_stack([see(block, str(action)) for action in block.told]) - block.truth
    assert bias.min(axis=1) == pytest.approx(0)
    assert (bias.max(axis=1) > 0.05).all()
    assert bias.argmax(axis=1).mean() == pytest.approx(0.5, abs=0.04)
    assert "U" not in block.knowledge("own").names
    none, strong = accuracies("hidden-confounder", confounding=[0, 0.9], samples=10**6)
    assert none > 0.98
    assert strong < 0.65


def test_the_front_door_formula_is_right_where_association_is_not():
    block = dealt("front-door")
    xmy = joint(block.drawn.network, ["X", "M", "Y"])
    xm, x = xmy.sum(axis=3), xmy.sum(axis=(2, 3))
    formula = np.einsum("wxm,wz,wzm->wx", xm / x[..., None], x, xmy[..., 1] / xm)
    assert formula == pytest.approx(block.truth)
    helps = do(block, "X=1") > do(block, "X=0")
    assert helps.mean() == pytest.approx(0.5, abs=0.04)
    assert ((see(block, "X=1") > see(block, "X=0")) != helps).mean() > 0.4
    told = block.knowledge("own").trial(0)
    assert told.names == ("X", "M", "Y")
    assert np.argwhere(told.required).tolist() == [[0, 1], [1, 2]]
    assert np.argwhere(told.confounded).tolist() == [[0, 2], [2, 0]]


def test_imperfect_interventions_often_make_a_weaker_cause_the_best_lever():
    block = dealt("imperfect-interventions", strength=0.5, reliability=0.25)
    causes = [Action.do(f"C{number}") for number in (1, 2, 3, 4)]
    perfect = do_values(block.drawn.network, block.goal.target, causes)
    share = (block.truth - see(block)[:, None]) / (perfect - see(block)[:, None])
    assert share[:, [0, 1, 3]] == pytest.approx(np.tile([1, 0.5, 0.25], (2000, 1)))
    assert 0.2 < (perfect.argmax(axis=1) != block.truth.argmax(axis=1)).mean() < 0.6
    extras = dealt("imperfect-interventions", extras=True)
    assert do(extras, "do nothing") == pytest.approx(see(extras))


def test_sparse_and_strong_causes_are_easier_to_choose_among():
    uniform, sparse = accuracies("sparse-strong", alpha=[0, 5], samples=100)
    assert sparse > uniform + 0.1
    effect = dealt("sparse-strong", alpha=50).drawn.network["E"].mechanism
    assert ((effect.strengths > 0.5).sum(axis=1) + (effect.leak > 0.5) == 1).all()


def test_fallible_cues_fail_independently_and_drag_down_those_who_trust_them():
    block = dealt("fallible-cues", role_error=0.3, onset_error=0.1)
    told, causes = block.knowledge("own"), block.graph[:, :-1, -1]
    assert (causes == (block.truth > see(block)[:, None] + 1e-12)).all()
    assert causes.mean(axis=0) == pytest.approx([4 / 7] * 3, abs=0.04)
    roles = told.causes[:, :-1] != causes
    onsets = (told.onsets[:, :-1] < told.onsets[:, -1:]) != causes
    rates = [roles.mean(), onsets.mean(), (roles & onsets).mean()]
    assert rates == pytest.approx([0.3, 0.1, 0.03], abs=0.02)
    sound, wrong = accuracies("fallible-cues", role_error=[0, 0.5], samples=1000)
    assert sound > 0.9
    assert wrong < 0.5


def test_random_dags_are_acyclic_and_no_name_or_place_gives_the_answer_away():
    block = dealt("random-dag", 600, size=5, density=1)
    assert not reachable(block.graph).diagonal(axis1=1, axis2=2).any()
    assert block.graph[:, :, -1].any(axis=1).all()
    assert block.graph[:, -1].any()
    among_levers = block.graph[:, :-1, :-1].mean(axis=0)[~np.eye(4, dtype=bool)]
    assert among_levers == pytest.approx(0.25, abs=0.06)
    assert np.bincount(block.truth.argmax(axis=1)) / 600 == pytest.approx(1 / 8, abs=0.05)


def test_a_random_dag_can_be_large_with_three_states():
    block = dealt("random-dag", 4, size=200, states=3)
    assert block.truth.shape == (4, 199 * 3)
    assert block.graph.sum() / 4 / 200 == pytest.approx(1.5, abs=0.15)
    assert (np.ptp(block.truth, axis=1) > 0).all()


@pytest.mark.parametrize(("chain", "best"), [(1, "Wine=no"), (0, "Party=no")])
def test_wine_goes_with_insomnia_whether_or_not_it_is_to_blame(chain, best):
    block = dealt("wine-insomnia", chain=chain)
    assert (see(block, "Wine=no") > see(block)).all()
    assert (do(block, best) == block.truth.max(axis=1)).all()
    assert np.allclose(do(block, "Wine=no"), see(block)) == (not chain)


def test_seeing_antibiotics_raises_the_chance_of_death_and_giving_them_lowers_it():
    block = dealt("antibiotics", 20_000)
    assert block.drawn.network.label(block.goal.target) == "Death=no"
    assert (see(block, "Antibiotics=yes") < see(block)).all()
    assert (do(block, "Antibiotics=yes") > see(block)).all()
    assert (see(block, "Symptoms=no") > see(block)).all()
    assert (do(block, "Symptoms=no") < see(block)).all()
    assert "Infection" not in dealt("antibiotics", 2, tested=False).knowledge("own").names


def test_the_circuit_screens_the_light_switch_off():
    block = dealt("light-switch", bridging=1)
    closed = see(block, "Circuit=closed")
    assert see(block, "Circuit=closed", "Switch=off") == pytest.approx(closed)
    assert (see(block, "Switch=on") > see(block)).all()
    assert (do(block, "Circuit=closed") > do(block, "Switch=on")).all()
    assert 0.3 < dealt("light-switch", bridging=0.5).truth.argmax(axis=1).mean() < 0.7


def test_the_gas_pedal_is_the_best_lever_and_uncorrelated_with_speed():
    block = dealt("gas-pedal", cancellation=1)
    assert see(block, "Pedal=down") == pytest.approx(see(block, "Pedal=up"))
    assert (do(block, "Pedal=down") > do(block, "Roof=closed")).all()
    assert (see(block, "Roof=closed") > see(block, "Pedal=down")).all()


def test_pirates_predict_a_cool_world_and_are_as_good_as_doing_nothing():
    block = dealt("pirates", idle=True)
    assert (see(block, "Pirates=many") > see(block)).all()
    assert (see(block, "Pirates=many") > see(block, "Emissions=low")).mean() > 0.6
    assert do(block, "Pirates=many") == pytest.approx(do(block, "do nothing"))
    assert (do(block, "Emissions=low") > do(block, "do nothing")).all()


def test_feedback_runs_both_ways_but_only_forward_in_time():
    block = dealt("feedback", days=3)
    network = block.drawn.network
    assert (
        network.parents["Stress_2"] == network.parents["Insomnia_2"] == ("Stress_1", "Insomnia_1")
    )
    assert (network.table("Stress_2") == network.table("Stress_3")).all()
    assert (see(block, "Stress_3=no") > see(block)).all()
    assert do(block, "Stress_3=no") == pytest.approx(see(block))
    assert np.bincount(block.truth.argmax(axis=1)) / 2000 == pytest.approx([0.5, 0.5], abs=0.1)
    assert block.knowledge("own").onsets[0].tolist() == [1, 1, 2, 2, 3, 3]


def test_a_cell_in_which_all_actions_are_equally_good_says_so(tmp_path, cli):
    file = tmp_path / "idle.toml"
    file.write_text('format = 1\ntarget = "E=1"\nvariables = { C.p = 0.5, E.p = 0.5 }')
    finished = cli("run", "--scenario", file, "--strategy", "random", "--jobs", 0)
    assert finished.status == 0
    assert "all actions are equally good" in finished.stdout.lower()


def score(name, strategy="intervention-finder", trials=300, **settings):
    results = run(name, strategy, settings=settings, trials=trials, jobs=0)
    return results.leaderboard.standings[0].score.value


def test_with_side_effects_the_strongest_drug_is_seldom_the_best():
    def agreement(**settings):
        block = dealt("side-effects", **settings)
        cures = do_values(block.drawn.network, Setting("Recovery"), block.actions)
        return np.mean(cures.argmax(axis=1) == block.truth.argmax(axis=1))

    assert agreement() < 0.5
    assert agreement(harm=0, price=0) == 1
    assert score("side-effects", "bayesian", samples=10**6) > 99


def test_in_every_simpson_world_the_totals_reverse_the_strata():
    block = dealt("simpson")
    better = do(block, "Treatment=B") > do(block, "Treatment=A")
    for stone in ("Stone=small", "Stone=large"):
        assert (
            (see(block, stone, "Treatment=B") > see(block, stone, "Treatment=A")) == better
        ).all()
    assert ((see(block, "Treatment=B") > see(block, "Treatment=A")) != better).all()
    assert better.mean() == pytest.approx(0.5, abs=0.05)
    assert score("simpson", "backdoor", samples=10**5) == 100


def test_selection_misleads_at_any_sample_size_but_not_an_experiment():
    assert score("selection-bias", bias=0, samples=10**8) > 99.9
    for strategy in ("intervention-finder", "bayesian"):
        assert score("selection-bias", strategy, bias=0.8, samples=10**8) < 40
    assert score("selection-bias", "even-split", bias=0.8, samples=0, budget=4000) > 98


@pytest.mark.parametrize(
    ("reason", "rates_right", "adjusted_right"),
    [("chance", True, True), ("observed", False, True), ("value", False, False)],
)
def test_the_reason_for_missing_values_decides_what_can_be_learned(
    reason, rates_right, adjusted_right
):
    for strategy, right in (("intervention-finder", rates_right), ("bayesian", adjusted_right)):
        found = score("missing-data", strategy, reason=reason, samples=10**8)
        assert found > 99.9 if right else found < 85


def test_a_short_memory_pays_only_where_the_world_has_changed():
    def gain(**settings):
        return score("changing-world", "recency", **settings) - score("changing-world", **settings)

    assert gain(start=0.75) > gain(start=0.5, drift=1) > 10
    assert gain(start=0) < -5


def test_logistic_causes_act_both_ways_which_a_noisy_or_never_learns():
    block = dealt("logistic-causes")
    natural = block.world.natural(block.goal.utility)
    assert (block.truth < natural[:, None]).mean() == pytest.approx(0.5, abs=0.03)
    settings = {"causes": 4, "samples": 10**6}
    results = run("logistic-causes", ["bayesian", "noisy-or"], settings=settings, jobs=0)
    tables, noisy_or = (row.diagnostics["estimate_error"] for row in results.cells)
    assert noisy_or > 0.02 > 10 * tables


def test_random_graphs_can_have_hubs_and_hidden_causes():
    def most_edges(graph):
        edges = dealt("random-dag", 20, size=100, graph=graph).graph
        assert edges.sum(axis=(1, 2)).mean() == pytest.approx(150, rel=0.1)
        assert edges[:, :, -1].any(axis=1).all()
        return (edges.sum(axis=1) + edges.sum(axis=2)).max(axis=1).mean()

    assert most_edges("scale-free") > 1.7 * most_edges("uniform")
    block = dealt("random-dag", 20, size=5, hidden=2)
    assert [variable.name for variable in block.world.hidden] == ["U1", "U2"]
    assert block.world.structure.projection[1].any(axis=(1, 2)).all()
    assert block.knowledge("own").confounded.any()
    expected = [enumerate_do(block.world.network(3), Setting("E"), a) for a in block.actions]
    assert block.truth[3] == pytest.approx(expected)
