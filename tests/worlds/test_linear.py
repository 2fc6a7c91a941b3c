"""Linear worlds, against matrix algebra on the cut graph and against their own rows."""

import numpy as np
import pytest
from scipy import stats

from causaltourney import Action, Goal, InputError, LinearWorld, Recording, Setting
from causaltourney.worlds.recording import Recorder

NAMES = ["A", "B", "C", "D", "Y"]


def drawn(worlds=6, **options):
    """Dense worlds, each with its own causal order."""
    rng = np.random.default_rng(1)
    weights = np.triu(rng.uniform(-1, 1, (worlds, 5, 5)), 1)
    for one in weights:
        order = rng.permutation(5)
        one[:] = one[order][:, order]
    parts = weights, rng.normal(size=(worlds, 5)), rng.uniform(0.5, 2, (worlds, 5))
    return LinearWorld(NAMES, *parts, **options), parts


def cut(parts, world, **doses):
    """The mean and the covariance once the set variables have lost their equations."""
    weights, intercepts, scales = (part[world].copy() for part in parts)
    for name, dose in doses.items():
        at = NAMES.index(name)
        weights[:, at], intercepts[at], scales[at] = 0, dose, 0
    inverse = np.linalg.inv(np.eye(5) - weights)
    return intercepts @ inverse, inverse.T @ np.diag(scales**2) @ inverse


def doing(strength=1.0, reliability=1.0, **doses):
    settings = tuple(Setting(name, 0, dose) for name, dose in doses.items())
    return Action("it", settings, strength, reliability)


def utility(world, **goal):
    return Goal(**goal).posed(world.variables).utility


def recorder(world, noise=0.0):
    return Recorder(world.variables, {}, None, noise)


@pytest.mark.parametrize("doses", [{}, {"B": 2}, {"A": -1, "C": 3}, {"D": 1, "A": 2, "B": 0}])
def test_means_and_thresholds_are_those_of_the_cut_graph(doses):
    world, parts = drawn()
    means = world.values(utility(world, minimize="Y"), [doing(**doses)])
    tails = world.values(utility(world, target=["Y>1", "Y<-2"]), [doing(**doses)])
    for at in range(6):
        mean, covariance = cut(parts, at, **doses)
        normal = stats.norm(mean[4], covariance[4, 4] ** 0.5)
        assert means[at, 0] == pytest.approx(-mean[4])
        assert tails[at, 0] == pytest.approx(normal.sf(1) + normal.cdf(-2))


def test_a_threshold_of_a_set_variable_is_exact_at_its_edge():
    world, _ = drawn()
    goal = utility(world, utility={"A>=0.3": 1, "A>0.3": 10})
    assert (world.values(goal, [doing(A=0.3, B=1)]) == 1).all()


def test_a_weak_unreliable_action_is_a_lottery_in_truth_rows_and_experiments():
    world, parts = drawn()
    action = doing(0.5, 0.8, A=4, C=-3)
    cases = [(0.4, {}), (0.2, {"A": 4}), (0.2, {"C": -3}), (0.2, {"A": 4, "C": -3})]
    expected = np.array([sum(p * cut(parts, at, **d)[0] for p, d in cases) for at in range(6)])
    truth = world.values(utility(world, maximize="Y"), [action])
    assert truth[:, 0] == pytest.approx(expected[:, 4])
    everyone, zeros = np.arange(6), np.zeros(6, int)
    rows = world.rows(everyone, 40_000, np.random.default_rng(0), action)
    means = np.stack([rows[name].mean(axis=1) for name in NAMES], axis=1)
    assert means == pytest.approx(expected, abs=0.08)
    record = world.laboratory(slice(0, 6), [action], recorder(world), everyone.astype(np.uint64))
    assert record(everyone, zeros, zeros, 40_000).mean(axis=2) == pytest.approx(expected, abs=0.08)
    later = record(everyone[4:], zeros[4:], zeros[4:] + 7, 3)
    assert later == pytest.approx(record(everyone, zeros, zeros, 10)[4:, :, 7:], rel=1e-12)


