import json

import numpy as np
import pandas as pd
import pytest

import causaltourney as ct
from causaltourney.analysis.people.candidates import Candidates
from causaltourney.tournament.lookup import find_cell

THREE = ["intervention-finder", "correlation", "bayesian"]
QUICK = {"candidates": 400, "simulated": 20}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return ct.design("confounder", THREE, 20, out=tmp_path_factory.mktemp("design") / "study")


def error_rate(stimuli, seed):
    answers = ct.simulate_answers(stimuli, THREE, 100, lapse=0.2, seed=seed)
    truth = dict(zip(answers["participant"], answers["simulated_strategy"], strict=True))
    people = ct.fit(answers, stimuli, THREE, response="lapse", folds=0).participants
    return 1 - np.mean(
        [(truth[p.participant] in (p.best, *p.tied)) / (1 + len(p.tied)) for p in people]
    )


def test_designed_stimuli_make_at_most_half_the_errors_of_random_ones(study):
    pool = Candidates.drawn(find_cell("confounder", {"samples": 20}, 1, None, ()), 400)
    pool = pool.meeting(2, 0).stimuli
    by_chance = [error_rate(pool.take(np.arange(20) + 20 * at), at) for at in range(5)]
    designed = error_rate(study.folder, 9)
    assert designed <= min(by_chance) / 2
    assert designed == pytest.approx(1 - study.confusion.diagonal()[:3].mean(), abs=0.02)


def test_the_folder_holds_the_rows_that_the_strategies_scored(study):
    rows, predictions = (pd.read_csv(study.folder / f"{n}.csv") for n in ("rows", "predictions"))
    listed = json.loads((study.folder / "stimuli.json").read_text())
    finder = predictions[predictions.strategy == THREE[0]].set_index(["stimulus", "option"]).score
    for (name, own), record in zip(rows.groupby("stimulus"), listed, strict=True):
        assert own[record["variables"]].to_numpy().tolist() == record["rows"]
        for lever in ("C1", "C2"):
            assert 2 <= own[lever].sum() <= 18
            assert finder[name, f"{lever}=1"] == pytest.approx(own.E[own[lever] == 1].mean())
        assert record["best"] == [record["options"][np.argmax(record["values"])]]
    assert [record["best"] for record in listed].count(["C1=1"]) == 10
    assert pd.read_csv(study.folder / "stimuli.csv").rows.map(json.loads)[3] == listed[3]["rows"]


def test_ties_are_no_disagreement(study):
    first, second = (study.predictions[name] > 0 for name in THREE[:2])
    assert study.agreement[0, 1] == (first & second).any(axis=1).mean()
    assert study.agreement[0, 1] < study.usual_agreement[0, 1] / 2
    guess = ct.strategy(name="level")(lambda problem: [1, 1])
    level = ct.design("confounder", [guess, THREE[0]], 5, **QUICK)
    assert level.usual_agreement[0, 1] == 1


def test_the_trials_that_are_needed_do_identify_people(study):
    first = study.stimuli.take(np.arange(min(study.trials_needed, 20)))
    assert error_rate(first, 5) < 0.12
    assert 10 <= study.people_needed <= 40


def test_a_learning_rate_is_recovered():
    found = ct.design("confounder", "rescorla-wagner", 30, candidates=600, simulated=40)
    assert found.parameters[0].parameter == "rate"
    assert found.parameters[0].r > 0.9
    for rate in (0.1, 0.5):
        answers = ct.simulate_answers(found.stimuli, "rescorla-wagner", settings={"rate": rate})
        fitted = ct.fit(answers, found.stimuli, "rescorla-wagner", response="lapse", folds=0)
        assert fitted["rescorla-wagner"].parameters["rate"] == pytest.approx(rate, abs=0.05)


def test_strategies_that_cannot_be_told_apart_are_named():
    finder = ct.find_strategy(THREE[0])
    twin = ct.strategy(name="twin", batched=True)(lambda problem: 2 * finder(problem))
    found = ct.design("confounder", [finder, twin, "correlation"], 10, **QUICK)
    assert (found.confused, found.trials_needed) == ([(0, 1)], None)
    assert "twin cannot be told apart: they agree on every candidate" in " ".join(
        str(found).split()
    )


def test_a_design_picks_from_a_list_and_fits_from_its_folder(tmp_path):
    same, apart = [[8, 2, 0, 10], [5, 5, 0, 10], [4, 4, 4, 4]], [[10, 0, 8, 2], [9, 0, 6, 3]]
    listed = pd.DataFrame(same + apart, columns=["n11", "n10", "n01", "n00"])
    listed["stimulus"], models = list("abcde"), ["delta-p", "causal-power"]
    found = ct.design(None, models, 2, among=listed, out=tmp_path / "out", simulated=20)
    assert found.stimuli.names == ("d", "e")
    fitted = ct.fit(found.folder / "simulated-answers.csv", found.folder, models)
    assert fitted.simulated
    assert fitted["delta-p"].predicted[:, 0] == pytest.approx([20, 100 / 3])


@pytest.mark.parametrize(
    ("scenario", "strategies", "settings"),
    [
        ("two-hypotheses", ["expected-information", "positive-test"], {}),
        ("linear-gaussian", ["regression", "correlation"], {}),
        ("side-effects", THREE[::2], {}),
        ("confounder", THREE, {"missing": 0.1, "knowledge": "none"}),
        ("changing-world", ["recency", "intervention-finder"], {}),
    ],
)
def test_any_kind_of_scenario_comes_back_from_its_folder(tmp_path, scenario, strategies, settings):
    from causaltourney.analysis.people.predictions import Predictor

    options = {"settings": settings, "defaults": True, "candidates": 100, "simulated": 5}
    found = ct.design(scenario, strategies, 4, out=tmp_path / "out", **options)
    stored = ct.read_stimuli(found.folder)
    for name in strategies:
        again = Predictor(ct.find_strategy(name), stored, 0).scores({}).mean(axis=0)
        np.testing.assert_allclose(again, found.scores[name])
    assert ct.fit(found.folder / "simulated-answers.csv", stored, strategies, defaults=True).answers


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scenario": None}, "either a --scenario"),
        ({"strategies": THREE[0]}, "name two strategies"),
        ({"strategies": ["positive-test", "pc"]}, "positive-test declines"),
        ({"stimuli": 0}, "stimuli must number from 1"),
        ({"stimuli": 450}, "different candidates meet"),
        ({"min_count": 11}, "--min-count 11"),
        ({"min_lead": 2}, "--min-lead 2"),
        ({"lapse": 2}, "--lapse is from 0 to 1"),
        ({"lapse": 0.1, "beta": 3}, "only one of"),
        ({"sd": 3}, "ask for a choice"),
        ({"settings": {"samples": 10**6}}, "limited to 500 rows"),
        ({"settings": {"samples": [10, 20]}}, "one value for samples"),
    ],
)
def test_a_bad_request_is_named_and_writes_nothing(tmp_path, options, cause):
    usual = {"scenario": "confounder", "strategies": THREE, "out": tmp_path / "out", **QUICK}
    with pytest.raises(ct.InputError, match=cause):
        ct.design(**usual | options)
    assert not list(tmp_path.iterdir())


def test_a_folder_is_never_overwritten(study):
    with pytest.raises(ct.InputError, match="study"):
        ct.design("confounder", THREE, out=study.folder)
