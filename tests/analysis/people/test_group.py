import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

import causaltourney as ct


def test_seven_people_against_three_give_the_exact_values():
    group = ct.group_selection([[0, -100]] * 7 + [[-100, 0]] * 3)
    risk = 0.5**10 / (0.5**10 + special.beta(8, 4))
    assert group.frequency == pytest.approx([2 / 3, 1 / 3])
    assert group.exceedance[0] == pytest.approx(227 / 256)
    assert group.omnibus_risk == pytest.approx(risk)
    assert group.protected[0] == pytest.approx((1 - risk) * 227 / 256 + risk / 2)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(2, 7), st.sampled_from([0.2, 1]))
def test_exceedance_is_that_of_draws_and_ignores_each_persons_level(seed, people, models, prior):
    rng = np.random.default_rng(seed)
    evidence = rng.normal(0, 3, (people, models))
    group = ct.group_selection(evidence, prior)
    winners = rng.dirichlet(group.alpha, 40_000).argmax(axis=1)
    assert group.exceedance == pytest.approx(np.bincount(winners, None, models) / 40_000, abs=0.012)
    assert group.alpha.sum() == pytest.approx(people + models * prior)
    moved = ct.group_selection(evidence[:, ::-1] - 1000 * rng.random((people, 1)), prior)
    assert moved.protected[::-1] == pytest.approx(group.protected)


@pytest.mark.parametrize("evidence", [[], [1, 2], [[0, np.nan]]])
def test_evidence_must_be_a_finite_matrix(evidence):
    with pytest.raises(ct.InputError, match="finite evidence"):
        ct.group_selection(evidence)
