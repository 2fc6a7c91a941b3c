"""A kind of world that the framework has never heard of."""

import numpy as np
import pytest

from causaltourney import (
    Action,
    Goal,
    InputError,
    Truth,
    Variable,
    World,
    Worlds,
    challenge,
    explain,
    export,
    load_run,
    read_export,
    replay,
    run,
    scenario,
)
from oracles import numbers

MACHINE, PRIZE = Variable("Machine", ("left", "right")), Variable("Prize", ("0", "1", "5"))


class Arcade(World):
    """Two machines, of which a player picks one at random unless told which."""

    variables = (MACHINE, PRIZE)

    def __init__(self, chances, error):
        self.chances, self.error = chances, error  # (worlds, machines, prizes)

    def rows(self, worlds, count, rng, action):
        machine = rng.integers(2, size=(len(worlds), count))
        machine[:] = machine if action is None else action.state
        prize = rng.multinomial(1, self.chances[worlds[:, None], machine]).argmax(axis=-1)
        return {"Machine": machine, "Prize": prize}

    def values(self, utility, actions):
        values = utility.expected(lambda _: self.chances[:, [a.state for a in actions]])
        return Truth(values, np.full(values.shape, self.error)) if self.error else values


@scenario(grid={"samples": (2000,)}, trials=60)
def arcade(draw, error: float = 0.0):
    world = Arcade(draw.rng.dirichlet(np.ones(3), (draw.size, 2)), error)
    goal = Goal(maximize="Prize", costs={"Machine=right": 1})
    return Worlds(world, goal, [Action.do(MACHINE, 0), Action.do(MACHINE, 1)], "none")


def test_it_plays_a_tournament_with_experiments_workers_and_saving(tmp_path):
    roster = ["intervention-finder", "even-split", "random"]
    options = {"settings": {"budget": 600, "missing": 0.1}}
    here = run(arcade, roster, jobs=0, **options)
    scores = {name: here.leaderboard[name].score.value for name in roster}
    assert min(scores["intervention-finder"], scores["even-split"]) > 95
    assert scores["random"] == 0
    run(arcade, roster, jobs=2, out=tmp_path / "run", **options)
    assert numbers(load_run(tmp_path / "run").to_dict()) == numbers(here.to_dict())


def test_its_truth_is_net_of_costs_and_its_rows_are_recorded_like_any(tmp_path):
    played = replay(arcade, "intervention-finder", trial=3, settings={"noise": 1, "missing": 0.25})
    clean = replay(arcade, "intervention-finder", trial=3, settings={"samples": 50_000})
    counts = clean.data.counts("Machine", "Prize")
    means = counts @ [0, 1, 5] / counts.sum(axis=1)
    assert clean.truth == pytest.approx(means - [0, 1], abs=0.05)
    assert played.data.missing.mean() == pytest.approx(0.25, abs=0.03)
    wrong = played.data.counts("Prize") / played.data.counts("Prize").sum()
    assert wrong == pytest.approx((1 - counts.sum(axis=0) / 50_000) / 2, abs=0.05)
    export(arcade, tmp_path / "out", trials=4, settings={"noise": 1, "missing": 0.25})
    again = read_export(tmp_path / "out").problem(3).data
    np.testing.assert_array_equal(again.column("Prize"), played.data.column("Prize"))


def test_it_is_explained_and_its_standard_error_is_shown():
    found = explain("intervention-finder", arcade, settings={"samples": 10}, jobs=0)
    assert found.lasting.value < found.regret.value / 10
    results = run(arcade, "random", settings={"error": 0.02}, jobs=0)
    assert "standard errors of up to about 0.02" in str(results)


def test_what_needs_a_graph_or_a_network_says_so():
    with pytest.raises(InputError, match="offer no graph"):
        run(arcade, "random", settings={"knowledge": "roles"}, jobs=0)
    with pytest.raises(InputError, match="needs a discrete network"):
        challenge("intervention-finder", arcade, jobs=0)
