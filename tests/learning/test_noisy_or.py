"""The fitted noisy-OR, against a general optimiser."""

import numpy as np
import pytest
from scipy.optimize import minimize

from causaltourney import Action, Data, InputError, Variable
from causaltourney.learning.noisy_or import fit_noisy_or


@pytest.mark.parametrize("parents", [0, 3, 12])
def test_reaches_the_maximum_of_the_likelihood(parents):
    rng, names = np.random.default_rng(parents), [f"C{index}" for index in range(parents)]
    causes = np.column_stack([rng.random((900, parents)) < 0.25, np.ones(900)])
    truth = np.append(rng.random(parents) * (np.arange(parents) % 3 > 0), 0.1)
    effect = rng.random(900) > np.prod(1 - causes * truth, axis=1)
    taken = np.where(np.arange(900) < 800, -1, 0)
    rows = np.column_stack([causes[:, :-1], effect | (taken == 0)]).astype(int)
    variables = list(map(Variable, [*names, "E"]))
    data = Data.from_rows(variables, rows, taken=taken, actions=[Action.do("E")])

    def loss(strengths):
        missed = np.prod(1 - causes * strengths, axis=1)
        return -np.log(np.where(effect, 1 - missed, missed)[:800]).sum()

    best = minimize(loss, np.full(parents + 1, 0.5), bounds=[(1e-9, 1 - 1e-9)] * (parents + 1))
    fitted = fit_noisy_or(data, "E", names)
    np.testing.assert_allclose(np.append(fitted.strengths, fitted.leak), best.x, atol=3e-3)


def test_twins_absentees_and_parents_left_out():
    rows = [[1, 1, 0, 1, 1], [1, 1, 0, 0, 0], [0, 0, 0, 0, 0]]
    data = Data.from_rows(list(map(Variable, "ABCDE")), rows, weights=[9, 16, 5])
    fitted = fit_noisy_or(data, "E", "ABCD", np.array([[True, True, True, False]]))
    np.testing.assert_allclose(fitted.strengths, [[0.2, 0.2, 0.5, 0]], atol=1e-3)


def test_needs_two_states():
    data = Data.from_rows([Variable("C", ("x", "y", "z")), Variable("E")], [[2, 1]])
    with pytest.raises(InputError, match="two states"):
        fit_noisy_or(data, "E", ["C"])


def test_many_rows_are_merged_without_changing_the_fit():
    rng, variables = np.random.default_rng(0), [Variable(f"V{index}") for index in range(18)]
    rows, weights = rng.random((2, 300, 18)) < 0.2, rng.multinomial(9000, np.ones(300) / 300)
    few = Data.from_rows(variables, rows * 1, weights=weights)
    many = Data.from_rows(variables, np.repeat(rows * 1, weights, axis=1))
    first, second = (fit_noisy_or(data, "V17", few.names[:-1]) for data in (few, many))
    np.testing.assert_allclose(first.strengths, second.strengths, atol=1e-9)