def test_an_event_of_two_variables_is_simulated_within_its_error():
    world, parts = drawn(3)
    values, errors = world.values(utility(world, target=["Y<1", "D<0"]), [doing(A=1), doing(B=-2)])
    for at in range(3):
        mean, covariance = cut(parts, at, A=1)
        expected = stats.multivariate_normal(mean[3:], covariance[3:, 3:]).cdf([0, 1])
        assert values[at, 0] == pytest.approx(expected, abs=4 * errors[at, 0] + 1e-4)
    assert 0 < errors.max() < 0.003


@pytest.mark.parametrize(
    ("shock", "law"),
    [("uniform", stats.uniform(-(3**0.5), 12**0.5)), ("heavy", stats.t(5, 0, 0.6**0.5))],
)
def test_other_shocks_have_their_own_tails(shock, law):
    world = LinearWorld(["X", "Y"], [[0, 1], [0, 0]], shocks=shock)
    values, _ = world.values(utility(world, target="Y>1.5"), [doing(X=0), doing(X=1)])
    assert values[0] == pytest.approx(law.sf([1.5, 0.5]), abs=0.002)
    rows = world.rows(np.array([0]), 5000, np.random.default_rng(0), None)
    assert stats.kstest(rows["X"][0], law.cdf).pvalue > 0.01


@pytest.mark.parametrize(("noise", "hidden"), [(0, ()), (0.7, ("B",))])
def test_summaries_are_distributed_as_those_of_rows(noise, hidden):
    world, parts = drawn(1, hidden=hidden)
    kept = [at for at, name in enumerate(NAMES) if name not in hidden]
    mean, covariance = cut(parts, 0)
    mean, covariance = mean[kept], covariance[kept][:, kept]
    covariance += noise**2 * np.diag(covariance.diagonal())
    assert world.table_cells(8, recorder(world, noise))
    rng = np.random.default_rng(0)
    ours = world.observe(slice(0, 4000), 8, recorder(world, noise), rng).values
    plain = rng.multivariate_normal(mean, covariance, (4000, 8))
    for summary in (
        lambda rows: rows[..., -1].mean(axis=1),
        lambda rows: rows[..., 0].var(axis=1),
        lambda rows: rows[..., -1].var(axis=1),
        lambda rows: (rows[..., 1] * rows[..., -1]).sum(axis=1),
        lambda rows: rows[:, 2, 2],
    ):
        assert stats.ks_2samp(summary(ours), summary(plain)).pvalue > 0.001


def test_a_billion_rows_are_a_summary_and_losses_or_few_rows_are_not():
    world, parts = drawn()
    data = world.observe(slice(2, 4), 10**9, recorder(world), np.random.default_rng(0))
    assert data.moments(*NAMES).covariance[1] == pytest.approx(cut(parts, 3)[1], abs=0.002)
    selecting = Recording(selection="A>0").recorder(world.variables, ())
    assert world.table_cells(1000, selecting) == world.table_cells(5, recorder(world)) == 0


def test_seeing_after_doing_is_the_normal_conditional():
    world, parts = drawn()
    found = world.conditional(
        utility(world, maximize="Y"), doing(B=1, D=-2).settings, doing(A=2).settings
    )
    for at in range(6):
        (mean, covariance), seen = cut(parts, at, A=2), [1, 3]
        slopes = np.linalg.solve(covariance[seen][:, seen], covariance[seen, 4])
        assert found[at] == pytest.approx(mean[4] + slopes @ ([1, -2] - mean[seen]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [[0, 1], [1, 0]]}, "cycle"),
        ({"weights": [1, 2, 3]}, "axes"),
        ({"scales": -1}, "not negative"),
        ({"shocks": "cauchy"}, "unknown shock"),
        ({"hidden": ["Z"]}, "unknown variable"),
        ({"order": np.array([[1, 0]])}, "every parent before"),
    ],
)
def test_faulty_worlds_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        LinearWorld(["X", "Y"], **{"weights": [[0, 1], [0, 0]], **options})
