"""Fits to published data, where that is beside the checkout."""

import json

import numpy as np
import pandas as pd
import pytest

import causaltourney as ct
from oracles import SHARED

PEOPLE = SHARED / "people"
pytestmark = pytest.mark.skipif(not PEOPLE.is_dir(), reason="no reference material")


def fit(study, *strategies, **options):
    folder = PEOPLE / study
    return ct.fit(folder / "responses.csv", folder / "stimuli.csv", strategies, folds=0, **options)


def test_the_experiments_that_people_chose_in_nussenbaum_2020():
    found = fit("nussenbaum2020", mixtures=["expected-information+positive-test"])
    expected = pd.read_csv(PEOPLE / "nussenbaum2020" / "expected_fits.csv")
    for name, column, best_for in [
        ("random", "ll_random", 5),
        ("expected-information", "ll_eig", 41),
        ("positive-test", "ll_pts", 17),
        ("expected-information+positive-test", "ll_mix", 27),
    ]:
        own = [person.fits[name].log_likelihood for person in found.participants]
        assert own == pytest.approx(expected[column].tolist(), abs=0.01)
        assert found[name].log_likelihood == pytest.approx(expected[column].sum(), abs=0.1)
        assert found[name].best_for == pytest.approx(best_for, abs=2)


def test_the_strength_ratings_in_meder_2026():
    columns = {
        "delta-p": "delta_p",
        "causal-power": "power",
        "causal-support": "link_probability",
        "uniform-strength": "uniform_strength",
        "sparse-strong": "sparse_strong",
        "structure-averaged": "structure_averaged",
    }
    found = fit("meder2026_means", *columns, defaults=True)
    expected = pd.read_csv(PEOPLE / "meder2026_means" / "expected.csv")
    ratings = pd.read_csv(PEOPLE / "meder2026_means" / "responses.csv").response
    for name, column in columns.items():
        assert found[name].predicted[:, 0] == pytest.approx(expected[column].tolist(), abs=0.05)
        assert found[name].r == pytest.approx(expected[column].corr(ratings), abs=1e-4)
        rmse = np.sqrt(((expected[column] - ratings) ** 2).mean())
        assert found[name].rmse == pytest.approx(rmse, abs=0.01)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("collider", (0.527, 0.614, 0.255, 0.973)), ("fork", (0.543, 0.669, 0.332, 0.936))],
)
def test_the_inferences_in_rehder_and_waldmann_2017(kind, expected):
    listed = pd.read_csv(PEOPLE / "rehder_waldmann2017" / "stimuli.csv")
    where = [f"graph={listed.graph[listed.stimulus.str.startswith(kind)].iloc[0]}"]
    models = "causal-bayes-net", "mutation-sampler"
    found = fit("rehder_waldmann2017", *models, per="group", where=where)
    plain, sampler = (found[name] for name in models)
    assert [*[*plain.parameters.values()][:3], plain.r] == pytest.approx(expected, abs=1e-3)
    assert sampler.bic < plain.bic


def test_the_normative_answers_in_kolvoort():
    predicted = fit("kolvoort_variability", "causal-bayes-net")["causal-bayes-net"].predicted
    assert predicted[:, 0] == pytest.approx([80, 80, 80, 94.1, 80, 50], abs=0.05)


def test_group_selection_agrees_with_other_toolboxes():
    for case in json.loads((PEOPLE / "group_selection.json").read_text()).values():
        evidence = np.array(case["log_evidence"])
        for key, prior in (("prior_1", 1), ("prior_1_over_K", 1 / evidence.shape[1])):
            group = ct.group_selection(evidence, prior)
            for name, own in zip(case[key], vars(group).values(), strict=True):
                assert own == pytest.approx(case[key][name], abs=1e-6)


@pytest.mark.parametrize(
    ("file", "options", "observed"),
    [
        ("jspsych", {"where": ["trial_type=html-button-response"]}, [[0, 1]]),
        ("jspsych", {"where": ["trial_type=html-slider-response"]}, [[50]]),
        ("psychopy", {"answer": "key_resp.keys"}, [[1, 0]]),
        ("psychopy", {"answer": "mouse.clicked_name"}, [[1, 0], [1, 0]]),
        ("psychopy", {"answer": "slider.response"}, [[72.5]]),
    ],
)
def test_files_from_experiment_software(file, options, observed):
    counts = dict.fromkeys(("n11", "n10", "n01", "n00"), 4)
    graphs = {"graph1": "A>B", "graph2": "B>A", "strength": 0.8, "background": 0}
    strategy, layout = ("delta-p", counts) if len(observed[0]) == 1 else ("positive-test", graphs)
    stimuli = pd.DataFrame({"stimulus": ["s1", "s2", "s3"], **layout})
    found = ct.fit(
        PEOPLE / f"{file}_sample.csv", stimuli, strategy, stimulus="stimulus_id", **options
    )
    assert found.observed.tolist() == observed
    assert found.left_out["no_trial"] == 1
