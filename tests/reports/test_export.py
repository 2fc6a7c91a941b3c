import numpy as np
import pandas as pd
import pytest

from causaltourney import InputError, Knowledge, Problem, export, find_strategy, read_export, run

CELL = {"settings": {"causes": 3, "samples": 40, "noise": 0.1}, "trials": 30, "seed": 4}


@pytest.fixture
def scored(tmp_path):
    """An export whose scores were filled in without the project's code."""
    export("noisy-data", folder := tmp_path / "cell", **CELL)
    data, actions, scores = (
        pd.read_csv(folder / f"{n}.csv") for n in ("data", "actions", "scores")
    )
    for row in actions.itertuples():
        rate = data[data[row.variable] == row.state].groupby("trial")["E"].mean()
        scores.loc[scores["action"] == row.action, "score"] = scores["trial"].map(rate)
    scores.sample(frac=1, random_state=0).to_csv(folder / "in-r.csv", index=False, na_rep="NA")
    return folder / "in-r.csv"


def test_scores_from_elsewhere_join_a_saved_run(scored, tmp_path):
    run("noisy-data", "intervention-finder", out=tmp_path / "run", jobs=0, **CELL)
    roster = [scored, "random"]
    board = run("noisy-data", roster, out=tmp_path / "run", resume=True, jobs=1, **CELL).leaderboard
    assert board["in-r"].regret == board["intervention-finder"].regret
    truth = pd.read_csv(scored.parent / "truth" / "truth.csv").groupby("trial")["probability"]
    assert (truth.max() - truth.mean()).mean() == pytest.approx(board["random"].regret.value)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"seed": 5}, "cell is not in this run"), ({"trials": 31}, "30 of 31 trials")],
)
def test_scores_for_another_run_are_refused(scored, change, cause):
    with pytest.raises(InputError, match=cause):
        run("noisy-data", scored, **CELL | change)


def test_a_missing_row_is_named(scored):
    pd.read_csv(scored).query("not (trial == 7 and action == 1)").to_csv(scored, index=False)
    with pytest.raises(InputError, match="see trial 7, action 1"):
        run("noisy-data", scored, **CELL)


def test_an_export_never_overwrites(scored):
    with pytest.raises(InputError, match="already exists"):
        export("confounder", scored.parent)


@pytest.mark.parametrize("trials", [2, 500])
def test_an_infinite_score_is_not_taken_for_a_missing_one(tmp_path, trials):
    rows = [f"key,{at // 2},{at % 2},{at / 7 if at else 'Inf'}" for at in range(2 * trials)]
    (file := tmp_path / "sheet.csv").write_text("\n".join(["cell,trial,action,score", *rows]))
    with pytest.raises(InputError, match="holds Inf"):
        run("confounder", file)


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("correlated-causes", {"causes": 3, "samples": 12}),
        ("fallible-cues", {"samples": 40}),
        ("random-dag", {"size": 8, "states": 3, "samples": 15}),
        ("imperfect-interventions", {"extras": True, "samples": 30}),
        ("front-door", {"samples": 0}),
    ],
)
def test_an_exported_trial_gives_every_strategy_its_tournament_scores(source, settings, tmp_path):
    cell = export(source, tmp_path / "cell", settings=settings, trials=4, seed=3)
    results = run(source, settings=cell.params, trials=4, seed=3, keep_trials=True, jobs=0)
    exported = read_export(tmp_path / "cell")
    for name, outcome in results.blocks[0][0].outcomes.items():
        if outcome.declined is None:
            scores = [
                find_strategy(name)(exported.problem(at, name)) for at in range(len(exported))
            ]
            np.testing.assert_allclose(scores, outcome.scores, atol=1e-9, err_msg=name)


def test_an_export_with_awkward_names_reads_back_or_names_the_damage(tmp_path):
    import hostile

    export(hostile.SCENARIO, tmp_path, trials=2)
    assert read_export(tmp_path).problem(1).data.names == tuple(hostile.NAMES[:3])
    (tmp_path / "data.csv").write_text("trial\n0")
    with pytest.raises(InputError, match=r"data\.csv is not as export wrote it"):
        read_export(tmp_path)
    with pytest.raises(InputError, match=r"question\.json cannot be read"):
        read_export(tmp_path / "truth")


def test_rows_with_the_scenarios_knowledge_give_the_tournaments_scores(scored):
    frame = pd.read_csv(scored.with_name("data.csv")).set_index("trial").iloc[:, ::-1]
    causes = ["C1", "C2", "C3"]
    told = Knowledge.from_edges(
        ["H", *causes, "E"],
        "E",
        required=[("H", cause) for cause in causes],
        possible=[(cause, "E") for cause in causes],
        min_parents={"E": 1},
    )
    played = run("noisy-data", "bayesian", keep_trials=True, jobs=0, **CELL).blocks[0][0]
    for trial, scores in enumerate(played.outcomes["bayesian"].scores):
        problem = Problem.from_rows(
            frame.loc[trial], "E=1", [f"{c}=1" for c in causes], knowledge=told
        )
        np.testing.assert_allclose(find_strategy("bayesian")(problem), scores)
    with pytest.raises(InputError, match="the knowledge is of H, C1"):
        Problem.from_rows(frame.reset_index(), "E=1", knowledge=told)
    ordered = Problem.from_rows(frame[["H", "E", "C1"]], "E=1", knowledge="order")
    assert ordered.knowledge.causes.tolist() == [True, False, False]


@pytest.mark.parametrize("settings", [{"background": 0.1}, {"samples": 4, "measure": "accuracy"}])
def test_a_goal_without_a_utility_is_exported_with_its_hypotheses(tmp_path, settings):
    export("two-hypotheses", tmp_path / "cell", settings=settings, trials=8)
    exported, best = read_export(tmp_path / "cell"), find_strategy("expected-information")
    truth = pd.read_csv(tmp_path / "cell" / "truth" / "truth.csv").groupby("trial")["value"]
    for trial, values in truth:
        problem = exported.problem(trial, best)
        worth = problem.goal.worth(problem.knowledge, problem.actions)
        assert worth == pytest.approx(values.to_numpy())
        assert len(best(problem)) == len(values)
