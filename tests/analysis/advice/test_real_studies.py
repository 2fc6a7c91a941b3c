"""Well-known studies, against answers that were computed without this project."""

import numpy as np
import pandas as pd
import pytest
from causaldata import close_college, cps_mixtape, nhefs_complete, nsw_mixtape

import oracles
from causaltourney import Goal, advise, replay, trial_scenario

NHEFS = "sex,race,age,education,smokeintensity,smokeyrs,exercise,active,wt71"
NSW = "age,educ,black,hisp,marr,nodegree,re74,re75"
TRIALS = {
    "actg175": ("arms", "cd420", "age,wtkg,karnof,str2,symptom,cd40,cd80"),
    "star": ("stark", "mathk", "gender,ethnicity,birth,lunchk,schoolk"),
    "social_pressure": ("messages", "primary2006", "sex,yearofbirth,primary2004,hhsize"),
}
needs_shared = pytest.mark.skipif(not oracles.SHARED.is_dir(), reason="needs the real tables")


def ask(table, outcome, lever, **options):
    options = {"ignore_rest": True, "baseline": f"{lever}=0", "trials": 0} | options
    return advise(table, Goal(maximize=outcome), lever, **options)


def assert_matches(advice, difference, margin):
    (found,) = advice.contrasts
    assert abs(found.difference - difference) < margin
    assert found.low < difference < found.high < found.low + 1.3 * 2 * margin


@pytest.mark.parametrize(
    ("outcome", "expected"), [("wt82_71", (3.37, 0.93)), ("death", (0.002, 0.041))]
)
def test_quitting_smoking(outcome, expected):
    advice = ask(nhefs_complete.load_pandas().data, outcome, "qsmk", before=NHEFS)
    assert_matches(advice, *expected)
    assert (
        max(one.after for one in advice.balance) < 0.1 < max(one.before for one in advice.balance)
    )


def test_job_training_in_the_experiment_and_against_a_survey():
    experiment = nsw_mixtape.load_pandas().data
    advice = ask(experiment, "re78", "treat", randomized="treat", ignore_rest=False)
    assert_matches(advice, 1794, 1315)
    assert advice.contrasts[0].difference == pytest.approx(1794, abs=1)
    mixed = pd.concat([experiment[experiment.treat == 1], cps_mixtape.load_pandas().data])
    advice = ask(mixed, "re78", "treat", before=NSW, among="treat=1")
    assert_matches(advice, 1493, 1458)
    assert advice.effects["treat=1"].see - advice.effects["treat=0"].see == pytest.approx(
        -8498, abs=1
    )


def test_schooling_by_the_nearness_of_a_college():
    table = close_college.load_pandas().data
    (found,) = ask(table, "lwage", "educ", instrument="nearc4", baseline=None).contrasts
    assert (found.action, found.difference) == ("educ+1", pytest.approx(0.188, abs=5e-4))


def test_vitamin_a():
    """The counts of Sommer & Zeger (1991), and the bounds of Balke & Pearl (1997)."""
    cells = [
        (0, 0, 0, 74),
        (0, 0, 1, 11514),
        (1, 0, 0, 34),
        (1, 0, 1, 2385),
        (1, 1, 0, 12),
        (1, 1, 1, 9663),
    ]
    table = pd.DataFrame(cells, columns=["assigned", "took", "survived", "n"])
    options = {"instrument": "assigned", "count": "n"}
    advice = ask(table, "survived", "took", **options)
    assert advice.contrasts[0].difference == pytest.approx(0.0032, abs=5e-5)
    assert advice.instrument.bounds == pytest.approx((-0.1946, 0.0054), abs=5e-5)
    for other in (
        advise(table, Goal(minimize="survived=0"), "took", trials=0, **options),
        ask(table, "survived", "took", baseline="took=1", **options),
    ):
        assert other.contrasts[0].difference == pytest.approx(-0.0032, abs=5e-5)
        assert other.instrument.bounds == pytest.approx((-0.0054, 0.1946), abs=5e-5)


@needs_shared
def test_heart_catheters_use_every_row():
    table = pd.read_csv(oracles.SHARED / "tables" / "rhc.csv.gz")
    for before in (table.dropna(axis=1).columns[:-2], table.columns[:-2]):
        advice = ask(table, "death_d30", "rhc", before=before, baseline="rhc=No")
        assert advice.rows_used == advice.rows_read == 5735
        if not advice.imputed:
            assert_matches(advice, 0.030, 0.026)
    assert advice.imputed == ("cat2", "adld3p", "urin1")
    assert_matches(advice, 0.055, 0.028)


def coverage(name, samples):
    """The share of intervals that hold a trial's own differences, in confounded samples of it."""
    arm, outcome, before = TRIALS[name]
    goal, hits = Goal(maximize=outcome), []
    scenario = trial_scenario(
        oracles.SHARED / "trials" / f"{name}.csv.gz", arm, goal, before=before
    )
    for trial in range(samples):
        play = replay(scenario, "random", trial=trial)
        table = play.data.to_pandas()
        truth = dict(
            zip((f"{arm}={s}" for s in table[arm].cat.categories), play.truth, strict=True)
        )
        advice = advise(table, goal, arm, before=before, baseline=next(iter(truth)), trials=0)
        hits += [c.low <= truth[c.action] - truth[c.versus] <= c.high for c in advice.contrasts]
    return np.mean(hits)


@needs_shared
@pytest.mark.parametrize("name", TRIALS)
def test_intervals_hold_the_truth_of_a_confounded_trial(name):
    assert coverage(name, 12) >= 0.85
